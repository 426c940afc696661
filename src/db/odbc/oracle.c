#include <sqlext.h>

#include "db/odbc/standard.h"
#include "db/table_name.h"
#include "types/number.h"

enum {
    NUMBER_DIGITS = 40, /* twenty pairs, aligned at the point */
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
    case 28: /* the session was killed */
    case 1012:
    case 1033: /* the server is starting or stopping */
    case 1034:
    case 1089:
    case 1092:
    case 3113: /* the connection broke */
    case 3114:
    case 3135:
    case 12170: return DC_ERR_IO;
    default: break;
    }
    if (number >= 20000 && number <= 20999) return DC_ERR_DATA;    /* raised by a trigger */
    return number >= 12500 && number <= 12571 ? DC_ERR_IO : DC_OK; /* the listener's */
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

static bool exceeds_number(dc_slice text)
{
    dc_number number;
    if (!dc_number_scan(text, &number) || number.form != DC_NUMBER_FINITE) return false;
    int64_t kept = NUMBER_DIGITS - (number.point & 1);
    return dc_number_remainder(&number, kept - number.point) != DC_REMAINDER_ZERO;
}

static void audit(const dc_db_column *target, const dc_column *column, size_t index, size_t row,
                  dc_notes *notes)
{
    dc_kind kind = column->type->kind;
    if (kind < DC_NUMERIC || kind > DC_BINARY) return;
    dc_slice value = DC_VALUES(column, dc_slice)[row];
    if (value.size == 0) dc_notes_mark(notes, DC_NOTE_CHANGED, row, index); /* it becomes NULL */
    if (kind == DC_NUMERIC && exceeds_number(value))
        dc_notes_dirty(notes, row, index, "more significant digits than a NUMBER holds");
}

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

static dc_status write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                 dc_error *err)
{
    if (load->mode == DC_DB_INSERT) return dc_sql_insert_statement(db, load, sql, err);
    DC_TRY(dc_buf_printf(sql, err, "MERGE INTO %s d USING (SELECT ", load->table));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "? AS @", ", ", sql, err));
    DC_TRY(dc_buf_append_text(sql, " FROM DUAL) s", err));
    return dc_standard_merge_actions(db, load, sql, err);
}

static dc_status find_narrow_floats(dc_db *db, const char *table, dc_buf *sql, dc_arena *arena,
                                    dc_db_rows *out, dc_error *err)
{
    dc_table_name name;
    DC_TRY(dc_table_name_parse(table, DC_NAME_UPPER, arena, &name, err));
    if (!name.table) return DC_OK;
    DC_TRY(dc_buf_append_text(sql,
                              "SELECT column_name FROM ALL_TAB_COLUMNS WHERE data_type = 'FLOAT' "
                              "AND data_precision < 126 AND table_name = ",
                              err));
    DC_TRY(dc_sql_quote('\'', '\'', name.table, sql, err));
    DC_TRY(dc_buf_append_text(sql, " AND owner = ", err));
    DC_TRY(name.schema ? dc_sql_quote('\'', '\'', name.schema, sql, err)
                       : dc_buf_append_text(sql, "SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')", err));
    dc_code st = dc_db_select(db, dc_buf_text(sql), arena, out, err);
    /* A system that only imitates Oracle has no such view. */
    return st == DC_ERR_CONFIG ? DC_OK : st;
}

static dc_status refuse_named(dc_db_columns columns, dc_db_rows names, dc_error *err)
{
    for (size_t i = 0; i < columns.count; i++)
        for (size_t k = 0; k < names.count; k++) {
            if (!names.cells[k] || strcmp(columns.items[i].name, names.cells[k]) != 0) continue;
            dc_error_set(err, DC_ERR_UNSUPPORTED,
                         "column \"%s\" is a FLOAT that would round values without a word",
                         names.cells[k]);
            return dc_error_hint(err, "Widen it to FLOAT(126) or NUMBER, or load another table "
                                      "and copy from that in postSql.");
        }
    return DC_OK;
}

/* A FLOAT(5) stores 123.45 as 120, and only the dictionary is sure to tell it from a NUMBER. */
static dc_status rehearse_load(dc_db *db, dc_db_load *load, dc_error *err)
{
    dc_arena arena = {0};
    dc_buf sql = {0};
    dc_db_rows narrow = {0};
    dc_code st = find_narrow_floats(db, load->table, &sql, &arena, &narrow, err);
    if (st == DC_OK) st = refuse_named(load->columns, narrow, err);
    dc_buf_release(&sql);
    dc_arena_release(&arena);
    return st == DC_OK ? dc_standard_rehearse(db, load, err) : st;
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
    .driver = &dc_odbc_driver,
    .name_quotes = {'"', '"'},
    .literal = literal,
    .describe_table = dc_odbc_describe_table,
    .write_statement = write_statement,
    .rehearse_load = rehearse_load,
    .ask_charset = ask_charset,
    .stored_bytes = "UTL_RAW.CAST_TO_RAW(@)",
    .loading = &dc_oracle_loading,
    .sample_keys = dc_standard_sample,
    .share_snapshot = share_snapshot,
    .join_snapshot = join_snapshot,
};

const dc_odbc_system dc_odbc_oracle = {
    .dialect = &dc_oracle_dialect,
    .settings = "ALTER SESSION SET TIME_ZONE = '+00:00' NLS_NUMERIC_CHARACTERS = '.,' "
                "NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM'",
    .instants_in_utc = true, /* the driver moves them to the session's zone, and drops the zone */
    .error_code = error_code,
    .correct = correct,
    .settle = settle,
    .audit = audit,
};
