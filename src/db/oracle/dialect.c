#include "db/oracle/dialect.h"

#include <strings.h>

#include "db/odbc/sample.h"
#include "db/odbc/standard.h"
#include "db/oracle/dictionary.h"
#include "db/totals.h"

static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    char moment[DC_DATETIME_TEXT_SIZE];
    if (dc_standard_is_number(type, text)) return dc_buf_append_text(sql, text, err);
    /* '' is NULL, below which no row would be, and above which none. */
    if (type->kind == DC_TIME || !dc_standard_moment(type, text, moment))
        return dc_sql_quote('\'', '\'', *text ? text : " ", sql, err);
    if (type->kind == DC_DATE) return dc_buf_printf(sql, err, "DATE '%s'", moment);
    if (type->kind == DC_INSTANT) return dc_buf_printf(sql, err, "TIMESTAMP '%s +00:00'", moment);
    /* Against a TIMESTAMP, a DATE column could not use its index. */
    return strchr(moment, '.') ? dc_buf_printf(sql, err, "TIMESTAMP '%s'", moment)
                               : dc_buf_printf(sql, err, "CAST(TIMESTAMP '%s' AS DATE)", moment);
}

/* The driver binds every date as a TIMESTAMP, against which a DATE key could not use its index. An
 * instant is sent as its wall clock in UTC. */
const char *dc_oracle_marker(const dc_db_column *column)
{
    if (column->type->kind == DC_INSTANT) return "FROM_TZ(CAST(? AS TIMESTAMP(9)), '+00:00')";
    return strcasecmp(column->type_name, "DATE") == 0 ? "CAST(? AS DATE)" : "?";
}

static dc_status write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                 dc_error *err)
{
    if (load->mode == DC_DB_INSERT)
        return dc_standard_row_statement(db, load, dc_oracle_marker, DC_STANDARD_INSERT, sql, err);
    DC_TRY(dc_buf_printf(sql, err, "MERGE INTO %s d USING (SELECT ", load->table));
    DC_TRY(dc_standard_list(db, load->columns, DC_SQL_ALL, "? AS @", ", ", dc_oracle_marker, sql,
                            err));
    DC_TRY(dc_buf_append_text(sql, " FROM DUAL) s", err));
    return dc_standard_merge_actions(db, load, sql, err);
}

/* A FLOAT(5) stores 123.45 as 120. */
static dc_status refuse_narrow_floats(dc_db *db, const dc_db_load *load, dc_arena *arena,
                                      dc_error *err)
{
    const char **bits = (const char **)dc_arena_alloc(arena, load->columns.count, sizeof *bits);
    if (!bits) return dc_fail_memory(err);
    DC_TRY(dc_oracle_find_floats(db, load, arena, bits, err));
    for (size_t i = 0; i < load->columns.count; i++) {
        if (!bits[i] || strcmp(bits[i], "126") == 0) continue;
        dc_error_set(err, DC_ERR_UNSUPPORTED,
                     "column \"%s\" is a FLOAT that would round values without a word",
                     load->columns.items[i].name);
        return dc_error_hint(err, "Widen it to FLOAT(126) or NUMBER, or load another table "
                                  "and copy from that in postSql.");
    }
    return DC_OK;
}

static dc_status rehearse_load(dc_db *db, dc_db_load *load, dc_error *err)
{
    dc_arena arena = {0};
    dc_code st = refuse_narrow_floats(db, load, &arena, err);
    dc_arena_release(&arena);
    return st == DC_OK ? dc_standard_rehearse(db, load, err) : st;
}

static dc_status sample_keys(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_buf *sql,
                             dc_error *err)
{
    static const dc_odbc_sampling sampling = {
        .estimate_rows = dc_oracle_estimate_rows,
        .before_percent = "SAMPLE BLOCK (",
        .after_percent = ") SEED (1)",
        .from_nothing = " FROM DUAL",
    };
    return dc_odbc_sample_keys(db, &sampling, scan, wanted, sql, err);
}

#define USERENV(name) "SYS_CONTEXT('USERENV', '" name "')"

/* Many databases are named ORCL, so the host counts too. It does not in a cluster, whose instances
 * are on several hosts and have a number after the database's name. */
static dc_status identify_server(dc_db *db, dc_arena *arena, const char **out, dc_error *err)
{
    // clang-format off
    return dc_db_select_text(db,
        "SELECT 'Oracle ' || " USERENV("DB_UNIQUE_NAME") " || ' ' || " USERENV("DB_DOMAIN")
        " || ' ' || " USERENV("DB_NAME") " || ' ' || CASE WHEN UPPER(" USERENV("INSTANCE_NAME")
        ") <> UPPER(" USERENV("DB_UNIQUE_NAME") ") AND REGEXP_LIKE(" USERENV("INSTANCE_NAME")
        ", '[0-9]$') THEN 'cluster' ELSE " USERENV("SERVER_HOST") " END FROM DUAL",
        arena, out, err);
    // clang-format on
}

static dc_status begin_snapshot(dc_db *db, dc_strings tables, dc_error *err)
{
    return dc_odbc_begin_with(db, "SET TRANSACTION READ ONLY", err);
}

/* NCHAR, NVARCHAR2 and NCLOB are Unicode, and all other text is in the database's set. */
static dc_status ask_charset(dc_db *db, const char *table, const dc_db_column *column, dc_buf *sql,
                             dc_error *err)
{
    if (column->type_name[0] == 'N') return DC_OK;
    return dc_buf_append_text(sql,
                              "SELECT UTL_I18N.MAP_CHARSET(value) FROM NLS_DATABASE_PARAMETERS "
                              "WHERE parameter = 'NLS_CHARACTERSET' "
                              "AND value NOT IN ('AL32UTF8', 'UTF8')",
                              err);
}

/* Each source of the SCN needs a privilege of its own. */
static dc_status share_snapshot(dc_db *db, dc_arena *arena, const char **name, dc_error *err)
{
    dc_db_rows rows;
    dc_code st = dc_db_select(db, "SELECT DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER() FROM DUAL",
                              arena, &rows, err);
    if (st == DC_ERR_CONFIG || st == DC_ERR_DENIED)
        st = dc_db_select(db, "SELECT CURRENT_SCN FROM V$DATABASE", arena, &rows, err);
    if (st == DC_ERR_CONFIG || st == DC_ERR_DENIED)
        return dc_error_hint(err, "Grant EXECUTE on DBMS_FLASHBACK, or SELECT on V_$DATABASE.");
    DC_TRY(st);
    *name = rows.count == 1 ? rows.cells[0] : NULL;
    return *name ? DC_OK : dc_fail(err, DC_ERR_CONFIG, "the server gave no SCN");
}

static dc_status join_snapshot(dc_db *db, const char *name, dc_buf *sql, dc_error *err)
{
    if (*name == '\0' || name[strspn(name, "0123456789")] != '\0')
        return dc_fail(err, DC_ERR_CONFIG, "the plan's snapshot is not an SCN");
    return dc_buf_printf(sql, err, " AS OF SCN %s", name);
}

const dc_db_dialect dc_oracle_dialect = {
    .name = "Oracle",
    .bare_names = DC_NAME_UPPER,
    .driver = &dc_odbc_driver,
    .name_quotes = {'"', '"'},
    .totals = &dc_oracle_totals,
    .literal = literal,
    .describe_table = dc_odbc_describe_table,
    .generated_columns =
        "SELECT column_name FROM all_tab_cols WHERE table_name = @table AND virtual_column = 'YES' "
        "AND owner = NVL(@schema, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'))",
    .write_statement = write_statement,
    .rehearse_load = rehearse_load,
    .ask_charset = ask_charset,
    .stored_bytes = "UTL_RAW.CAST_TO_RAW(@)",
    .loading = &dc_oracle_loading,
    .sample_keys = sample_keys,
    .identify_server = identify_server,
    .identify_table = dc_odbc_identify_table,
    .begin_snapshot = begin_snapshot,
    .share_snapshot = share_snapshot,
    .join_snapshot = join_snapshot,
    .snapshot_is_clause = true,
};
