/* From a driver's types to ours. */
#include "db/odbc/client.h"

enum {
    UINT64_DIGITS = 20,
    MAX_FRACTION_DIGITS = 9,
};

/* An unsigned integer needs the next wider kind. Any other type is text. */
static const struct {
    int sql_type;
    dc_kind kind, unsigned_kind;
} plain_types[] = {
    {SQL_BIT, DC_BOOLEAN, DC_BOOLEAN},         {SQL_TINYINT, DC_INT8, DC_INT16},
    {SQL_SMALLINT, DC_INT16, DC_INT32},        {SQL_INTEGER, DC_INT32, DC_INT64},
    {SQL_BIGINT, DC_INT64, DC_DECIMAL},        {SQL_REAL, DC_FLOAT, DC_FLOAT},
    {SQL_FLOAT, DC_DOUBLE, DC_DOUBLE},         {SQL_DOUBLE, DC_DOUBLE, DC_DOUBLE},
    {SQL_DECIMAL, DC_NUMERIC, DC_NUMERIC},     {SQL_NUMERIC, DC_NUMERIC, DC_NUMERIC},
    {SQL_CHAR, DC_VARCHAR, DC_VARCHAR},        {SQL_VARCHAR, DC_VARCHAR, DC_VARCHAR},
    {SQL_WCHAR, DC_VARCHAR, DC_VARCHAR},       {SQL_WVARCHAR, DC_VARCHAR, DC_VARCHAR},
    {SQL_BINARY, DC_BINARY, DC_BINARY},        {SQL_VARBINARY, DC_BINARY, DC_BINARY},
    {SQL_LONGVARBINARY, DC_BINARY, DC_BINARY}, {SQL_TYPE_DATE, DC_DATE, DC_DATE},
    {SQL_TYPE_TIME, DC_TIME, DC_TIME},         {SQL_TYPE_TIMESTAMP, DC_TIMESTAMP, DC_TIMESTAMP},
};

SQLSMALLINT dc_odbc_c_type(const dc_odbc *odbc, const dc_db_column *column)
{
    switch (column->type->kind) {
    case DC_BOOLEAN: return SQL_C_BIT;
    case DC_FLOAT: return SQL_C_FLOAT;
    case DC_DOUBLE: return SQL_C_DOUBLE;
    case DC_BINARY: return SQL_C_BINARY;
    case DC_DATE: return SQL_C_TYPE_DATE;
    case DC_TIMESTAMP: return SQL_C_TYPE_TIMESTAMP;
    case DC_INSTANT:
        return odbc->system->instants_as_wall_clocks ? SQL_C_TYPE_TIMESTAMP : SQL_C_CHAR;
    case DC_TIME: return SQL_C_CHAR; /* ODBC's struct has no fraction */
    default: return dc_kind_is_text(column->type->kind) ? SQL_C_WCHAR : SQL_C_CHAR;
    }
}

static dc_status set_type(const dc_odbc_shape *shape, dc_db_column *column, dc_arena *arena,
                          dc_error *err)
{
    dc_kind kind = DC_STRING;
    for (size_t i = 0; i < DC_COUNT(plain_types); i++)
        if (plain_types[i].sql_type == shape->sql_type)
            kind = shape->is_unsigned ? plain_types[i].unsigned_kind : plain_types[i].kind;
    column->type_name = shape->type_name;
    column->code = shape->sql_type;
    column->modifier = shape->size;
    if (kind == DC_VARCHAR) return dc_db_column_set_text(column, (uint32_t)shape->size, arena, err);
    if (kind == DC_DECIMAL) return dc_db_column_set_number(column, UINT64_DIGITS, 0, arena, err);
    if (kind == DC_NUMERIC)
        return dc_db_column_set_number(column, shape->size, shape->size ? shape->digits : 0, arena,
                                       err);
    column->type = dc_type_simple(shape->is_instant ? DC_INSTANT : kind);
    column->fraction_digits = DC_MIN(DC_MAX(shape->digits, 0), MAX_FRACTION_DIGITS);
    return DC_OK;
}

static dc_status set_meaning(const dc_odbc_shape *shape, dc_db_column *column, dc_arena *arena,
                             dc_error *err)
{
    dc_meaning meaning = shape->sql_type == SQL_GUID ? DC_MEANS_UUID : shape->meaning;
    if (meaning == DC_MEANS_KIND) return DC_OK;
    dc_type *type = dc_arena_alloc(arena, 1, sizeof *type);
    if (!type) return dc_fail_memory(err);
    *type = *column->type;
    type->meaning = meaning;
    type->label = shape->type_name;
    column->type = type;
    return DC_OK;
}

static dc_status read_attributes(dc_odbc *odbc, SQLHSTMT statement, SQLUSMALLINT place,
                                 dc_arena *arena, dc_odbc_shape *shape, dc_error *err)
{
    SQLWCHAR units[DC_ODBC_NAME_UNITS] = {0};
    SQLSMALLINT length;
    SQLLEN is_unsigned = 0;
    SQLRETURN outcome = odbc->api.SQLColAttributeW(statement, place, SQL_DESC_TYPE_NAME, units,
                                                   sizeof units, &length, NULL);
    DC_TRY(dc_odbc_check(odbc, statement, outcome, err));
    outcome = odbc->api.SQLColAttributeW(statement, place, SQL_DESC_UNSIGNED, NULL, 0, NULL,
                                         &is_unsigned);
    DC_TRY(dc_odbc_check(odbc, statement, outcome, err));
    shape->is_unsigned = is_unsigned == SQL_TRUE;
    return dc_odbc_keep_name(odbc, units, arena, &shape->type_name, err);
}

static dc_status read_column(dc_odbc *odbc, SQLHSTMT statement, SQLUSMALLINT place, dc_arena *arena,
                             dc_db_column *column, dc_error *err)
{
    SQLWCHAR units[DC_ODBC_NAME_UNITS] = {0};
    SQLSMALLINT length, sql_type = 0, digits = 0, nullable;
    SQLULEN size = 0;
    SQLRETURN outcome = odbc->api.SQLDescribeColW(statement, place, units, DC_ODBC_NAME_UNITS,
                                                  &length, &sql_type, &size, &digits, &nullable);
    DC_TRY(dc_odbc_check(odbc, statement, outcome, err));
    DC_TRY(dc_odbc_keep_name(odbc, units, arena, &column->name, err));
    dc_odbc_shape shape = {
        .sql_type = sql_type, .size = size < INT32_MAX ? (int)size : 0, .digits = digits};
    DC_TRY(read_attributes(odbc, statement, place, arena, &shape, err));
    if (odbc->system->correct) odbc->system->correct(&shape);
    DC_TRY(set_type(&shape, column, arena, err));
    return set_meaning(&shape, column, arena, err);
}

static dc_status read_columns(dc_odbc *odbc, SQLHSTMT statement, dc_arena *arena,
                              dc_db_columns *out, dc_error *err)
{
    SQLSMALLINT count = 0;
    DC_TRY(dc_odbc_check(odbc, statement, odbc->api.SQLNumResultCols(statement, &count), err));
    if (count <= 0) return dc_fail(err, DC_ERR_CONFIG, "the statement gives no columns");
    out->count = (size_t)count;
    out->items = dc_arena_alloc(arena, out->count, sizeof *out->items);
    if (!out->items) return dc_fail_memory(err);
    for (size_t i = 0; i < out->count; i++)
        DC_TRY(read_column(odbc, statement, (SQLUSMALLINT)(i + 1), arena, &out->items[i], err));
    return DC_OK;
}

dc_status dc_odbc_ask_columns(dc_odbc *odbc, const char *sql, dc_arena *arena, dc_db_columns *out,
                              dc_error *err)
{
    if (odbc->system->restate) sql = odbc->system->restate(sql, arena);
    if (!sql) return dc_fail_memory(err);
    SQLHSTMT statement;
    dc_code st = dc_odbc_prepare(odbc, sql, &statement, err);
    if (st == DC_OK) {
        dc_odbc_enter(odbc, statement);
        st = dc_odbc_leave(odbc, read_columns(odbc, statement, arena, out, err), err);
    }
    dc_odbc_free_statement(odbc, statement);
    return st;
}

static dc_status run_for_columns(dc_odbc *odbc, const char *sql, dc_arena *arena,
                                 dc_db_columns *out, dc_error *err)
{
    SQLHSTMT statement;
    size_t count = 0;
    dc_code st = dc_odbc_prepare(odbc, sql, &statement, err);
    if (st == DC_OK) st = dc_odbc_run_query(odbc, statement, &count, err);
    if (st == DC_OK)
        st = count > 0 ? read_columns(odbc, statement, arena, out, err)
                       : dc_fail(err, DC_ERR_CONFIG, "the statement gives no columns");
    dc_odbc_abandon_statement(odbc, statement);
    return st;
}

/* Only running a batch shows the columns of a table that the batch itself makes. An open
 * transaction is a reader's snapshot, which is never committed either. */
static dc_status describe_batch(dc_odbc *odbc, const char *sql, dc_arena *arena, dc_db_columns *out,
                                dc_error *err)
{
    dc_db *db = &odbc->base;
    if (odbc->in_transaction) return run_for_columns(odbc, sql, arena, out, err);
    DC_TRY(db->driver->begin(db, err));
    dc_code st = run_for_columns(odbc, sql, arena, out, err);
    dc_error undoing;
    if (db->driver->rollback(db, &undoing) == DC_OK) return st;
    *err = undoing;
    return err->code;
}

dc_status dc_odbc_describe(dc_db *db, const char *sql, dc_arena *arena, dc_db_columns *out,
                           dc_error *err)
{
    dc_odbc *odbc = dc_odbc_of(db);
    DC_TRY(dc_odbc_apply_settings(odbc, err));
    /* MySQL describes a SHOW only as it runs it. */
    dc_code st = strncmp(sql, "SHOW ", strlen("SHOW ")) == 0
                     ? run_for_columns(odbc, sql, arena, out, err)
                     : dc_odbc_ask_columns(odbc, sql, arena, out, err);
    if (st == DC_ERR_CONFIG && odbc->language->runs_batches)
        st = describe_batch(odbc, sql, arena, out, err);
    DC_TRY(st);
    return odbc->system->settle ? odbc->system->settle(db, sql, *out, arena, err) : DC_OK;
}
