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
dc_status dc_mysql_identify_server(dc_db *db, dc_arena *arena, const char **out, dc_error *err);
dc_status dc_mysql_identify_table(dc_db *db, const char *table, const dc_table_name *name,
                                  dc_arena *arena, const char **out, dc_error *err);
dc_status dc_mysql_list_all_columns(dc_db *db, const char *table, dc_arena *arena, dc_strings *out,
                                    dc_error *err);
dc_status dc_mysql_use_database(dc_db *db, const char *name, dc_error *err);
dc_status dc_mysql_check_replica(dc_db *db, dc_arena *arena, dc_error *err);
/* Whether the table's engine is known to have no transactions, as MyISAM has none. */
dc_status dc_mysql_lacks_snapshots(dc_db *db, const char *table, bool *out, dc_error *err);
/* Drops from the rows of SHOW WARNINGS those that say nothing of a query's rows. */
void dc_mysql_drop_harmless_warnings(dc_db_rows *warnings);

/* What goes before the rows of a statement in the load's mode, and what goes after them. */
dc_status dc_mysql_insert_head(const dc_db *db, const dc_db_load *load, dc_buf *sql, dc_error *err);
dc_status dc_mysql_insert_tail(const dc_db *db, const dc_db_load *load, dc_buf *sql, dc_error *err);

dc_status dc_mysql_write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                   dc_error *err);

/* The statement that makes a session whose sql_mode is `modes` refuse what it cannot store as it
 * is, and take every value that a server can hold. */
dc_status dc_mysql_exact_mode(const char *modes, dc_buf *sql, dc_error *err);

/* The dialect's generated_columns. */
#define DC_MYSQL_GENERATED_COLUMNS                                                                 \
    "SELECT column_name FROM information_schema.columns WHERE table_name = @table AND "            \
    "table_schema = COALESCE(@schema, DATABASE()) AND extra REGEXP 'VIRTUAL|STORED|PERSISTENT'"

#endif
