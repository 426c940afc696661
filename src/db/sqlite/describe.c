/* From declared types to ours. SQLite enforces no length or precision, so a reader trusts none. */
#include <stdlib.h>
#include <strings.h>

#include "db/sqlite/client.h"
#include "db/sqlite/number.h"

enum {
    FRACTION_DIGITS = 9, /* dates and times are text */
    MAX_PRECISION = 1000,
};

/* The first that a declared type contains decides. Those up to DOUB are SQLite's own rule. */
static const struct {
    const char *part;
    dc_kind kind;
    bool keeps_text;
} declared_types[] = {
    {"INT", DC_INT64},          {"CHAR", DC_STRING, true},   {"CLOB", DC_STRING, true},
    {"TEXT", DC_STRING, true},  {"BLOB", DC_BINARY, true},   {"REAL", DC_DOUBLE},
    {"FLOA", DC_DOUBLE},        {"DOUB", DC_DOUBLE},         {"BOOL", DC_BOOLEAN},
    {"DEC", DC_NUMERIC},        {"NUM", DC_NUMERIC},         {"BINARY", DC_BINARY},
    {"DATETIME", DC_TIMESTAMP}, {"TIMESTAMP", DC_TIMESTAMP}, {"DATE", DC_DATE},
    {"TIME", DC_TIME},
};

static void set_bounds(const char *declared, dc_db_column *column)
{
    const char *open = strchr(declared, '(');
    if (!open) return;
    char *end;
    long precision = strtol(open + 1, &end, 10);
    end += strspn(end, " ");
    long scale = *end == ',' ? strtol(end + 1, NULL, 10) : 0;
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) return;
    column->precision = (int)precision;
    column->scale = (int)scale;
}

static dc_status set_type(const char *declared, dc_db_column *column, dc_arena *arena,
                          dc_error *err)
{
    dc_kind kind = DC_STRING;
    bool keeps_text = *declared == '\0' || strcasecmp(declared, "ANY") == 0;
    for (size_t i = 0; i < DC_COUNT(declared_types); i++) {
        if (!strcasestr(declared, declared_types[i].part)) continue;
        kind = declared_types[i].kind;
        keeps_text = declared_types[i].keeps_text;
        break;
    }
    column->type = dc_type_simple(kind);
    column->verbatim_type = dc_type_simple(DC_STRING);
    column->code = keeps_text ? DC_SQLITE_KEEPS_TEXT : DC_SQLITE_PREFERS_NUMBERS;
    column->fraction_digits = FRACTION_DIGITS;
    if (kind == DC_NUMERIC) set_bounds(declared, column);
    column->foresee = kind == DC_NUMERIC                 ? dc_sqlite_foresee_numeric
                      : kind == DC_DOUBLE                ? dc_sqlite_foresee_real
                      : kind == DC_STRING && !keeps_text ? dc_sqlite_foresee_text
                                                         : NULL;
    column->declared = dc_arena_copy(arena, dc_slice_of(*declared ? declared : "any"));
    column->type_name = dc_arena_copy(arena, (dc_slice){declared, strcspn(declared, "(")});
    return column->declared && column->type_name ? DC_OK : dc_fail_memory(err);
}

static dc_status read_columns(dc_sqlite *lite, sqlite3_stmt *statement, dc_arena *arena,
                              dc_db_columns *out, dc_error *err)
{
    out->count = (size_t)lite->api.sqlite3_column_count(statement);
    if (out->count == 0) return dc_fail(err, DC_ERR_CONFIG, "the statement gives no columns");
    out->items = dc_arena_alloc(arena, out->count, sizeof *out->items);
    if (!out->items) return dc_fail_memory(err);
    for (int i = 0; i < (int)out->count; i++) {
        const char *name = lite->api.sqlite3_column_name(statement, i);
        out->items[i].name = name ? dc_arena_copy(arena, dc_slice_of(name)) : NULL;
        if (!out->items[i].name) return dc_fail_memory(err);
        const char *declared = lite->api.sqlite3_column_decltype(statement, i);
        DC_TRY(set_type(declared ? declared : "", &out->items[i], arena, err));
    }
    return DC_OK;
}

dc_status dc_sqlite_describe(dc_db *db, const char *sql, dc_arena *arena, dc_db_columns *out,
                             dc_error *err)
{
    dc_sqlite *lite = dc_sqlite_of(db);
    sqlite3_stmt *statement = NULL;
    dc_code st = dc_sqlite_prepare(lite, sql, &statement, err);
    if (st == DC_OK) st = read_columns(lite, statement, arena, out, err);
    lite->api.sqlite3_finalize(statement);
    return st;
}
