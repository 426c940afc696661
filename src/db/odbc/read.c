/* Fetches arrays of rows into bound buffers. A value that outgrows its buffer, such as a LOB, is
 * then read again in pieces. With a driver that cannot mix the two ways, a result that has a column
 * of no small bound is fetched row by row, and all its values in pieces. */
#include <stdlib.h>

#include "db/odbc/lob_arrays.h"
#include "db/result.h"
#include "types/datetime.h"

enum {
    ARRAY_BYTES = 4 << 20,
    PIECE_BYTES = 8192,
    NUMBER_BYTES = 256, /* Oracle's 1E-130 with 40 digits, written out */
    MAX_ROWS = 32768,
};

typedef struct field {
    SQLSMALLINT c_type;
    size_t width; /* of one value in `values` */
    dc_buf values, sizes;
} field;

typedef struct reader {
    dc_db_result result;
    dc_odbc *odbc;
    SQLHSTMT statement;
    field *fields;
    bool bound, has_lobs, ended;
    dc_buf pieces;
    size_t array_rows;
    SQLULEN fetched;
    size_t taken;
    dc_buf states; /* of SQLUSMALLINT, one for each fetched row */
} reader;

static size_t terminator_of(SQLSMALLINT c_type)
{
    return c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : c_type == SQL_C_CHAR;
}

/* 0 if a value has no small bound. */
static size_t width_of(const dc_db_column *column, SQLSMALLINT c_type)
{
    if (dc_odbc_fixed_width(c_type)) return dc_odbc_fixed_width(c_type);
    size_t size = (size_t)column->modifier;
    if (c_type == SQL_C_CHAR) return NUMBER_BYTES + (size_t)column->precision;
    if (size == 0 || size > DC_ODBC_SHORT_SIZE) return 0;
    if (column->type->kind == DC_BINARY) return column->code == SQL_LONGVARBINARY ? 0 : size;
    /* A character may take two units, or four bytes. */
    bool sized = column->type->kind == DC_VARCHAR || column->code == SQL_GUID;
    return sized ? (2 * size + 1) * sizeof(SQLWCHAR) : 0;
}

static void keep_stamp(reader *r, size_t i, size_t row, SQL_TIMESTAMP_STRUCT stamp)
{
    dc_column *column = &r->result.columns[i];
    dc_civil date = {stamp.year, stamp.month, stamp.day};
    if (date.year == 0 && date.month == 0 && date.day == 0) {
        dc_column_set_null(column, row);
        dc_notes_mark(r->result.notes, DC_NOTE_CHANGED, row, i);
    } else if (!dc_civil_valid(date) || stamp.hour > 23 || stamp.minute > 59 || stamp.second > 59 ||
               stamp.fraction >= DC_SECOND_NANOS) {
        dc_db_result_refuse(&r->result, i, row, "not a date of the calendar");
    } else if (column->type->kind == DC_DATE) {
        DC_VALUES(column, int64_t)[row] = dc_days_from_civil(date);
    } else {
        int seconds = stamp.hour * 3600 + stamp.minute * 60 + stamp.second;
        DC_VALUES(column, dc_timestamp)
        [row] = (dc_timestamp){dc_days_from_civil(date) * DC_DAY_SECONDS + seconds,
                               (int32_t)stamp.fraction};
    }
}

/* Drivers put a space before the offset. Without an offset, the instant is anyone's guess. */
static dc_status keep_instant(reader *r, size_t i, size_t row, char *text, size_t size,
                              dc_error *err)
{
    char *space = memrchr(text, ' ', size);
    if (space && space + 1 < text + size && (space[1] == '+' || space[1] == '-'))
        memmove(space, space + 1, (size_t)(text + --size - space));
    dc_moment moment;
    if (r->odbc->system->instants_as_wall_clocks ||
        !dc_moment_parse((dc_slice){text, size}, &moment) || moment.has_offset)
        return dc_db_result_set(&r->result, i, row, (dc_slice){text, size}, err);
    dc_error_set(err, DC_ERR_UNSUPPORTED, "the driver gives column \"%s\" without its time zone",
                 r->result.described.items[i].name);
    return dc_error_hint(err, "Select it as text, or as a timestamp in a zone that you name.");
}

static dc_status keep_wide(reader *r, size_t i, size_t row, const char *units, size_t size,
                           dc_error *err)
{
    dc_code st = dc_odbc_narrow(r->odbc, units, size, err);
    if (st == DC_ERR_DATA) {
        dc_db_result_refuse(&r->result, i, row, "not valid UTF-16");
        return DC_OK;
    }
    DC_TRY(st);
    r->result.bytes += r->odbc->narrow.size;
    return dc_column_set_bytes(&r->result.columns[i], row, dc_buf_slice(&r->odbc->narrow), err);
}

static bool is_zero_date(const char *text, size_t size)
{
    static const char zero[] = "0000-00-00";
    return size >= sizeof zero - 1 && memcmp(text, zero, sizeof zero - 1) == 0;
}

static dc_status convert_value(reader *r, size_t i, size_t row, char *value, SQLLEN size,
                               dc_error *err)
{
    dc_column *column = &r->result.columns[i];
    SQLSMALLINT c_type = r->fields[i].c_type;
    SQL_TIMESTAMP_STRUCT stamp = {0};
    if (size == SQL_NULL_DATA) {
        dc_column_set_null(column, row);
        return DC_OK;
    }
    size_t width = dc_odbc_fixed_width(c_type);
    r->result.bytes += width;
    switch (c_type) {
    case SQL_C_WCHAR: return keep_wide(r, i, row, value, (size_t)size, err);
    case SQL_C_BIT: DC_VALUES(column, uint8_t)[row] = *value != 0; return DC_OK;
    case SQL_C_FLOAT:
    case SQL_C_DOUBLE: memcpy(column->values.data + row * width, value, width); return DC_OK;
    case SQL_C_TYPE_DATE: /* its struct is the start of a timestamp's */
    case SQL_C_TYPE_TIMESTAMP:
        memcpy(&stamp, value, width);
        keep_stamp(r, i, row, stamp);
        return DC_OK;
    default:
        if (dc_kind_is_temporal(column->type->kind) && is_zero_date(value, (size_t)size)) {
            keep_stamp(r, i, row, stamp);
            return DC_OK;
        }
        if (column->type->kind == DC_INSTANT)
            return keep_instant(r, i, row, value, (size_t)size, err);
        return dc_db_result_set(&r->result, i, row, (dc_slice){value, (size_t)size}, err);
    }
}

static void leave_zone(reader *r, size_t i, size_t row, const dc_zone *zone)
{
    int64_t *seconds = &DC_VALUES(&r->result.columns[i], dc_timestamp)[row].seconds;
    if (dc_odbc_occurs_twice(zone, *seconds))
        dc_db_result_refuse(&r->result, i, row, DC_ODBC_OCCURS_TWICE);
    else
        *seconds = dc_zone_to_utc(zone, *seconds);
}

static dc_status keep_value(reader *r, size_t i, size_t row, char *value, SQLLEN size,
                            dc_error *err)
{
    DC_TRY(convert_value(r, i, row, value, size, err));
    const dc_zone *zone = r->result.described.items[i].type->zone;
    if (zone && !dc_column_is_null(&r->result.columns[i], row)) leave_zone(r, i, row, zone);
    return DC_OK;
}

/* Reads a value of the current row into `pieces`. */
static dc_status get_pieces(reader *r, size_t i, SQLLEN *size, dc_error *err)
{
    SQLSMALLINT c_type = r->fields[i].c_type;
    size_t terminator = terminator_of(c_type), wanted = PIECE_BYTES;
    r->pieces.size = 0;
    for (;;) {
        DC_TRY(dc_buf_reserve(&r->pieces, wanted + terminator, err));
        SQLLEN left = 0;
        SQLRETURN outcome = r->odbc->api.SQLGetData(r->statement, (SQLUSMALLINT)(i + 1), c_type,
                                                    r->pieces.data + r->pieces.size,
                                                    (SQLLEN)(wanted + terminator), &left);
        DC_TRY(dc_odbc_check(r->odbc, r->statement, outcome, err));
        if (left == SQL_NULL_DATA) {
            *size = left;
            return DC_OK;
        }
        if (outcome == SQL_NO_DATA) break;
        r->pieces.size += DC_MIN((size_t)left, wanted);
        if ((size_t)left <= wanted) break;
        wanted = left == SQL_NO_TOTAL ? r->pieces.size : (size_t)left - wanted;
    }
    *size = (SQLLEN)r->pieces.size;
    return DC_OK;
}

static dc_status take_in_pieces(reader *r, size_t i, size_t row, dc_error *err)
{
    SQLLEN size = 0;
    DC_TRY(get_pieces(r, i, &size, err));
    return keep_value(r, i, row, r->pieces.data, size, err);
}

/* `start` is what the array holds of the value, and `announced` the size that came with it. */
static dc_status take_again(reader *r, size_t i, size_t row, const char *start, SQLLEN announced,
                            dc_error *err)
{
    SQLLEN size = 0;
    SQLRETURN outcome =
        r->odbc->api.SQLSetPos(r->statement, r->taken + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE);
    DC_TRY(dc_odbc_check(r->odbc, r->statement, outcome, err));
    DC_TRY(get_pieces(r, i, &size, err));
    /* A driver may stop short of the buffer's end, so as not to split a character. */
    size_t compared = DC_MIN(r->fields[i].width / 2, r->pieces.size);
    if ((size == announced || announced == SQL_NO_TOTAL) && size > 0 &&
        memcmp(start, r->pieces.data, compared) == 0)
        return keep_value(r, i, row, r->pieces.data, size, err);
    dc_error_set(err, DC_ERR_CORRUPT,
                 "the driver gave two different values for one of column \"%s\"",
                 r->result.described.items[i].name);
    return dc_error_hint(err, "Set \"fetchSize\" to 1, which reads long values in another way.");
}

static dc_status take_bound(reader *r, size_t i, size_t row, dc_error *err)
{
    const field *f = &r->fields[i];
    char *value = f->values.data + r->taken * f->width;
    SQLLEN size = DC_BUF_ITEMS(&f->sizes, SQLLEN)[r->taken];
    if (size == SQL_NULL_DATA || dc_odbc_fixed_width(f->c_type) ||
        (size_t)size <= f->width - terminator_of(f->c_type))
        return keep_value(r, i, row, value, size, err);
    if (r->has_lobs) return take_again(r, i, row, value, size, err);
    dc_error_set(err, DC_ERR_CORRUPT, "a value of column \"%s\" is longer than the driver declared",
                 r->result.described.items[i].name);
    return dc_error_hint(err, "Cast the column to a wider type in \"column\".");
}

static dc_status fetch(reader *r, dc_error *err)
{
    r->taken = r->fetched = 0;
    SQLRETURN outcome = r->odbc->api.SQLFetch(r->statement);
    DC_TRY(dc_odbc_check(r->odbc, r->statement, outcome, err));
    r->ended = outcome == SQL_NO_DATA;
    if (r->ended) return DC_OK;
    if (r->fetched == 0 || r->fetched > r->array_rows)
        return dc_fail(err, DC_ERR_CORRUPT, "the driver did not say how many rows it fetched");
    for (size_t i = 0; i < r->fetched; i++)
        if (DC_BUF_ITEMS(&r->states, SQLUSMALLINT)[i] == SQL_ROW_ERROR)
            return dc_odbc_fail(r->odbc, SQL_HANDLE_STMT, r->statement, err);
    return DC_OK;
}

static dc_status take_rows(reader *r, size_t max_rows, size_t *rows, dc_error *err)
{
    for (; !r->ended && *rows < max_rows && !dc_db_result_is_full(&r->result);
         ++*rows, r->taken++) {
        if (r->taken == r->fetched) DC_TRY(fetch(r, err));
        if (r->ended) break;
        for (size_t i = 0; i < r->result.described.count; i++)
            DC_TRY(r->bound ? take_bound(r, i, *rows, err) : take_in_pieces(r, i, *rows, err));
    }
    return DC_OK;
}

static dc_status next(dc_source *source, size_t max_rows, dc_batch *out, dc_notes *notes,
                      dc_error *err)
{
    reader *r = (reader *)source;
    size_t rows = 0;
    DC_TRY(dc_db_result_start(&r->result, max_rows, notes, err));
    bool had_ended = r->ended;
    dc_odbc_enter(r->odbc, r->statement);
    DC_TRY(dc_odbc_leave(r->odbc, take_rows(r, max_rows, &rows, err), err));
    /* A later statement of a batch may still fail. */
    if (r->ended && !had_ended && r->odbc->language->runs_batches)
        DC_TRY(dc_odbc_drain(r->odbc, r->statement, NULL, err));
    dc_db_result_finish(&r->result, rows, out);
    return DC_OK;
}

static void free_reader(dc_source *source)
{
    reader *r = (reader *)source;
    (r->ended ? dc_odbc_free_statement : dc_odbc_abandon_statement)(r->odbc, r->statement);
    for (size_t i = 0; r->fields && i < r->result.described.count; i++) {
        dc_buf_release(&r->fields[i].values);
        dc_buf_release(&r->fields[i].sizes);
    }
    free(r->fields);
    dc_buf_release(&r->states);
    dc_buf_release(&r->pieces);
    dc_db_result_release(&r->result);
    free(r);
}

static dc_status lay_out(reader *r, const dc_db_query *query, dc_error *err)
{
    size_t row_bytes = 1;
    for (size_t i = 0; i < query->columns.count; i++) {
        field *f = &r->fields[i];
        f->c_type = dc_odbc_c_type(r->odbc, &query->columns.items[i]);
        if (f->c_type == SQL_C_WCHAR && r->odbc->system->reads_utf8) f->c_type = SQL_C_BINARY;
        if (dc_kind_is_temporal(query->columns.items[i].type->kind) &&
            r->odbc->system->reads_dates_as_text)
            f->c_type = SQL_C_CHAR;
        f->width = width_of(&query->columns.items[i], f->c_type);
        r->has_lobs |= f->width == 0;
        if (f->width == 0) f->width = PIECE_BYTES;
        row_bytes += f->width + sizeof(SQLLEN);
    }
    size_t rows = DC_MIN(DC_MIN(query->fetch_rows, MAX_ROWS), ARRAY_BYTES / row_bytes);
    r->bound = !r->has_lobs;
    if (r->has_lobs && rows > 1) DC_TRY(dc_odbc_has_lob_arrays(r->odbc, &r->bound, err));
    r->array_rows = r->bound ? DC_MAX(rows, 1) : 1;
    dc_debug(r->odbc->base.ctx, "fetching %zu rows at a time", r->array_rows);
    return DC_OK;
}

static dc_status bind_field(reader *r, size_t i, dc_error *err)
{
    field *f = &r->fields[i];
    DC_TRY(dc_buf_resize(&f->values, r->array_rows, f->width, err));
    DC_TRY(dc_buf_resize(&f->sizes, r->array_rows, sizeof(SQLLEN), err));
    return dc_odbc_check(r->odbc, r->statement,
                         r->odbc->api.SQLBindCol(r->statement, (SQLUSMALLINT)(i + 1), f->c_type,
                                                 f->values.data, (SQLLEN)f->width,
                                                 DC_BUF_ITEMS(&f->sizes, SQLLEN)),
                         err);
}

static dc_status bind_arrays(reader *r, dc_error *err)
{
    dc_odbc *odbc = r->odbc;
    DC_TRY(dc_buf_resize(&r->states, r->array_rows, sizeof(SQLUSMALLINT), err));
    memset(r->states.data, 0, r->states.size);
    DC_TRY(dc_odbc_set_attribute(odbc, r->statement, SQL_ATTR_ROW_ARRAY_SIZE,
                                 dc_odbc_number(r->array_rows), err));
    DC_TRY(dc_odbc_set_attribute(odbc, r->statement, SQL_ATTR_ROWS_FETCHED_PTR, &r->fetched, err));
    DC_TRY(dc_odbc_set_attribute(odbc, r->statement, SQL_ATTR_ROW_STATUS_PTR, r->states.data, err));
    for (size_t i = 0; r->bound && i < r->result.described.count; i++)
        DC_TRY(bind_field(r, i, err));
    return DC_OK;
}

static dc_status prepare(reader *r, const dc_db_query *query, dc_error *err)
{
    const dc_odbc_system *system = r->odbc->system;
    if (!system->cast_dates) return dc_odbc_prepare(r->odbc, query->sql, &r->statement, err);
    dc_buf sql = {0};
    dc_code st = system->cast_dates(query, &sql, err);
    if (st == DC_OK) st = dc_odbc_prepare(r->odbc, dc_buf_text(&sql), &r->statement, err);
    dc_buf_release(&sql);
    return st;
}

static dc_status start(reader *r, const dc_db_query *query, dc_error *err)
{
    static const dc_source_ops ops = {.next = next, .free = free_reader};
    dc_odbc *odbc = r->odbc;
    DC_TRY(dc_db_result_init(&r->result, &ops, query->columns, err));
    r->fields = calloc(query->columns.count, sizeof *r->fields);
    if (!r->fields) return dc_fail_memory(err);
    DC_TRY(lay_out(r, query, err));

    DC_TRY(prepare(r, query, err));
    size_t count = 0;
    DC_TRY(dc_odbc_run_query(odbc, r->statement, &count, err));
    if (count != query->columns.count)
        return dc_fail(err, DC_ERR_CONFIG, "the query's columns changed while the job ran");
    return bind_arrays(r, err);
}

dc_status dc_odbc_query(dc_db *db, const dc_db_query *query, dc_source **out, dc_error *err)
{
    reader *r = calloc(1, sizeof *r);
    if (!r) return dc_fail_memory(err);
    r->odbc = dc_odbc_of(db);
    dc_code st = start(r, query, err);
    if (st == DC_OK)
        *out = &r->result.base;
    else
        free_reader(&r->result.base);
    return st;
}
