/* PostgreSQL and its kin, through psqlODBC. */
#include <sqlext.h>

#include "db/odbc/standard.h"
#include "db/postgres/catalogue.h"
#include "db/totals.h"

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
    NAME_BYTES = 63,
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
    for (size_t i = 0; i < columns.count; i++) {
        const dc_db_column *column = &columns.items[i];
        const char *cast = column->type->kind == DC_INSTANT ? " AT TIME ZONE 'UTC')::text || '+00'"
                           : is_temporal(column)            ? ")::text"
                                                            : ")";
        DC_TRY(dc_buf_printf(sql, err, "%s (c%zu%s", i > 0 ? "," : "SELECT", i, cast));
    }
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

/* Runs a query that ends in the table's name, as a literal, and "::regclass". */
static dc_status ask_about(dc_db *db, const char *query, const char *table, dc_arena *arena,
                           dc_db_rows *out, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = dc_buf_append_text(&sql, query, err);
    if (st == DC_OK) st = literal(db, dc_type_simple(DC_STRING), table, &sql, err);
    if (st == DC_OK) st = dc_buf_append_text(&sql, "::regclass", err);
    if (st == DC_OK) st = dc_db_select(db, dc_buf_text(&sql), arena, out, err);
    dc_buf_release(&sql);
    return st;
}

static dc_status locate(dc_db *db, const char *table, dc_arena *arena, dc_table_name *out,
                        dc_error *err)
{
    dc_db_rows rows = {0};
    DC_TRY(ask_about(db,
                     "SELECT current_database(), n.nspname, c.relname FROM pg_catalog.pg_class c "
                     "JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = ",
                     table, arena, &rows, err));
    if (rows.count == 1) *out = (dc_table_name){rows.cells[0], rows.cells[1], rows.cells[2]};
    return DC_OK;
}

/* These values cross as text that only the server parses, and it rounds or cuts their parts: an
 * interval with a precision, a composite, and arrays of bounded types, domains, dates and times. */
static dc_status refuse_unseen_rounding(dc_db *db, const dc_db_load *load, dc_arena *arena,
                                        dc_error *err)
{
    dc_db_rows rows = {0};
    DC_TRY(ask_about(
        db,
        "SELECT a.attname FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = "
        "a.atttypid LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND t.typcategory = 'A' "
        "WHERE (t.typtype = 'c' OR (t.typcategory IN ('A', 'T') AND greatest(a.atttypmod, "
        "t.typtypmod) >= 0) OR e.typtype IN ('c', 'd') OR e.typname IN ('date', 'time', 'money', "
        "'name', 'char')) AND a.attrelid = ",
        load->table, arena, &rows, err));
    for (size_t i = 0; i < load->columns.count; i++)
        for (size_t k = 0; k < rows.count; k++) {
            if (strcmp(load->columns.items[i].name, rows.cells[k]) != 0) continue;
            dc_error_set(err, DC_ERR_UNSUPPORTED,
                         "through ODBC, the server could round column \"%s\" without a word",
                         rows.cells[k]);
            return dc_error_hint(err, "Use a jdbc:postgresql: URL.");
        }
    return DC_OK;
}

static dc_status rehearse_load(dc_db *db, dc_db_load *load, dc_error *err)
{
    dc_arena arena = {0};
    dc_code st = refuse_unseen_rounding(db, load, &arena, err);
    dc_arena_release(&arena);
    /* A system that only imitates PostgreSQL may lack its catalogue. */
    return st == DC_OK || st == DC_ERR_CONFIG ? dc_standard_rehearse(db, load, err) : st;
}

static void audit(const dc_db_column *target, const char *declared, const dc_column *column,
                  size_t index, size_t row, dc_notes *notes)
{
    if (*declared && !dc_column_is_null(column, row) &&
        DC_VALUES(column, dc_slice)[row].size > (strcmp(declared, "name") == 0 ? NAME_BYTES : 1))
        dc_notes_dirty(notes, row, index, "longer than the column's type holds");
}

/* The types name and "char" cut what is too long for them. */
static dc_status find_declarations(dc_db *db, const dc_db_load *load, dc_arena *arena,
                                   const char **declared, dc_error *err)
{
    dc_db_rows rows = {0};
    dc_code st = ask_about(db,
                           "SELECT attname, atttypid::regtype::text FROM pg_catalog.pg_attribute "
                           "WHERE atttypid IN (18, 19) AND attrelid = ",
                           load->table, arena, &rows, err);
    if (st == DC_OK) dc_standard_match_columns(load->columns, rows, declared);
    return st == DC_ERR_CONFIG ? DC_OK : st;
}

static dc_status set_zone(dc_db *db, const dc_zone *zone, dc_error *err)
{
    return dc_standard_set_zone(db, zone, "SET TIME ZONE ", "SET TIME ZONE INTERVAL ",
                                " HOUR TO MINUTE", err);
}

static dc_status begin_snapshot(dc_db *db, dc_strings tables, dc_error *err)
{
    return dc_odbc_begin_repeatable(db, err);
}

/* The driver puts a savepoint around all but a transaction's first statement, and no snapshot can
 * be exported inside one. A query is described before it runs, so the name takes a detour. */
static dc_status share_snapshot(dc_db *db, dc_arena *arena, const char **name, dc_error *err)
{
    DC_TRY(dc_odbc_begin_repeatable(db, err));
    DC_TRY(db->driver->execute(
        db, "SELECT set_config('decant.snapshot', pg_catalog.pg_export_snapshot(), true)", err));
    return dc_db_select_text(db, "SELECT current_setting('decant.snapshot')", arena, name, err);
}

/* A wait for a lock has a limit, for the reason that db/postgres/dialect.c gives. */
static dc_status join_snapshot(dc_db *db, const char *name, dc_buf *suffix, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = dc_buf_append_text(&sql, "SET TRANSACTION SNAPSHOT ", err);
    if (st == DC_OK) st = literal(db, dc_type_simple(DC_STRING), name, &sql, err);
    if (st == DC_OK) st = dc_odbc_begin_repeatable(db, err);
    if (st == DC_OK) st = db->driver->execute(db, dc_buf_text(&sql), err);
    dc_buf_release(&sql);
    return st == DC_OK ? db->driver->execute(db, "SET LOCAL lock_timeout = '2min'", err) : st;
}

/* Each session reads a foreign table, or a foreign partition, in a remote transaction of its own.
 */
static dc_status lacks_snapshots(dc_db *db, const char *table, bool *out, dc_error *err)
{
    dc_arena arena = {0};
    dc_db_rows rows = {0};
    dc_code st = ask_about(
        db,
        "WITH RECURSIVE above (id) AS (SELECT ftrelid FROM pg_catalog.pg_foreign_table UNION "
        "SELECT inhparent FROM pg_catalog.pg_inherits JOIN above ON inhrelid = id) "
        "SELECT 1 FROM above WHERE id = ",
        table, &arena, &rows, err);
    dc_arena_release(&arena);
    *out = st != DC_OK || rows.count > 0;
    return dc_db_is_refusal(st) ? DC_OK : st;
}

#define DIGITS "1234567890123456789012345678.0123456789"
#define TIME "2031-07-09 01:02:03.123456"
#define CHINESE "convert_from(decode('e4b8ade69687', 'hex'), 'UTF8')"

static const dc_odbc_probe probes[] = {
    {"38 digits of a numeric", "CAST(" DIGITS " AS numeric)", DIGITS,
     "CAST(? AS numeric) = " DIGITS},
    {"38 digits of a numeric(38,10)", "CAST(" DIGITS " AS numeric(38,10))", DIGITS,
     "CAST(? AS numeric) = " DIGITS},
    {"the fraction of a second", "TIMESTAMP '" TIME "'", TIME,
     "CAST(? AS timestamp) = TIMESTAMP '" TIME "'"},
    {"Chinese text", "CAST(" CHINESE " AS varchar(9))", "中文", "CAST(? AS text) = " CHINESE},
    {0},
};

static const dc_db_dialect dialect = {
    .name = "PostgreSQL",
    .bare_names = DC_NAME_LOWER,
    .driver = &dc_odbc_driver,
    .name_quotes = {'"', '"'},
    .literal = literal,
    .describe_table = dc_odbc_describe_table,
    .generated_columns = DC_PG_GENERATED_COLUMNS,
    .write_statement = dc_sql_insert_statement,
    .rehearse_load = rehearse_load,
    .identify_server = dc_pg_identify_server,
    .identify_table = dc_pg_identify_table,
    .name_zone = dc_pg_name_zone,
    .limit_lock_waits = "SET lock_timeout = '2min'",
    .totals = &dc_postgres_totals,
    .lacks_snapshots = lacks_snapshots,
    .begin_snapshot = begin_snapshot,
    .share_snapshot = share_snapshot,
    .join_snapshot = join_snapshot,
    .loading = &dc_postgres_loading,
};

const dc_odbc_system dc_odbc_postgres = {
    .name = "postgresql",
    .dbms_names = (const char *const[]){"PostgreSQL", NULL},
    .dialect = &dialect,
    .attributes = attributes,
    .lift_limits = "SELECT set_config(name, '0', false) FROM pg_catalog.pg_settings WHERE name IN "
                   "('statement_timeout', 'idle_in_transaction_session_timeout', "
                   "'idle_session_timeout', 'transaction_timeout')",
    .settings = "SET DateStyle = ISO",
    .set_zone = set_zone,
    .probes = probes,
    .restate = restate,
    .correct = correct,
    .locate = locate,
    .reads_dates_as_text = true,
    .cast_dates = cast_dates,
    .two_lobs = "VALUES (CAST('first' AS text)), ('second')",
    .find_declarations = find_declarations,
    .audit = audit,
};
