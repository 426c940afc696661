/* Enough SQL to tell what a job's own statements do, and to which tables. */
#ifndef DC_PLUGINS_DB_STATEMENTS_H
#define DC_PLUGINS_DB_STATEMENTS_H

#include "db/dialect.h"

typedef enum dc_sql_effect {
    DC_SQL_NEUTRAL, /* a setting, a plain query, or no SQL at all */
    DC_SQL_FRAMES,  /* BEGIN or COMMIT */
    DC_SQL_UNDOES,  /* ROLLBACK */
    DC_SQL_WRITES,  /* adds or changes rows */
    DC_SQL_DELETES, /* removes some rows */
    DC_SQL_EMPTIES, /* removes all rows */
    DC_SQL_DROPS,   /* takes a table away, also by renaming it */
    DC_SQL_CREATES, /* a table */
    DC_SQL_DEFINES, /* any other DDL, or upkeep such as ANALYZE */
    DC_SQL_CALLS,   /* runs code that may do anything */
} dc_sql_effect;

typedef struct dc_sql_statement {
    const char *sql;
    dc_slice verb; /* in `sql`, like the other slices */
    dc_sql_effect effect;
    bool commits;        /* it may end a transaction, or cannot run in one */
    bool truncates;      /* a table, or the `partitions` */
    dc_slice partitions; /* a list, or empty */
    dc_strings tables;   /* that it changes, as they are written */
    dc_slice first_table;
    const char
        *selection; /* of a plain DELETE: its text from FROM on, as a query has it; or NULL */
} dc_sql_statement;

/* Appends each statement of `script` to the array `statements`. A block is one statement. */
dc_status dc_sql_parse_script(const char *script, const dc_db_loading *loading, dc_arena *arena,
                              dc_buf *statements, dc_error *err);

/* What a block or the body of a procedure may do, whichever way it goes. */
typedef struct dc_sql_code {
    /* An array of the statements that change tables. One that is put together as the code runs
     * may have no `tables`. */
    dc_buf changes;
    bool commits;
} dc_sql_code;

/* Adds to `out`. It does not follow calls. */
dc_status dc_sql_scan_code(const char *code, const dc_db_loading *loading, dc_arena *arena,
                           dc_sql_code *out, dc_error *err);

typedef struct dc_sql_query {
    dc_strings tables; /* all that it reads, as they are written, and perhaps other names */
    bool calls;        /* a function, in the place of a table */
    bool filters;      /* it has a WHERE */
    bool selects_all;  /* it starts with SELECT * */
} dc_sql_query;

dc_status dc_sql_parse_query(const char *sql, const dc_db_loading *loading, dc_arena *arena,
                             dc_sql_query *out, dc_error *err);

/* Whether `sql` has this word, in any case, and also inside text or a comment. */
bool dc_sql_mentions(const char *sql, const char *word);

#endif
