/* PostgreSQL and its kin, through psqlODBC. */
#include <sqlext.h>

#include "db/odbc/standard.h"

/* psqlODBC's own connection attributes, from its pgapifunc.h. */
enum {
    USE_DECLARE_FETCH = 65539,
    FETCH_ROWS = 65541,
    UNKNOWN_SIZES = 65542,
    UNKNOWNS_AS_LONG_VARCHAR = 65544,
    BOOLS_AS_CHAR = 65545,
    MAX_VARCHAR_SIZE = 65546,
    MAX_LONG_VARCHAR_SIZE = 65547,
};

enum {
    UNBOUNDED = 10485761, /* longer than any varchar(n) */

    SCALE_RANGE = 2048, /* a scale has eleven bits and a sign */
};

/* By default it holds a whole result in memory, and invents sizes for columns that have none. */
static const dc_odbc_attribute attributes[] = {
    {"UseDeclareFetch", USE_DECLARE_FETCH, 1},
    {"Fetch", FETCH_ROWS, 4096},
    {"UnknownSizes", UNKNOWN_SIZES, 1},
    {"UnknownsAsLongVarchar", UNKNOWNS_AS_LONG_VARCHAR, 1},
    {"BoolsAsChar", BOOLS_AS_CHAR, 0},
    {"MaxVarcharSize", MAX_VARCHAR_SIZE, UNBOUNDED},
    {"MaxLongVarcharSize", MAX_LONG_VARCHAR_SIZE, UNBOUNDED},
    {0},
};

/* The driver calls a table's unbounded numeric (28,6). A union hides the table, and keeps bounds.
 */
static const char *restate(const char *sql, dc_arena *arena)
{
    return dc_arena_printf(arena, "SELECT * FROM (%s\n) a UNION ALL SELECT * FROM (%s\n) b", sql,
                           sql);
}

static bool is_temporal(const dc_db_column *column)
{
    return dc_kind_is_temporal(column->type->kind);
}

/* The driver turns infinity into the year 9999, and drops BC. */
static dc_status cast_dates(const dc_db_query *query, dc_buf *sql, dc_error *err)
{
    dc_db_columns columns = query->columns;
    bool any = false;
    for (size_t i = 0; i < columns.count; i++) any |= is_temporal(&columns.items[i]);
    if (!any) return dc_buf_append_text(sql, query->sql, err);
    for (size_t i = 0; i < columns.count; i++)
        DC_TRY(dc_buf_printf(sql, err, "%s c%zu%s", i > 0 ? "," : "SELECT", i,
                             is_temporal(&columns.items[i]) ? "::text" : ""));
    DC_TRY(dc_buf_printf(sql, err, " FROM (%s\n) q (", query->sql));
    for (size_t i = 0; i < columns.count; i++)
        DC_TRY(dc_buf_printf(sql, err, "%sc%zu", i > 0 ? ", " : "", i));
    return dc_buf_append_text(sql, ")", err);
}

static void correct(dc_odbc_shape *shape)
{
    shape->is_instant = strcmp(shape->type_name, "timestamptz") == 0;
    if (shape->size == UNBOUNDED) shape->size = 0;
    if (shape->digits >= SCALE_RANGE / 2) shape->digits -= SCALE_RANGE;
    /* The driver calls money a double, and the sizes of other types that it gives as text are not
     * in characters. */
    bool is_text = shape->sql_type == SQL_VARCHAR || shape->sql_type == SQL_WVARCHAR;
    if (strcmp(shape->type_name, "money") == 0 ||
        (is_text && strcmp(shape->type_name, "varchar") != 0))
        shape->sql_type = SQL_LONGVARCHAR;
}

static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    return dc_postgres_dialect.literal(db, type, text, sql, err);
}

static const dc_db_dialect dialect = {
    .name = "PostgreSQL",
    .driver = &dc_odbc_driver,
    .name_quotes = {'"', '"'},
    .literal = literal,
    .describe_table = dc_odbc_describe_table,
    .write_statement = dc_sql_insert_statement,
    .rehearse_load = dc_standard_rehearse,
    .loading = &dc_postgres_loading,
};

const dc_odbc_system dc_odbc_postgres = {
    .dialect = &dialect,
    .attributes = attributes,
    .settings = "SET DateStyle = ISO; SET TIME ZONE 'UTC'",
    .instants_in_utc = true,
    .restate = restate,
    .reads_dates_as_text = true,
    .cast_dates = cast_dates,
    .correct = correct,
};
