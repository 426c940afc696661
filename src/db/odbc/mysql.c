/* MySQL and MariaDB, through either's ODBC driver. */
#include <stdlib.h>
#include <strings.h>

#include "db/mysql/dialect.h"
#include "db/mysql/zone.h"
#include "db/odbc/standard.h"
#include "db/totals.h"
#include "types/number.h"
#include "types/real.h"

static void correct(dc_odbc_shape *shape)
{
    shape->is_instant = strcasecmp(shape->type_name, "timestamp") == 0;
    if (strcasecmp(shape->type_name, "year") == 0) shape->meaning = DC_MEANS_YEAR;
}

static dc_status make_instant_type(dc_db *db, dc_arena *arena, const dc_type **out, dc_error *err)
{
    dc_mysql_zone_rules rules;
    dc_type *type = dc_arena_alloc(arena, 1, sizeof *type);
    if (!type) return dc_fail_memory(err);
    *type = *dc_type_simple(DC_INSTANT);
    *out = type;
    DC_TRY(dc_mysql_ask_zone(db, dc_db_select, &rules, err));
    return dc_zone_from_transitions("the session's zone", rules.starts, rules.offsets, rules.count,
                                    arena, &type->zone, err);
}

/* The driver hides the d of a FLOAT(m,d), but the server prints a zero of that type with d
 * decimals. The query itself is not run. */
static dc_status find_decimals(dc_db *db, const char *query, dc_db_column *column, dc_arena *arena,
                               dc_error *err)
{
    dc_buf sql = {0};
    const char *zero = "";
    dc_code st = dc_buf_append_text(&sql, "SELECT CAST(COALESCE(MAX(", err);
    if (st == DC_OK) st = dc_sql_name(db, column->name, &sql, err);
    if (st == DC_OK)
        st = dc_buf_printf(&sql, err, "), 0) AS CHAR) FROM (%s\n) q WHERE 1 = 0", query);
    if (st == DC_OK) st = dc_db_select_text(db, dc_buf_text(&sql), arena, &zero, err);
    dc_buf_release(&sql);
    if (st == DC_ERR_CONFIG) {
        dc_error_set_hint(err, "Give each column a name of its own, or use a jdbc:mysql: URL.");
        return dc_error_context(err, "asking for the decimals of column \"%s\"", column->name);
    }
    DC_TRY(st);
    const char *point = strchr(zero, '.');
    if (!point) return DC_OK;
    dc_type *type = dc_arena_alloc(arena, 1, sizeof *type);
    if (!type) return dc_fail_memory(err);
    *type =
        (dc_type){DC_FLOAT, .meaning = DC_MEANS_FIXED_POINT, .digits = (uint32_t)strlen(point + 1)};
    column->type = type;
    return DC_OK;
}

/* A TIMESTAMP crosses as the session's wall clock. */
static dc_status settle(dc_db *db, const char *query, dc_db_columns columns, dc_arena *arena,
                        dc_error *err)
{
    const dc_type *instant = NULL;
    for (size_t i = 0; i < columns.count; i++) {
        if (columns.items[i].type->kind == DC_FLOAT)
            DC_TRY(find_decimals(db, query, &columns.items[i], arena, err));
        if (columns.items[i].type->kind != DC_INSTANT) continue;
        if (!instant) DC_TRY(make_instant_type(db, arena, &instant, err));
        columns.items[i].type = instant;
    }
    return DC_OK;
}

static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    char moment[DC_DATETIME_TEXT_SIZE];
    if (dc_standard_moment(type, text, moment)) return dc_sql_quote('\'', '\'', moment, sql, err);
    if (dc_sql_is_number(type, text)) return dc_buf_append_text(sql, text, err);
    return dc_mysql_text_literal(text, sql, err);
}

static dc_status list_warnings(dc_db *db, dc_arena *arena, dc_db_rows *out, dc_error *err)
{
    DC_TRY(dc_db_select(db, "SHOW WARNINGS", arena, out, err));
    dc_mysql_drop_harmless_warnings(out);
    return DC_OK;
}

static dc_status begin_snapshot(dc_db *db, dc_strings tables, dc_error *err)
{
    for (size_t i = 0; i < tables.count; i++) {
        bool lacks = false;
        DC_TRY(dc_mysql_lacks_snapshots(db, tables.items[i], &lacks, err));
        if (lacks)
            return dc_fail(err, DC_ERR_UNSUPPORTED, "the table %s has no transactions",
                           tables.items[i]);
    }
    return dc_odbc_begin_repeatable(db, err);
}

/* The columns of SHOW COLUMNS. */
enum {
    FIELD,
    TYPE,
    NULLABLE,
    EXTRA = 5,
    SHOWN_COLUMNS
};

static const char fills_nulls[] = "fills NULL: ";

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A column's type, after `fills_nulls` if the server puts a value of its own for a NULL. */
static dc_status find_declarations(dc_db *db, const dc_db_load *load, dc_arena *arena,
                                   const char **declared, dc_error *err)
{
    const char *sql = dc_arena_printf(arena, "SHOW COLUMNS FROM %s", load->table);
    if (!sql) return dc_fail_memory(err);
    dc_db_rows rows;
    DC_TRY(dc_db_select(db, sql, arena, &rows, err));
    if (rows.width < SHOWN_COLUMNS) return DC_OK;
    for (const char **row = rows.cells; row < rows.cells + rows.count * rows.width;
         row += rows.width) {
        if (!row[TYPE] || !row[NULLABLE]) continue;
        bool fills = (row[EXTRA] && strstr(row[EXTRA], "auto_increment")) ||
                     (starts_with(row[TYPE], "timestamp") && strcmp(row[NULLABLE], "NO") == 0);
        if (fills) row[TYPE] = dc_arena_printf(arena, "%s%s", fills_nulls, row[TYPE]);
        if (!row[TYPE]) return dc_fail_memory(err);
    }
    dc_standard_match_columns(load->columns, rows, declared);
    return DC_OK;
}

static bool has_digits_past(const dc_column *column, size_t row, long scale)
{
    char text[DC_REAL_TEXT_SIZE];
    char *end = column->type->kind == DC_FLOAT
                    ? dc_float_print(text, DC_VALUES(column, float)[row])
                    : dc_double_print(text, DC_VALUES(column, double)[row]);
    dc_number number;
    return dc_number_scan((dc_slice){text, (size_t)(end - text)}, &number) &&
           number.form == DC_NUMBER_FINITE &&
           dc_number_remainder(&number, scale) != DC_REMAINDER_ZERO;
}

/* The server takes a number that is no member for a member's place. */
static bool names_a_place(const char *members, dc_slice value)
{
    dc_number number;
    while (value.size > 0 && value.data[value.size - 1] == ' ') value.size--;
    dc_slice digits = value;
    while (digits.size > 0 && *digits.data == ' ')
        digits = (dc_slice){digits.data + 1, digits.size - 1};
    if (!dc_number_scan(digits, &number) || number.form != DC_NUMBER_FINITE) return false;
    for (const char *at = members; (at = strchr(at, '\'')); at++)
        if (strncmp(at + 1, value.data, value.size) == 0 && at[1 + value.size] == '\'')
            return false;
    return true;
}

static void audit_bytes(const char *declared, dc_slice value, size_t index, size_t row,
                        dc_notes *notes)
{
    bool loses_spaces =
        starts_with(declared, "char(") && value.size > 0 && value.data[value.size - 1] == ' ';
    bool is_padded = starts_with(declared, "binary(") &&
                     value.size < strtoul(strchr(declared, '(') + 1, NULL, 10);
    if (loses_spaces || is_padded) dc_notes_mark(notes, DC_NOTE_CHANGED, row, index);
    if ((starts_with(declared, "enum(") || starts_with(declared, "set(")) &&
        names_a_place(declared, value))
        dc_notes_dirty(notes, row, index, "not a member of the column's ENUM or SET");
}

static void audit(const dc_db_column *target, const char *declared, const dc_column *column,
                  size_t index, size_t row, dc_notes *notes)
{
    dc_kind kind = column->type->kind;
    if (dc_column_is_null(column, row)) {
        if (starts_with(declared, fills_nulls)) dc_notes_mark(notes, DC_NOTE_CHANGED, row, index);
    } else if (dc_kind_has_slices(kind)) {
        audit_bytes(declared, DC_VALUES(column, dc_slice)[row], index, row, notes);
    } else if (dc_kind_is_real(kind)) {
        const char *comma = strchr(declared, ',');
        if (comma && has_digits_past(column, row, strtol(comma + 1, NULL, 10)))
            dc_notes_mark(notes, DC_NOTE_ROUNDED, row, index);
    } else if (dc_kind_is_integer(kind) && starts_with(declared, "year")) {
        int64_t year = DC_VALUES(column, int64_t)[row];
        if (year > 0 && year < 100) dc_notes_dirty(notes, row, index, "a year needs four digits");
    }
}

#define DIGITS "1234567890123456789012345678.0123456789"
#define TIME "2031-07-09 01:02:03.123456"
#define CHINESE "E4B8ADE69687F0A0AEB7"

static const dc_odbc_probe probes[] = {
    {"38 digits", "CAST(" DIGITS " AS DECIMAL(38,10))", DIGITS,
     "CAST(? AS DECIMAL(38,10)) = " DIGITS},
    {"the fraction of a second", "CAST('" TIME "' AS DATETIME(6))", TIME,
     "CAST(? AS DATETIME(6)) = CAST('" TIME "' AS DATETIME(6))"},
    {"Chinese text", "CONVERT(x'" CHINESE "' USING utf8mb4)", "中文𠮷",
     "HEX(CONVERT(? USING utf8mb4)) = '" CHINESE "'"},
    {0},
};

static const dc_db_dialect dialect = {
    .name = "MySQL",
    .driver = &dc_odbc_driver,
    .name_quotes = {'`', '`'},
    .upsert_finds_keys = true,
    .totals = &dc_mysql_totals,
    .literal = literal,
    .describe_table = dc_mysql_describe_table,
    .generated_columns = DC_MYSQL_GENERATED_COLUMNS,
    .write_statement = dc_mysql_write_statement,
    .rehearse_load = dc_standard_rehearse,
    .loading = &dc_mysql_loading,
    .identify_server = dc_mysql_identify_server,
    .identify_table = dc_mysql_identify_table,
    .list_all_columns = dc_mysql_list_all_columns,
    .list_warnings = list_warnings,
    .check_replica = dc_mysql_check_replica,
    .name_zone = dc_mysql_name_zone,
    .begin_snapshot = begin_snapshot,
};

const dc_odbc_system dc_odbc_mysql = {
    .name = "mysql",
    .dbms_names = (const char *const[]){"MySQL", "MariaDB", NULL},
    .dialect = &dialect,
    /* Each server reads only its own kind of comment. */
    .lift_limits = "SET /*M!100101 max_statement_time = 0, */ /*!50708 max_execution_time = 0, */ "
                   "net_write_timeout = 86400, wait_timeout = 86400, "
                   "sql_select_limit = 18446744073709551615",
    .settings = "SET sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')",
    .set_zone = dc_mysql_set_zone,
    .probes = probes,
    .error_code = dc_mysql_error_code,
    .correct = correct,
    .settle = settle,
    .instants_as_wall_clocks = true,
    .reads_utf8 = true,
    .reads_dates_as_text = true,
    .two_lobs = "SELECT 'first' UNION ALL SELECT 'second'",
    .find_declarations = find_declarations,
    .audit = audit,
};
