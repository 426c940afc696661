#include "db/oracle/system.h"

#include <sqlext.h>

#include "db/odbc/standard.h"
#include "db/oracle/address.h"
#include "db/oracle/dialect.h"
#include "db/oracle/dictionary.h"
#include "types/number.h"

enum {
    NUMBER_DIGITS = 40, /* twenty pairs, aligned at the point */
    FLOAT_DIGITS = 38,  /* of a FLOAT(126) */
    VARCHAR_SIZE = 4000,
    NO_SCALE = -127,
};

static dc_code error_code(unsigned number, const char *sqlstate)
{
    switch (number) {
    case 1:     /* a repeated key */
    case 1400:  /* NULL, inserted */
    case 1407:  /* NULL, updated */
    case 1402:  /* a view's CHECK OPTION */
    case 1426:  /* overflow */
    case 1438:  /* too many digits */
    case 1461:  /* too long for any VARCHAR2 */
    case 1722:  /* not a number */
    case 2290:  /* a CHECK */
    case 2291:  /* a foreign key */
    case 2091:  /* a deferred constraint */
    case 12899: /* too long */
    case 14400: /* no partition for it */ return DC_ERR_DATA;
    case 60:   /* a deadlock */
    case 2049: /* a lock timeout */
    case 8177: /* serialisation */ return DC_ERR_TRANSIENT;
    case 1017: /* a wrong login */
    case 1031: /* a missing privilege */
    case 1045:
    case 28000: return DC_ERR_DENIED;
    case 25405: /* a failover in the middle of a commit */ return DC_ERR_IN_DOUBT;
    case 25402: /* a failover, which lost the transaction */
    case 25408:
    case 28: /* the session was killed */
    case 1012:
    case 1033: /* the server is starting or stopping */
    case 1034:
    case 1089:
    case 1092:
    case 3113: /* the connection broke */
    case 3114:
    case 3135:
    case 12170: return DC_ERR_DISCONNECTED;
    default: break;
    }
    if (number >= 20000 && number <= 20999) return DC_ERR_DATA; /* raised by a trigger */
    return number >= 12500 && number <= 12571 ? DC_ERR_DISCONNECTED : DC_OK; /* the listener's */
}

/* The driver calls a NUMBER with no precision a float. Only BINARY_FLOAT and BINARY_DOUBLE are.
 * Nor may a NUMBER pass for an integer, which would be bound in a C type that the driver lacks. */
static void correct(dc_odbc_shape *shape)
{
    bool floats = shape->sql_type == SQL_FLOAT || shape->sql_type == SQL_DOUBLE ||
                  shape->sql_type == SQL_REAL;
    bool whole = shape->sql_type == SQL_TINYINT || shape->sql_type == SQL_SMALLINT ||
                 shape->sql_type == SQL_INTEGER || shape->sql_type == SQL_BIGINT;
    if ((floats && !strcasestr(shape->type_name, "BINARY")) || whole || shape->digits == NO_SCALE)
        *shape = (dc_odbc_shape){.type_name = shape->type_name, .sql_type = SQL_DECIMAL};
    shape->is_instant = strcasestr(shape->type_name, "TIME ZONE");
    /* A constant NULL or '' has the size 0, which would pass for that of a LOB. */
    bool is_string = shape->sql_type == SQL_CHAR || shape->sql_type == SQL_VARCHAR ||
                     shape->sql_type == SQL_WCHAR || shape->sql_type == SQL_WVARCHAR;
    if (is_string && shape->size == 0) shape->size = VARCHAR_SIZE;
    /* A DATE has a time of day. */
    if (shape->sql_type == SQL_TYPE_DATE) shape->sql_type = SQL_TYPE_TIMESTAMP;
}

static dc_status describe_from_tz(dc_db *db, const char *query, const char *name, dc_buf *sql,
                                  dc_arena *arena, dc_error *err)
{
    dc_db_columns unused;
    DC_TRY(dc_buf_printf(sql, err, "SELECT 1 FROM (%s\n) WHERE FROM_TZ(", query));
    DC_TRY(dc_sql_quote('"', '"', name, sql, err));
    DC_TRY(dc_buf_append_text(sql, ", '+00:00') IS NULL", err));
    return db->driver->describe(db, dc_buf_text(sql), arena, &unused, err);
}

/* FROM_TZ takes only a timestamp that has no zone, and the server says so as it parses. */
static dc_status ask_zone(dc_db *db, const char *query, dc_db_column *column, dc_arena *arena,
                          dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = describe_from_tz(db, query, column->name, &sql, arena, err);
    dc_buf_release(&sql);
    if (st != DC_ERR_CONFIG) return st;
    if (!strstr(err->message, "ORA-00932")) {
        dc_error_set_hint(err, "Give it an alias that no other column has, in a query that can "
                               "stand in parentheses.");
        return dc_error_context(err, "asking whether column \"%s\" has a time zone", column->name);
    }
    if (strstr(err->message, "TIME ZONE")) column->type = dc_type_simple(DC_INSTANT);
    return DC_OK;
}

static bool may_hide_zone(const dc_db_column *column)
{
    return column->type->kind == DC_TIMESTAMP && strcmp(column->type_name, "DATE") != 0;
}

/* The driver has one SQL type for timestamps with and without a zone, and promises nothing of their
 * names. None is taken for a wall clock until two that have zones are seen to be recognised. */
static dc_status settle(dc_db *db, const char *query, dc_db_columns columns, dc_arena *arena,
                        dc_error *err)
{
    static const char zoned[] =
        "SELECT CURRENT_TIMESTAMP a, "
        "CAST(CURRENT_TIMESTAMP AS TIMESTAMP WITH LOCAL TIME ZONE) b FROM DUAL";
    const char *doubtful = NULL;
    for (size_t i = 0; i < columns.count; i++) {
        dc_db_column *column = &columns.items[i];
        if (may_hide_zone(column)) DC_TRY(ask_zone(db, query, column, arena, err));
        if (may_hide_zone(column)) doubtful = column->name;
    }
    if (!doubtful || strcmp(query, zoned) == 0) return DC_OK;

    dc_db_columns known;
    DC_TRY(db->driver->describe(db, zoned, arena, &known, err));
    for (size_t i = 0; i < known.count; i++) {
        if (known.items[i].type->kind != DC_TIMESTAMP) continue;
        dc_error_set(err, DC_ERR_UNSUPPORTED,
                     "the driver does not show whether column \"%s\" has a time zone", doubtful);
        return dc_error_hint(err, "Read it with TO_CHAR, or write it to a text column and convert "
                                  "that in postSql.");
    }
    return DC_OK;
}

/* The driver would give an instant as the session's wall clock, in which an hour can occur twice.
 */
static dc_status cast_dates(const dc_db_query *query, dc_buf *sql, dc_error *err)
{
    dc_db_columns columns = query->columns;
    bool any = false;
    for (size_t i = 0; i < columns.count; i++) any |= columns.items[i].type->kind == DC_INSTANT;
    if (!any) return dc_buf_append_text(sql, query->sql, err);
    for (size_t i = 0; i < columns.count; i++) {
        bool is_instant = columns.items[i].type->kind == DC_INSTANT;
        DC_TRY(dc_buf_printf(sql, err, "%s %s", i > 0 ? "," : "SELECT",
                             is_instant ? "SYS_EXTRACT_UTC(" : ""));
        DC_TRY(dc_sql_quote('"', '"', columns.items[i].name, sql, err));
        DC_TRY(dc_buf_append_text(sql, is_instant ? ")" : "", err));
    }
    return dc_buf_printf(sql, err, " FROM (%s\n)", query->sql);
}

static dc_status set_zone(dc_db *db, const dc_zone *zone, dc_error *err)
{
    static const char statement[] = "ALTER SESSION SET TIME_ZONE = ";
    return dc_standard_set_zone(db, zone, statement, statement, "", err);
}

static dc_status locate(dc_db *db, const char *table, dc_arena *arena, dc_table_name *out,
                        dc_error *err)
{
    dc_oracle_table found;
    DC_TRY(dc_oracle_find_table(db, table, arena, &found, err));
    if (found.owner && !found.link) *out = (dc_table_name){NULL, found.owner, found.name};
    return DC_OK;
}

static bool is_too_precise(dc_slice text, bool is_float)
{
    dc_number number;
    if (!dc_number_scan(text, &number) || number.form != DC_NUMBER_FINITE) return false;
    int64_t kept = is_float ? FLOAT_DIGITS : NUMBER_DIGITS - (number.point & 1);
    return dc_number_remainder(&number, kept - number.point) != DC_REMAINDER_ZERO;
}

static void audit(const dc_db_column *target, const char *declared, const dc_column *column,
                  size_t index, size_t row, dc_notes *notes)
{
    dc_kind kind = column->type->kind;
    if (!dc_kind_has_slices(kind) || dc_column_is_null(column, row)) return;
    dc_slice value = DC_VALUES(column, dc_slice)[row];
    if (value.size == 0) dc_notes_mark(notes, DC_NOTE_CHANGED, row, index); /* it becomes NULL */
    if (kind == DC_NUMERIC && is_too_precise(value, *declared != '\0'))
        dc_notes_dirty(notes, row, index, "more significant digits than the column holds");
}

#define DIGITS "1234567890123456789012345678.0123456789"
#define TIME "2031-07-09 01:02:03.123456789"
#define CHINESE "UNISTR('\\4E2D\\6587')"

static const dc_odbc_probe probes[] = {
    {"38 digits of a NUMBER", "TO_NUMBER(" DIGITS ")", DIGITS, "TO_NUMBER(?) = " DIGITS},
    {"38 digits of a NUMBER(38,10)", "CAST(" DIGITS " AS NUMBER(38,10))", DIGITS,
     "TO_NUMBER(?) = " DIGITS},
    {"the fraction of a second", "TIMESTAMP '" TIME "'", TIME,
     "CAST(? AS TIMESTAMP(9)) = TIMESTAMP '" TIME "'"},
    /* A database that lacks the characters is no fault of the driver's. Rows with them are dirty.
     */
    {"Chinese text", CHINESE, "中文", "? = " CHINESE " OR TO_CHAR(" CHINESE ") <> " CHINESE},
    {0},
};

const dc_odbc_system dc_odbc_oracle = {
    .name = "oracle",
    .dbms_names = (const char *const[]){"Oracle", NULL},
    .dialect = &dc_oracle_dialect,
    .marker = dc_oracle_marker,
    .merge_value_bytes = 2000, /* a RAW's limit, and a national string's in characters */
    .write_address = dc_oracle_write_address,
    .set_environment = dc_oracle_set_environment,
    .settings = "ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,'",
    .set_zone = set_zone,
    .probes = probes,
    .from_nothing = " FROM DUAL",
    .error_code = error_code,
    .correct = correct,
    .settle = settle,
    .locate = locate,
    .instants_as_wall_clocks = true,
    .cast_dates = cast_dates,
    .two_lobs = "SELECT TO_CLOB('first') FROM DUAL UNION ALL SELECT TO_CLOB('second') FROM DUAL",
    .find_declarations = dc_oracle_find_floats,
    .audit = audit,
};
