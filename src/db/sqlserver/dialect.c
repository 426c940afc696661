/* SQL Server's SQL. */
#include <strings.h>

#include "db/odbc/sample.h"
#include "db/odbc/standard.h"
#include "db/totals.h"

/* The newer types read this text alike under any language and DATEFORMAT, as datetime does not. */
static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    static const char *const names[] = {"DATE", "TIME(7)", "DATETIME2(7)", "DATETIMEOFFSET(7)"};
    char moment[DC_DATETIME_TEXT_SIZE];
    if (dc_standard_is_number(type, text)) return dc_buf_append_text(sql, text, err);
    if (dc_standard_moment(type, text, moment))
        return dc_buf_printf(sql, err, "CAST('%s' AS %s)", moment, names[type->kind - DC_DATE]);
    DC_TRY(dc_buf_append_text(sql, "N", err));
    return dc_sql_quote('\'', '\'', text, sql, err);
}

/* A timestamp is sent as a datetime2, whose .003 does not equal a datetime's 1/300 s. */
static const char *merge_marker(const dc_db_column *column)
{
    if (strcasecmp(column->type_name, "datetime") == 0) return "CAST(? AS DATETIME)";
    return strcasecmp(column->type_name, "smalldatetime") == 0 ? "CAST(? AS SMALLDATETIME)" : "?";
}

static dc_status write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                 dc_error *err)
{
    DC_TRY(dc_standard_write(db, load, merge_marker, sql, err));
    return dc_buf_append_text(sql, ";", err); /* MERGE demands it */
}

/* Each column has a code page of its own, and 65001 is UTF-8. */
static dc_status ask_charset(dc_db *db, const char *table, const dc_db_column *column, dc_buf *sql,
                             dc_error *err)
{
    DC_TRY(dc_buf_append_text(
        sql,
        "SELECT CONCAT('CP', page) FROM (SELECT CAST(COLLATIONPROPERTY(collation_name, 'CodePage') "
        "AS INT) AS page FROM sys.columns WHERE TYPE_NAME(system_type_id) IN ('char', 'varchar', "
        "'text') AND object_id = OBJECT_ID(N",
        err));
    DC_TRY(dc_sql_quote('\'', '\'', table, sql, err));
    DC_TRY(dc_buf_append_text(sql, ") AND name = N", err));
    DC_TRY(dc_sql_quote('\'', '\'', column->name, sql, err));
    return dc_buf_append_text(sql, ") c WHERE page <> 65001", err);
}

/* A view has no pages to sample, and gives no row here. */
static dc_status estimate_rows(dc_db *db, const char *table, dc_arena *arena, dc_db_rows *out,
                               dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = dc_buf_append_text(
        &sql,
        "SELECT SUM(p.rows) FROM sys.partitions p JOIN sys.tables t ON t.object_id = p.object_id "
        "WHERE p.index_id < 2 AND p.object_id = OBJECT_ID(N",
        err);
    if (st == DC_OK) st = dc_sql_quote('\'', '\'', table, &sql, err);
    /* An id from another database could be that of any table in this one. */
    if (st == DC_OK) st = dc_buf_append_text(&sql, ") AND COALESCE(PARSENAME(N", err);
    if (st == DC_OK) st = dc_sql_quote('\'', '\'', table, &sql, err);
    if (st == DC_OK) st = dc_buf_append_text(&sql, ", 3), DB_NAME()) = DB_NAME()", err);
    if (st == DC_OK) st = dc_db_select(db, dc_buf_text(&sql), arena, out, err);
    dc_buf_release(&sql);
    return st;
}

static dc_status sample_keys(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_buf *sql,
                             dc_error *err)
{
    static const dc_odbc_sampling sampling = {
        .estimate_rows = estimate_rows,
        .before_percent = "TABLESAMPLE SYSTEM (",
        .after_percent = " PERCENT) REPEATABLE (1)",
        .from_nothing = "",
    };
    return dc_odbc_sample_keys(db, &sampling, scan, wanted, sql, err);
}

/* tempdb is made anew at each start, so a copy of the machine differs in that. */
static dc_status identify_server(dc_db *db, dc_arena *arena, const char **out, dc_error *err)
{
    return dc_db_select_text(
        db,
        "SELECT 'SQL Server ' + @@SERVERNAME + ' ' + "
        "CONVERT(VARCHAR(30), create_date, 126) FROM sys.databases WHERE name = 'tempdb'",
        arena, out, err);
}

/* SERIALIZABLE would do without the database's option, but would block its writers. */
static dc_status begin_snapshot(dc_db *db, dc_strings tables, dc_error *err)
{
    dc_arena arena = {0};
    dc_db_rows rows = {0};
    dc_code st = dc_db_select(
        db,
        "SELECT 1 FROM sys.databases WHERE database_id = DB_ID() AND snapshot_isolation_state = 1",
        &arena, &rows, err);
    dc_arena_release(&arena);
    DC_TRY(st);
    if (rows.count == 0) {
        dc_error_set(err, DC_ERR_DENIED, "the database does not allow snapshot isolation");
        return dc_error_hint(err, "Run ALTER DATABASE ... SET ALLOW_SNAPSHOT_ISOLATION ON.");
    }
    DC_TRY(db->driver->execute(db, "SET TRANSACTION ISOLATION LEVEL SNAPSHOT", err));
    return db->driver->begin(db, err);
}

const dc_db_dialect dc_sqlserver_dialect = {
    .name = "SQL Server",
    .driver = &dc_odbc_driver,
    .name_quotes = {'[', ']'},
    .totals = &dc_sqlserver_totals,
    .literal = literal,
    .describe_table = dc_odbc_describe_table,
    .generated_columns = "SELECT name FROM sys.computed_columns WHERE object_id = OBJECT_ID(@sql)",
    .write_statement = write_statement,
    .rehearse_load = dc_standard_rehearse,
    .limit_lock_waits = "IF @@LOCK_TIMEOUT = -1 SET LOCK_TIMEOUT 120000",
    .ask_charset = ask_charset,
    .stored_bytes = "CAST(@ AS VARBINARY(MAX))",
    .loading = &dc_sqlserver_loading,
    .sample_keys = sample_keys,
    .identify_server = identify_server,
    .identify_table = dc_odbc_identify_table,
    .begin_snapshot = begin_snapshot,
};
