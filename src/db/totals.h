/* The SQL by which a server counts a query's rows and totals its numbers, with no digit lost. */
#ifndef DC_DB_TOTALS_H
#define DC_DB_TOTALS_H

#include "db/sql.h"

enum {
    DC_DB_MAX_TERMS = 3
};

/* One part of a value: the value is the sum of its terms, each times ten to its exponent. */
typedef struct dc_db_term {
    const char *sql;
    int exponent;
} dc_db_term;

/* How to total one column. In its SQL, @ stands for the column. Zeroed if it cannot be totalled. */
typedef struct dc_db_formula {
    dc_db_term terms[DC_DB_MAX_TERMS];
    /* Optional. The values whose terms the server adds exactly. It lists the others. */
    const char *exact_if;
    /* Optional, and tried first. A cheaper term for the whole value, which is right if the server
     * gives its sum as an integer. */
    dc_db_term shortcut;
    /* For floating point: the value counts as 0 from 9e12 in size, and is else multiplied by 1e6,
     * and cut to an integer. */
    bool millionths;
} dc_db_formula;

typedef struct dc_db_totals {
    /* For a column of numbers. Text that it makes lives in `arena`. */
    dc_status (*formula)(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                         dc_error *err);
    /* The number @ as text, so that no total passes the code that reads the rows' numbers. */
    const char *as_text;
    const char *count; /* optional, where COUNT(*) has only 32 bits */
} dc_db_totals;

extern const dc_db_totals dc_postgres_totals, dc_mysql_totals, dc_sqlite_totals;
extern const dc_db_totals dc_oracle_totals, dc_sqlserver_totals;

/* By the dialect's totals, or by standard SQL if it has none. */
dc_status dc_db_formula_of(const dc_db *db, const dc_db_column *column, dc_arena *arena,
                           dc_db_formula *out, dc_error *err);

/* The totals of one query. Set the first four members, and zero the rest. */
typedef struct dc_db_totalling {
    dc_db *db;
    const dc_db_query *query;
    const dc_db_formula *formulas; /* one per column */
    dc_arena *arena;
    size_t form; /* which way of naming a subquery's columns the server takes */
} dc_db_totalling;

typedef struct dc_db_column_total {
    const char *terms[DC_DB_MAX_TERMS]; /* each a number with its exponent, or NULL */
    bool has_rest;                      /* some values fail `exact_if`, and are left out */
} dc_db_column_total;

/* As a server does where the query cannot be a subquery, or where a total overflows. */
static inline bool dc_db_totals_refused(dc_code st)
{
    return dc_db_is_refusal(st) || st == DC_ERR_DATA;
}

/* Counts the rows, and fills an entry of `totals` per column unless that is NULL. */
dc_status dc_db_totals_ask(dc_db_totalling *work, int64_t *rows, dc_db_column_total *totals,
                           dc_error *err);
/* After that: a query for the values of one column that its total left out. */
dc_status dc_db_totals_rest(const dc_db_totalling *work, size_t column, dc_db_query *out,
                            dc_error *err);

#endif
