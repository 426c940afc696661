/* Whether a table may be cut into parts, when the job has not asked for that. */
#ifndef DC_PLUGINS_DB_DIVISIBLE_H
#define DC_PLUGINS_DB_DIVISIBLE_H

#include "plugins/db/reader.h"

/* False if the job's SQL could give other rows from the parts than from the whole, as with
 * DISTINCT, a sum or a row number. */
dc_status dc_db_is_divisible(const dc_db_reader *reader, dc_db *db, const char *table, bool *out,
                             dc_error *err);

#endif
