/* Fails a query that the server answered by a guess at its meaning. `ignored` has the numbers of
 * the warnings that the job allows. */
#ifndef DC_PLUGINS_DB_WARNINGS_H
#define DC_PLUGINS_DB_WARNINGS_H

#include "db/dialect.h"

/* After the query's last row. */
dc_status dc_db_check_warnings(dc_db *db, dc_strings ignored, dc_arena *arena, dc_error *err);
/* For a query that gave no rows. MariaDB compares a DATE with '2031-06-31' and does not warn, and
 * so does any server whose dates are text. */
dc_status dc_db_check_dates(const char *sql, dc_strings ignored, dc_error *err);

#endif
