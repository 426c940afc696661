/* MySQL's SQL and error numbers. They need no client library, and so serve ODBC too. */
#ifndef DC_DB_MYSQL_DIALECT_H
#define DC_DB_MYSQL_DIALECT_H

#include "db/sql.h"

extern const dc_db_driver dc_mysql_driver;

dc_code dc_mysql_error_code(unsigned number, const char *sqlstate);

dc_status dc_mysql_text_literal(const char *text, dc_buf *sql, dc_error *err);
dc_status dc_mysql_describe_table(dc_db *db, const char *table, dc_arena *arena, dc_db_table *out,
                                  dc_error *err);
dc_status dc_mysql_sample_keys(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_buf *sql,
                               dc_error *err);
/* What goes before the rows of a statement in the load's mode, and what goes after them. */
dc_status dc_mysql_insert_head(const dc_db *db, const dc_db_load *load, dc_buf *sql, dc_error *err);
dc_status dc_mysql_insert_tail(const dc_db *db, const dc_db_load *load, dc_buf *sql, dc_error *err);

dc_status dc_mysql_write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                   dc_error *err);

/* The statement that makes a session whose sql_mode is `modes` refuse what it cannot store as it
 * is, and take every value that a server can hold. */
dc_status dc_mysql_exact_mode(const char *modes, dc_buf *sql, dc_error *err);

#endif
