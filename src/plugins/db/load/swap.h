/* A reload fills a new table, on all channels at once, and one RENAME puts that in the old one's
 * place. It is for MySQL, whose TRUNCATE cannot be rolled back and whose DELETE is slow. */
#ifndef DC_PLUGINS_DB_SWAP_H
#define DC_PLUGINS_DB_SWAP_H

#include "plugins/db/load/load.h"

/* Its `prepare` hands over to dc_db_transaction, if a new table would not be the old one's equal.
 */
extern const dc_db_method dc_db_swap;

/* Whether the job's statements allow it. */
bool dc_db_swap_fits(const dc_db_writer *writer);

#endif
