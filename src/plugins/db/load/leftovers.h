/* Clears the tables that killed loads have left beside the destinations. */
#ifndef DC_PLUGINS_DB_LEFTOVERS_H
#define DC_PLUGINS_DB_LEFTOVERS_H

#include "plugins/db/load/load.h"

/* With no transaction open. After a commit, give its `names`: where it has emptied a table, the
 * other jobs' records speak of rows that are gone, so they go too. A failure is a warning. */
void dc_db_clear_leftovers(dc_db_writer *writer, const dc_record_names *committed);

#endif
