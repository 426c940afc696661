/* What differs between systems in the SQL that decant writes. Functions append to `sql`. Tables,
 * keys and conditions are SQL as the job wrote it; names and values from a server are quoted. */
#ifndef DC_DB_DIALECT_H
#define DC_DB_DIALECT_H

#include "base/option.h"
#include "db/loading.h"

/* The rows that a reader is to split. */
typedef struct dc_db_scan {
    const char *table;
    const char *where; /* in parentheses, or NULL */
    const char *key;   /* splitPk, or NULL */
} dc_db_scan;

/* What a writer must know of its table. */
typedef struct dc_db_table {
    dc_strings primary_key; /* unquoted; none if there is none, or if the dialect cannot tell */
    bool transactional;
} dc_db_table;

/* Members that are marked optional may be NULL. */
struct dc_db_dialect {
    const char *name; /* for messages: "PostgreSQL" */
    const dc_db_driver *driver;
    char name_quotes[2];    /* opening and closing; a closing one inside a name is doubled */
    bool upsert_finds_keys; /* an upsert matches on every unique key, and needs none named */
    bool loose_types;       /* a column may hold values of any type, which sort as they like */
    bool large_inserts;     /* inserts are much faster in batches far larger than DataX's */

    /* A literal for a value of this type, given as dc_value_print prints it. Whatever `text`
     * holds, and whatever the session's settings, it stays data. */
    dc_status (*literal)(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err);

    /* Optional; without it a table has transactions and no known key. */
    dc_status (*describe_table)(dc_db *db, const char *table, dc_arena *arena, dc_db_table *out,
                                dc_error *err);
    /* Optional, for drivers that bind rows: the statement that writes one row in the load's mode,
     * with one ? per column, in their order. */
    dc_status (*write_statement)(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                 dc_error *err);
    /* Optional. Fails as the load would for want of a privilege or a key, and changes nothing. May
     * set `repeatable` for a key other than the primary one. */
    dc_status (*rehearse_load)(dc_db *db, dc_db_load *load, dc_error *err);
    /* Optional, for a server that stores ? for a character that it lacks. A query for the name of
     * the column's character set; it gives no row, or is empty, if the column takes any Unicode. */
    dc_status (*ask_charset)(dc_db *db, const char *table, const dc_db_column *column, dc_buf *sql,
                             dc_error *err);
    /* Optional. Put before a query, it checks privileges that `describe` does not. */
    const char *explain;
    /* Optional. The bytes of the text column @ as they are stored, in no character set. */
    const char *stored_bytes;
    /* Optional, where a reader can wait for a writer. Bounds that wait, unless it has a bound. */
    const char *limit_lock_waits;
    const dc_db_loading *loading;

    /* Optional. A query for keys that are not NULL, in ascending order, spread evenly over the
     * rows: about `wanted` of them, or more. Without it, or if it appends nothing, all are read.
     * Its quality decides only how well splits are balanced. */
    dc_status (*sample_keys)(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_buf *sql,
                             dc_error *err);
    /* Optional. Conditions that divide a table with no key into at most `wanted` parts, under a
     * shared snapshot; none if it cannot be divided. It locks the rows in their places. */
    dc_status (*split_storage)(dc_db *db, const char *table, size_t wanted, dc_arena *arena,
                               dc_strings *out, dc_error *err);

    /* Optional. Names this moment, for other connections to read at while `db` stays open. */
    dc_status (*share_snapshot)(dc_db *db, dc_arena *arena, const char **name, dc_error *err);
    /* With share_snapshot. Makes a new connection read at that moment, by running statements or
     * by appending what must follow a table's name, such as " AS OF SCN 7". `name` has been
     * through a plan file, so it is checked or quoted. */
    dc_status (*join_snapshot)(dc_db *db, const char *name, dc_buf *sql, dc_error *err);
    bool snapshot_by_default; /* it needs no privilege beyond reading */
};

/* NULL for a system that has no driver. */
const dc_db_dialect *dc_db_dialect_of(dc_db_system system);

extern const dc_db_dialect dc_postgres_dialect, dc_mysql_dialect, dc_sqlite_dialect;
extern const dc_db_dialect dc_oracle_dialect, dc_sqlserver_dialect, dc_odbc_dialect;

#endif
