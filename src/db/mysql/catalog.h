/* What the description of a result leaves out, and the server's catalogue has. */
#ifndef DC_DB_MYSQL_CATALOG_H
#define DC_DB_MYSQL_CATALOG_H

#include "db/mysql/client.h"

/* Sets `declared` and `members` for a table's ENUM or SET column. An expression has none. */
dc_status dc_mysql_read_members(dc_mysql *my, const MYSQL_FIELD *field, dc_db_column *column,
                                dc_arena *arena, dc_error *err);
/* Whether a field comes straight from a table, and not from a view or an expression. */
dc_status dc_mysql_is_stored(dc_mysql *my, const MYSQL_FIELD *field, bool *out, dc_error *err);

#endif
