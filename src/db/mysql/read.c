/* Streams a result through a prepared statement. Its binary rows keep every bit of a FLOAT, which
 * text rows cut to six digits. */
#include <stdio.h>
#include <stdlib.h>

#include "db/mysql/forecast.h"
#include "db/mysql/timestamp.h"
#include "db/result.h"
#include "db/sql.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/hours.h"

enum {
    FIRST_BUFFER_BYTES = 256
};

/* Where the library puts one value of the current row. */
typedef struct cell {
    union {
        int64_t integer;
        float single;
        double real;
        MYSQL_TIME time;
    };
    dc_buf bytes;
    unsigned long size;
    my_bool is_null, cut;
    const struct cell *epoch; /* a TIMESTAMP's seconds since 1970, if the query adds them */
} cell;

typedef struct reader {
    dc_db_result result;
    dc_mysql *my;
    MYSQL_STMT *statement;
    MYSQL_BIND *binds;
    cell *cells;
    size_t epoch_count; /* cells after those of the columns */
    bool streaming;
} reader;

static enum enum_field_types buffer_type(const dc_db_column *column)
{
    dc_kind kind = column->type->kind;
    if (column->code == MYSQL_TYPE_BIT)
        return column->modifier & DC_MYSQL_UNSURE_BITS ? MYSQL_TYPE_LONGLONG : MYSQL_TYPE_STRING;
    if (dc_kind_is_integer(kind) || column->code == MYSQL_TYPE_LONGLONG) return MYSQL_TYPE_LONGLONG;
    if (dc_kind_is_real(kind) || dc_kind_is_temporal(kind) || column->code == MYSQL_TYPE_TIME)
        return (enum enum_field_types)column->code;
    return MYSQL_TYPE_STRING;
}

static dc_status bind_cell(reader *r, size_t i, size_t room, dc_error *err)
{
    const dc_db_column *column = &r->result.described.items[i];
    cell *value = &r->cells[i];
    MYSQL_BIND *bind = &r->binds[i];
    *bind = (MYSQL_BIND){.buffer_type = buffer_type(column),
                         .buffer = &value->integer,
                         .is_unsigned =
                             (column->modifier & (UNSIGNED_FLAG | DC_MYSQL_UNSURE_BITS)) != 0,
                         .length = &value->size,
                         .is_null = &value->is_null,
                         .error = &value->cut};
    if (bind->buffer_type != MYSQL_TYPE_STRING) return DC_OK;
    DC_TRY(dc_buf_reserve(&value->bytes, room, err));
    bind->buffer = value->bytes.data;
    bind->buffer_length = value->bytes.capacity;
    return DC_OK;
}

static dc_status bind_row(reader *r, dc_error *err)
{
    bool failed = r->my->api.mysql_stmt_bind_result(r->statement, r->binds);
    return failed ? dc_mysql_fail_statement(r->my, r->statement, err) : DC_OK;
}

/* Fetches again, into larger buffers, the values that did not fit. */
static dc_status fetch_cut_values(reader *r, dc_error *err)
{
    for (size_t i = 0; i < r->result.described.count; i++) {
        const cell *value = &r->cells[i];
        if (value->is_null || !value->cut) continue;
        if (r->binds[i].buffer_type != MYSQL_TYPE_STRING)
            return dc_fail(err, DC_ERR_CORRUPT,
                           "column \"%s\" is not of the type it was said to be",
                           r->result.described.items[i].name);
        DC_TRY(bind_cell(r, i, value->size, err));
        if (r->my->api.mysql_stmt_fetch_column(r->statement, &r->binds[i], (unsigned)i, 0))
            return dc_mysql_fail_statement(r->my, r->statement, err);
    }
    return bind_row(r, err);
}

static void set_unsigned(dc_column *column, size_t row, uint64_t value)
{
    if (column->type->kind == DC_DECIMAL)
        dc_decimal_set(column, row, value);
    else if (column->type->kind == DC_BOOLEAN)
        DC_VALUES(column, uint8_t)[row] = value != 0;
    else
        DC_VALUES(column, int64_t)[row] = (int64_t)value;
}

/* Of a column, or of an expression whose bytes are too small to be taken for digits. */
static uint64_t read_bits(const dc_db_column *column, const cell *value)
{
    int64_t width = column->modifier >> DC_MYSQL_WIDTH_SHIFT;
    bool is_digits = width < 8 && value->size > 0 && (uint8_t)value->bytes.data[0] >> width != 0;
    uint64_t bits = 0;
    for (size_t i = 0; i < value->size; i++) {
        uint8_t byte = (uint8_t)value->bytes.data[i];
        bits = is_digits ? bits * 10 + (byte & 15) : bits << 8 | byte;
    }
    return bits;
}

static double read_double(const dc_db_column *column, const cell *value)
{
    bool is_fixed = column->modifier & DC_MYSQL_FIXED_REAL;
    return is_fixed ? dc_mysql_shown_double(value->real, column->scale) : value->real;
}

static dc_status set_hours(dc_column *column, size_t row, const MYSQL_TIME *time, dc_error *err)
{
    enum {
        MAX_HOURS = 999999
    };
    if (time->hour > MAX_HOURS || time->minute > 59 || time->second > 59 ||
        time->second_part > 999999)
        return dc_fail(err, DC_ERR_CORRUPT, "the server sent a malformed TIME");
    int64_t seconds = (int64_t)time->hour * 3600 + (int64_t)time->minute * 60 + time->second;
    int64_t nanos = seconds * DC_SECOND_NANOS + (int64_t)time->second_part * 1000;
    char text[DC_HOURS_TEXT_SIZE];
    char *end = dc_hours_print(text, time->neg ? -nanos : nanos);
    return dc_column_set_bytes(column, row, (dc_slice){text, (size_t)(end - text)}, err);
}

/* As the server would print it. */
static dc_status set_odd_time(reader *r, size_t i, size_t row, const MYSQL_TIME *time,
                              dc_error *err)
{
    char text[96];
    dc_kind kind = r->result.described.items[i].type->kind;
    int size = snprintf(text, sizeof text, "%04u-%02u-%02u", time->year, time->month, time->day);
    if (kind != DC_DATE)
        size += snprintf(text + size, sizeof text - (size_t)size, " %02u:%02u:%02u.%06lu",
                         time->hour, time->minute, time->second, time->second_part);
    return dc_column_set_bytes(&r->result.columns[i], row, (dc_slice){text, (size_t)size}, err);
}

static dc_status set_verbatim(dc_column *column, size_t row, dc_kind kind, dc_timestamp value,
                              dc_error *err)
{
    char text[DC_DATETIME_TEXT_SIZE];
    char *end = kind == DC_DATE ? dc_date_print(text, value.seconds / DC_DAY_SECONDS)
                                : dc_timestamp_print(text, value);
    return dc_column_set_bytes(column, row, (dc_slice){text, (size_t)(end - text)}, err);
}

/* False if our types have no such value. */
static bool to_timestamp(const MYSQL_TIME *time, dc_timestamp *out)
{
    if (time->neg || time->hour > 23 || time->minute > 59 || time->second > 59 ||
        time->second_part > 999999)
        return false;
    *out = (dc_timestamp){time->hour * 3600 + time->minute * 60 + time->second,
                          (int32_t)time->second_part * 1000};
    dc_civil date = {(int)time->year, (int)time->month, (int)time->day};
    if (!dc_civil_valid(date)) return false;
    out->seconds += dc_days_from_civil(date) * DC_DAY_SECONDS;
    return dc_seconds_in_range(out->seconds);
}

/* From the session's local time. False if that stands for two instants. */
static bool find_instant(const dc_db_column *column, const cell *read, dc_timestamp *value)
{
    const dc_zone *zone = column->type->zone;
    int64_t wall = value->seconds;
    value->seconds = dc_zone_to_utc(zone, wall);
    if (!dc_mysql_is_repeated(zone, wall)) return true;
    if (!read->epoch || read->epoch->is_null || !dc_seconds_in_range(read->epoch->integer))
        return false;
    value->seconds = read->epoch->integer;
    return value->seconds + dc_zone_offset(zone, value->seconds) == wall;
}

static dc_status set_time(reader *r, size_t i, size_t row, const MYSQL_TIME *time, dc_error *err)
{
    const dc_db_column *described = &r->result.described.items[i];
    dc_column *column = &r->result.columns[i];
    dc_kind kind = described->type->kind;
    dc_timestamp value;
    bool valid = to_timestamp(time, &value);
    if (valid && kind == DC_INSTANT && !find_instant(described, &r->cells[i], &value)) {
        dc_db_result_refuse(&r->result, i, row,
                            "a local time that occurs twice; select its UNIX_TIMESTAMP");
        return DC_OK;
    }
    if (described->verbatim)
        return valid ? set_verbatim(column, row, kind, value, err)
                     : set_odd_time(r, i, row, time, err);

    if (valid && kind == DC_DATE) {
        DC_VALUES(column, int64_t)[row] = value.seconds / DC_DAY_SECONDS;
    } else if (valid) {
        DC_VALUES(column, dc_timestamp)[row] = value;
    } else if (time->year == 0 && time->month == 0 && time->day == 0) {
        dc_column_set_null(column, row);
        dc_notes_mark(r->result.notes, DC_NOTE_CHANGED, row, i);
    } else {
        dc_db_result_refuse(&r->result, i, row, "not a date of the calendar");
    }
    return DC_OK;
}

static dc_status keep_value(reader *r, size_t i, size_t row, dc_error *err)
{
    const cell *value = &r->cells[i];
    dc_column *column = &r->result.columns[i];
    if (value->is_null) {
        dc_column_set_null(column, row);
        return DC_OK;
    }
    switch (r->binds[i].buffer_type) {
    case MYSQL_TYPE_STRING:
        if (r->result.described.items[i].code != MYSQL_TYPE_BIT)
            return dc_db_result_set(&r->result, i, row, (dc_slice){value->bytes.data, value->size},
                                    err);
        set_unsigned(column, row, read_bits(&r->result.described.items[i], value));
        break;
    case MYSQL_TYPE_LONGLONG: set_unsigned(column, row, (uint64_t)value->integer); break;
    case MYSQL_TYPE_FLOAT: DC_VALUES(column, float)[row] = value->single; break;
    case MYSQL_TYPE_DOUBLE:
        DC_VALUES(column, double)[row] = read_double(&r->result.described.items[i], value);
        break;
    case MYSQL_TYPE_TIME: DC_TRY(set_hours(column, row, &value->time, err)); break;
    default: DC_TRY(set_time(r, i, row, &value->time, err));
    }
    r->result.bytes += sizeof(int64_t);
    return DC_OK;
}

static dc_status fetch_rows(reader *r, size_t max_rows, size_t *rows, dc_error *err)
{
    for (; r->streaming && *rows < max_rows && !dc_db_result_is_full(&r->result); ++*rows) {
        int outcome = r->my->api.mysql_stmt_fetch(r->statement);
        if (outcome == MYSQL_DATA_TRUNCATED) {
            DC_TRY(fetch_cut_values(r, err));
        } else if (outcome != 0) {
            r->streaming = false;
            return outcome == MYSQL_NO_DATA ? DC_OK
                                            : dc_mysql_fail_statement(r->my, r->statement, err);
        }
        for (size_t i = 0; i < r->result.described.count; i++) DC_TRY(keep_value(r, i, *rows, err));
    }
    return DC_OK;
}

static dc_status next(dc_source *source, size_t max_rows, dc_batch *out, dc_notes *notes,
                      dc_error *err)
{
    reader *r = (reader *)source;
    size_t rows = 0;
    DC_TRY(dc_db_result_start(&r->result, max_rows, notes, err));
    dc_db_watch_enter(r->my->watch, r->my->base.ctx, r->my);
    DC_TRY(dc_db_watch_leave(r->my->watch, fetch_rows(r, max_rows, &rows, err), err));
    dc_db_result_finish(&r->result, rows, out);
    return DC_OK;
}

static void free_reader(dc_source *source)
{
    reader *r = (reader *)source;
    /* Closing a statement would first read all the rows that are left. */
    if (r->streaming) dc_mysql_hang_up(r->my);
    if (r->statement) r->my->api.mysql_stmt_close(r->statement);
    for (size_t i = 0; r->cells && i < r->result.described.count; i++)
        dc_buf_release(&r->cells[i].bytes);
    free(r->cells);
    free(r->binds);
    dc_db_result_release(&r->result);
    free(r);
}

/* Has the server turn into numbers the BIT values that could come as bytes or as digits. With no
 * LIMIT, MariaDB would drop the order of the inner query. Before MySQL 8 the columns cannot be
 * given new names, so their own must differ. */
static dc_status write_bit_casts(const dc_db *db, const dc_db_query *query, bool renames,
                                 dc_buf *sql, dc_error *err)
{
    bool needs_limit = strcasestr(query->sql, "order") && !strcasestr(query->sql, "limit");
    const char *limit = needs_limit ? "LIMIT 18446744073709551615" : "";
    sql->size = 0;
    for (size_t i = 0; renames && i < query->columns.count; i++)
        DC_TRY(dc_buf_printf(sql, err, "%sc%zu", i > 0 ? ", " : "WITH decant (", i));
    if (renames) DC_TRY(dc_buf_printf(sql, err, ") AS (%s\n%s) ", query->sql, limit));
    for (size_t i = 0; i < query->columns.count; i++) {
        const dc_db_column *column = &query->columns.items[i];
        bool casts = column->modifier & DC_MYSQL_UNSURE_BITS;
        DC_TRY(dc_buf_printf(sql, err, "%s%s", i > 0 ? ", " : "SELECT ", casts ? "CAST(" : ""));
        DC_TRY(renames ? dc_buf_printf(sql, err, "c%zu", i)
                       : dc_sql_name(db, column->name, sql, err));
        if (casts) DC_TRY(dc_buf_append_text(sql, " AS UNSIGNED)", err));
    }
    return renames ? dc_buf_append_text(sql, " FROM decant", err)
                   : dc_buf_printf(sql, err, " FROM (%s\n%s) decant", query->sql, limit);
}

static dc_status prepare(reader *r, const dc_db_query *query, dc_error *err)
{
    const dc_db_column *unsure = NULL;
    for (size_t i = query->columns.count; i-- > 0;)
        if (query->columns.items[i].modifier & DC_MYSQL_UNSURE_BITS)
            unsure = &query->columns.items[i];
    if (!unsure)
        return dc_mysql_prepare_with_epochs(r->my, query, &r->statement, &r->epoch_count, err);

    dc_buf sql = {0};
    dc_code st = DC_ERR_CONFIG;
    for (int renames = 1; renames >= 0 && st == DC_ERR_CONFIG; renames--) {
        if (r->statement) r->my->api.mysql_stmt_close(r->statement);
        r->statement = NULL;
        st = write_bit_casts(&r->my->base, query, renames, &sql, err);
        if (st == DC_OK)
            st = dc_mysql_prepare_with_epochs(r->my,
                                              &(dc_db_query){dc_buf_text(&sql), query->columns},
                                              &r->statement, &r->epoch_count, err);
    }
    dc_buf_release(&sql);
    if (st != DC_ERR_CONFIG) return st;
    dc_error_add_context(err, "reading the BIT expression \"%s\" as a number", unsure->name);
    return dc_error_hint(err, "Write it as CAST(... AS UNSIGNED) in the query.");
}

static void bind_epochs(reader *r, dc_db_columns columns)
{
    for (size_t i = 0, at = columns.count; i < columns.count; i++) {
        if (!dc_mysql_may_repeat(&columns.items[i])) continue;
        cell *epoch = &r->cells[at];
        r->cells[i].epoch = epoch;
        r->binds[at++] = (MYSQL_BIND){.buffer_type = MYSQL_TYPE_LONGLONG,
                                      .buffer = &epoch->integer,
                                      .is_null = &epoch->is_null};
    }
}

static dc_status start(reader *r, const dc_db_query *query, dc_error *err)
{
    static const dc_source_ops ops = {.next = next, .free = free_reader};
    dc_mysql *my = r->my;
    size_t width = query->columns.count;
    DC_TRY(dc_db_result_init(&r->result, &ops, query->columns, err));
    r->binds = calloc(2 * width, sizeof *r->binds);
    r->cells = calloc(2 * width, sizeof *r->cells);
    if (!r->binds || !r->cells) return dc_fail_memory(err);
    for (size_t i = 0; i < width; i++) DC_TRY(bind_cell(r, i, FIRST_BUFFER_BYTES, err));

    DC_TRY(prepare(r, query, err));
    if (r->epoch_count > 0) bind_epochs(r, query->columns);
    dc_db_watch_enter(my->watch, my->base.ctx, my);
    r->streaming = my->api.mysql_stmt_execute(r->statement) == 0;
    DC_TRY(dc_db_watch_leave(
        my->watch, r->streaming ? DC_OK : dc_mysql_fail_statement(my, r->statement, err), err));
    if (my->api.mysql_stmt_field_count(r->statement) != width + r->epoch_count)
        return dc_fail(err, DC_ERR_CONFIG, "the query's columns changed while the job ran");
    return bind_row(r, err);
}

dc_status dc_mysql_query(dc_db *db, const dc_db_query *query, dc_source **out, dc_error *err)
{
    reader *r = calloc(1, sizeof *r);
    if (!r) return dc_fail_memory(err);
    r->my = dc_mysql_of(db);
    dc_code st = start(r, query, err);
    if (st == DC_OK)
        *out = &r->result.base;
    else
        free_reader(&r->result.base);
    return st;
}
