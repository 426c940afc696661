#include "db/odbc/standard.h"

#include "types/number.h"

bool dc_standard_is_number(const dc_type *type, const char *text)
{
    dc_number number;
    return dc_kind_is_number(type->kind) && dc_number_scan(dc_slice_of(text), &number) &&
           number.form == DC_NUMBER_FINITE;
}

bool dc_standard_moment(const dc_type *type, const char *text, char out[DC_DATETIME_TEXT_SIZE])
{
    dc_moment moment;
    if (!dc_kind_is_temporal(type->kind) || !dc_moment_parse(dc_slice_of(text), &moment))
        return false;
    dc_timestamp value = dc_moment_timestamp(&moment);
    if (!dc_seconds_in_range(value.seconds)) return false;
    char *end = type->kind == DC_DATE   ? dc_date_print(out, moment.day)
                : type->kind == DC_TIME ? dc_time_print(out, moment.nanos)
                                        : dc_timestamp_print(out, value);
    *end = '\0';
    return true;
}

dc_status dc_standard_merge_actions(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                    dc_error *err)
{
    DC_TRY(dc_buf_append_text(sql, " ON (", err));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_KEYS, "d.@ = s.@", " AND ", sql, err));
    DC_TRY(dc_buf_append_text(sql, ")", err));
    if (load->mode != DC_DB_IGNORE && dc_sql_count(load->columns, DC_SQL_NON_KEYS) > 0) {
        DC_TRY(dc_buf_append_text(sql, " WHEN MATCHED THEN UPDATE SET ", err));
        DC_TRY(dc_sql_list(db, load->columns, DC_SQL_NON_KEYS, "@ = s.@", ", ", sql, err));
    }
    DC_TRY(dc_buf_append_text(sql, " WHEN NOT MATCHED THEN INSERT (", err));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "@", ", ", sql, err));
    DC_TRY(dc_buf_append_text(sql, ") VALUES (", err));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "s.@", ", ", sql, err));
    return dc_buf_append_text(sql, ")", err);
}

dc_status dc_standard_write(const dc_db *db, const dc_db_load *load,
                            const char *(*merge_marker)(const dc_db_column *column), dc_buf *sql,
                            dc_error *err)
{
    if (load->mode == DC_DB_INSERT) return dc_sql_insert_statement(db, load, sql, err);
    DC_TRY(dc_buf_printf(sql, err, "MERGE INTO %s AS d USING (VALUES (", load->table));
    for (size_t i = 0; i < load->columns.count; i++)
        DC_TRY(dc_buf_printf(sql, err, "%s%s", i > 0 ? ", " : "",
                             merge_marker ? merge_marker(&load->columns.items[i]) : "?"));
    DC_TRY(dc_buf_append_text(sql, ")) AS s (", err));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "@", ", ", sql, err));
    DC_TRY(dc_buf_append_text(sql, ")", err));
    return dc_standard_merge_actions(db, load, sql, err);
}

static dc_status insert_nothing(dc_db *db, const dc_db_load *load, dc_buf *sql, dc_error *err)
{
    DC_TRY(dc_sql_insert_into(db, load, sql, err));
    DC_TRY(dc_buf_append_text(sql, " SELECT ", err));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "@", ", ", sql, err));
    DC_TRY(dc_buf_printf(sql, err, " FROM %s WHERE 1 = 0", load->table));
    return db->driver->execute(db, dc_buf_text(sql), err);
}

dc_status dc_standard_rehearse(dc_db *db, dc_db_load *load, dc_error *err)
{
    DC_TRY(db->driver->begin(db, err));
    dc_buf sql = {0};
    dc_code st = insert_nothing(db, load, &sql, err);
    dc_buf_release(&sql);
    /* A refusal of this statement's own form says nothing of the load. */
    return st == DC_OK || st == DC_ERR_CONFIG ? db->driver->rollback(db, err) : st;
}

dc_status dc_standard_sample(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_buf *sql,
                             dc_error *err)
{
    return dc_buf_printf(sql, err,
                         "SELECT MIN(k) FROM (SELECT %s k, NTILE(%zu) OVER (ORDER BY %s) n FROM %s "
                         "WHERE %s IS NOT NULL%s%s) b GROUP BY n ORDER BY 1",
                         scan->key, wanted, scan->key, scan->table, scan->key,
                         scan->where ? " AND " : "", scan->where ? scan->where : "");
}

/* How an unknown system escapes text is unknown too. A bound need not be a value of the table, so
 * it simply ends before anything that might need an escape. */
static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    char moment[DC_DATETIME_TEXT_SIZE];
    if (dc_standard_is_number(type, text)) return dc_buf_append_text(sql, text, err);
    if (!dc_standard_moment(type, text, moment))
        return dc_buf_printf(sql, err, "'%.*s'", (int)strcspn(text, "'\\"), text);
    const char *escape = type->kind == DC_DATE ? "d" : type->kind == DC_TIME ? "t" : "ts";
    return dc_buf_printf(sql, err, "{%s '%s'}", escape, moment);
}

static dc_status write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                 dc_error *err)
{
    return dc_standard_write(db, load, NULL, sql, err);
}

#define STANDARD_DIALECT(quote)                                                                    \
    {                                                                                              \
        .name = "The database", .driver = &dc_odbc_driver, .name_quotes = {quote, quote},          \
        .literal = literal, .describe_table = dc_odbc_describe_table,                              \
        .write_statement = write_statement, .loading = &dc_standard_loading,                       \
    }

const dc_db_dialect dc_odbc_dialect = STANDARD_DIALECT('"');
static const dc_db_dialect backquoting_dialect = STANDARD_DIALECT('`');

const dc_odbc_system dc_odbc_standard = {.dialect = &dc_odbc_dialect};
const dc_odbc_system dc_odbc_backquoting = {.dialect = &backquoting_dialect};
