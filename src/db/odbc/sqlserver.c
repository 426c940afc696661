#include <sqlext.h>
#include <strings.h>

#include "db/odbc/standard.h"

/* The driver's own SQL types, from Microsoft's msodbcsql.h. */
enum {
    SS_UDT = -151,
    SS_TIME2 = -154,
    SS_TIMESTAMPOFFSET = -155,
};

enum {
    SMALLDATETIME_SIZE = 16
};

static dc_code error_code(unsigned number, const char *sqlstate)
{
    switch (number) {
    case 220: /* overflows */
    case 8115:
    case 241: /* failed conversions */
    case 242:
    case 245:
    case 8114:
    case 8169:
    case 515:  /* NULL */
    case 547:  /* a CHECK or a foreign key */
    case 550:  /* a view's CHECK OPTION */
    case 2601: /* repeated keys */
    case 2627:
    case 2628: /* too long */
    case 8152: return DC_ERR_DATA;
    case 1205: /* a deadlock */
    case 1222: /* a lock timeout */
    case 3960: /* a conflict between snapshots */ return DC_ERR_TRANSIENT;
    case 229: /* missing privileges */
    case 230:
    case 4060:
    case 18456: return DC_ERR_DENIED;
    default: return DC_OK;
    }
}

static void correct(dc_odbc_shape *shape)
{
    if (shape->sql_type == SS_UDT) shape->sql_type = SQL_LONGVARBINARY;
    if (shape->sql_type == SS_TIME2) shape->sql_type = SQL_TYPE_TIME;
    shape->is_instant = shape->sql_type == SS_TIMESTAMPOFFSET;
    if (shape->sql_type == SQL_TINYINT) shape->is_unsigned = true;
    /* FreeTDS calls it a datetime. */
    if (shape->sql_type == SQL_TYPE_TIMESTAMP && shape->size == SMALLDATETIME_SIZE)
        shape->type_name = "smalldatetime";
}

/* A datetime counts in 1/300 s, which it shows as .000, .003 and .007. A smalldatetime has minutes.
 */
static void audit(const dc_db_column *target, const dc_column *column, size_t index, size_t row,
                  dc_notes *notes)
{
    bool altered = false;
    if (target->code == SQL_BINARY) {
        altered = DC_VALUES(column, dc_slice)[row].size < (size_t)target->modifier;
    } else if (column->type->kind == DC_TIMESTAMP) {
        dc_timestamp value = DC_VALUES(column, dc_timestamp)[row];
        int last = value.nanos / 1000000 % 10;
        altered = strcasecmp(target->type_name, "datetime") == 0
                      ? last != 0 && last != 3 && last != 7
                      : strcasecmp(target->type_name, "smalldatetime") == 0 && value.seconds % 60;
    }
    if (altered) dc_notes_mark(notes, DC_NOTE_CHANGED, row, index);
}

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

const dc_db_dialect dc_sqlserver_dialect = {
    .name = "SQL Server",
    .driver = &dc_odbc_driver,
    .name_quotes = {'[', ']'},
    .literal = literal,
    .describe_table = dc_odbc_describe_table,
    .write_statement = write_statement,
    .rehearse_load = dc_standard_rehearse,
    .limit_lock_waits = "IF @@LOCK_TIMEOUT = -1 SET LOCK_TIMEOUT 120000",
    .ask_charset = ask_charset,
    .stored_bytes = "CAST(@ AS VARBINARY(MAX))",
    .loading = &dc_sqlserver_loading,
    .sample_keys = dc_standard_sample,
};

const dc_odbc_system dc_odbc_sqlserver = {
    .dialect = &dc_sqlserver_dialect,
    /* Without the first two, strings are cut and overflows become NULL. */
    .settings =
        "SET ANSI_WARNINGS ON; SET ARITHABORT ON; SET XACT_ABORT OFF; SET TEXTSIZE 2147483647",
    .narrows_parameters = true,
    .error_code = error_code,
    .correct = correct,
    .audit = audit,
};
