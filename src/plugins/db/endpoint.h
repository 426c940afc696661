/* What the database reader and writer share: the login, and the entries of "connection". */
#ifndef DC_PLUGINS_DB_ENDPOINT_H
#define DC_PLUGINS_DB_ENDPOINT_H

#include "db/sql.h"
#include "engine/plugin.h"

enum {
    DC_DB_MAX_TABLES = 100000
};

/* One entry of "connection". */
typedef struct dc_db_server {
    dc_db_login *logins; /* one per URL; they are alternatives */
    size_t login_count;
    dc_strings tables;  /* with lists and ranges expanded */
    dc_strings queries; /* with no final semicolon */
} dc_db_server;

typedef struct dc_db_endpoint {
    dc_db_server *servers; /* at least one */
    size_t count;
    dc_strings session;
} dc_db_endpoint;

extern const dc_option dc_db_endpoint_options[];

/* Also tells the log of the passwords in the URLs. */
dc_status dc_db_endpoint_read(const dc_plugin_setup *setup, bool writes, dc_db_endpoint *out,
                              dc_error *err);
/* Connects, and runs the session's statements. Thread safe. */
dc_status dc_db_endpoint_open(const dc_db_endpoint *endpoint, const dc_db_login *login,
                              const dc_context *ctx, dc_db **out, dc_error *err);

/* Runs the statement `first`, unless it is NULL, and then the session's, on a new connection. */
dc_status dc_db_endpoint_start(const dc_db_endpoint *endpoint, dc_db *db, const char *first,
                               dc_error *err);

/* Splits each item on commas, and expands ranges: db.t_[00-15]_old. */
dc_status dc_db_expand_tables(dc_strings items, dc_arena *arena, dc_strings *out, dc_error *err);
/* A copy without the spaces around it and the semicolons after it. NULL when memory runs out. */
const char *dc_db_trim_statement(const char *sql, dc_arena *arena);
/* The same for a condition, which is never a block. */
const char *dc_db_trim_condition(const char *sql, dc_arena *arena);
/* Trims each, and drops the blank ones that job templates leave behind. */
dc_status dc_db_trim_statements(dc_strings *statements, dc_arena *arena, dc_error *err);
/* Appends `text` with `table` for each @table. */
dc_status dc_db_fill_table(const char *text, const char *table, dc_buf *out, dc_error *err);

/* Whether "column" is ["*"]. */
bool dc_db_lists_all(dc_strings columns);
dc_status dc_db_column_names(dc_db_columns columns, dc_arena *arena, dc_strings *out,
                             dc_error *err);
/* A select list of names that came from the server. */
dc_status dc_db_quote_names(dc_db *db, dc_strings names, dc_arena *arena, const char **out,
                            dc_error *err);
/* The select list for "column" and "excludeColumn", where "*" takes in invisible columns too. */
dc_status dc_db_select_list(dc_db *db, const char *table, dc_strings columns, dc_strings excluded,
                            dc_arena *arena, const char **out, dc_error *err);
/* Refuses an empty list, and "*" among other columns. */
dc_status dc_db_check_columns(dc_strings columns, dc_strings excluded, dc_error *err);
/* The columns that such a list gives. */
dc_status dc_db_describe_table(dc_db *db, const char *list, const char *table, dc_arena *arena,
                               dc_db_columns *out, dc_error *err);

/* Whether `to` takes back, unchanged, the verbatim text of `from`, a column of the same system. */
bool dc_db_passes_verbatim(const dc_db_column *from, const dc_db_column *to);

#define DC_DB_FAMILY "db"

/* Past the spaces and comments at the start of some SQL. */
const char *dc_db_skip_blanks(const char *at);

#endif
