#include "db/sqlserver/system.h"

#include <sqlext.h>
#include <strings.h>

#include "db/sqlserver/address.h"
#include "types/datetime.h"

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
    case 596:  /* the session was killed */
    case 6005: /* the server is stopping */
    case 40613: /* an Azure database is moving */ return DC_ERR_DISCONNECTED;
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
static void audit(const dc_db_column *target, const char *declared, const dc_column *column,
                  size_t index, size_t row, dc_notes *notes)
{
    if (dc_column_is_null(column, row)) return;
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

/* Microsoft's driver sends ODBC's long types as text, ntext and image, which a database with an _SC
 * or _UTF8 collation refuses. FreeTDS sends them as the types of size MAX. */
static bool has_unsized_parameters(const char *driver_name)
{
    return strcasestr(driver_name, "msodbcsql");
}

static dc_status write_locating_query(const char *table, dc_buf *sql, dc_error *err)
{
    DC_TRY(
        dc_buf_append_text(sql,
                           "SELECT DB_NAME(d), OBJECT_SCHEMA_NAME(o, d), OBJECT_NAME(o, d) FROM "
                           "(SELECT OBJECT_ID(n) o, "
                           "COALESCE(DB_ID(PARSENAME(n, 3)), DB_ID()) d FROM (SELECT "
                           "COALESCE((SELECT base_object_name "
                           "FROM sys.synonyms WHERE object_id = OBJECT_ID(w)), w) n FROM (SELECT N",
                           err));
    DC_TRY(dc_sql_quote('\'', '\'', table, sql, err));
    return dc_buf_append_text(sql, " w) written) resolved) found", err);
}

static dc_status locate(dc_db *db, const char *table, dc_arena *arena, dc_table_name *out,
                        dc_error *err)
{
    dc_buf sql = {0};
    dc_db_rows rows = {0};
    dc_code st = write_locating_query(table, &sql, err);
    if (st == DC_OK) st = dc_db_select(db, dc_buf_text(&sql), arena, &rows, err);
    dc_buf_release(&sql);
    if (st == DC_OK && rows.count == 1 && rows.cells[1])
        *out = (dc_table_name){rows.cells[0], rows.cells[1], rows.cells[2]};
    return st;
}

#define DIGITS "1234567890123456789012345678.0123456789"
#define MONEY "922337203685477.5807"
#define TIME "2031-07-09 01:02:03.1234567"

static const dc_odbc_probe probes[] = {
    {"38 digits", "CAST(" DIGITS " AS DECIMAL(38,10))", DIGITS,
     "CAST(? AS DECIMAL(38,10)) = " DIGITS},
    {"the digits of money", "CAST(" MONEY " AS MONEY)", MONEY, "CAST(? AS DECIMAL(19,4)) = " MONEY},
    {"the fraction of a second", "CAST('" TIME "' AS DATETIME2(7))", TIME,
     "CAST(? AS DATETIME2(7)) = CAST('" TIME "' AS DATETIME2(7))"},
    {"Chinese text", "NCHAR(0x4E2D) + NCHAR(0x6587)", "中文",
     "CAST(CAST(? AS NVARCHAR(9)) AS VARBINARY(18)) = 0x2D4E8765"},
    {0},
};

const dc_odbc_system dc_odbc_sqlserver = {
    .name = "sqlserver",
    .dbms_names = (const char *const[]){"Microsoft SQL Server", NULL},
    .dialect = &dc_sqlserver_dialect,
    .runs_batches = true,
    .write_address = dc_sqlserver_write_address,
    /* Without the first two, strings are cut and overflows become NULL. */
    .settings =
        "SET ANSI_WARNINGS ON; SET ARITHABORT ON; SET XACT_ABORT OFF; SET TEXTSIZE 2147483647",
    .probes = probes,
    .error_code = error_code,
    .correct = correct,
    .locate = locate,
    .two_lobs = "SELECT CAST(N'first' AS NVARCHAR(MAX)) UNION ALL SELECT N'second'",
    .narrows_parameters = true,
    .has_unsized_parameters = has_unsized_parameters,
    .audit = audit,
};
