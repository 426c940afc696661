#include "db/result.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/plain.h"

enum {
    PLAIN_NUMBER_BYTES = 2 * DC_WORD_DIGITS + 2, /* with its sign and point */
    SHORT_TEXT_BYTES = 64,                       /* below this, a call costs more than the check */
};

dc_status dc_db_result_init(dc_db_result *result, const dc_source_ops *ops, dc_db_columns described,
                            dc_error *err)
{
    result->base.ops = ops;
    result->described = described;
    result->columns = calloc(described.count, sizeof *result->columns);
    result->views = (const dc_column **)calloc(described.count, sizeof *result->views);
    if (!result->columns || !result->views) return dc_fail_memory(err);
    for (size_t i = 0; i < described.count; i++) {
        DC_TRY(dc_column_init(&result->columns[i], dc_db_column_type(&described.items[i]), err));
        result->views[i] = &result->columns[i];
    }
    return DC_OK;
}

void dc_db_result_release(dc_db_result *result)
{
    for (size_t i = 0; result->columns && i < result->described.count; i++)
        dc_column_release(&result->columns[i]);
    free(result->columns);
    free((void *)result->views);
    dc_buf_release(&result->digits);
}

dc_status dc_db_result_start(dc_db_result *result, size_t max_rows, dc_notes *notes, dc_error *err)
{
    result->notes = notes;
    result->bytes = 0;
    for (size_t i = 0; i < result->described.count; i++)
        DC_TRY(dc_column_start(&result->columns[i], max_rows, err));
    return DC_OK;
}

void dc_db_result_finish(dc_db_result *result, size_t rows, dc_batch *out)
{
    for (size_t i = 0; i < result->described.count; i++) result->columns[i].rows = rows;
    *out = (dc_batch){.rows = rows,
                      .width = result->described.count,
                      .columns = result->views,
                      .bytes = result->bytes};
}

void dc_db_result_refuse(dc_db_result *result, size_t column, size_t row, const char *reason)
{
    dc_column_set_null(&result->columns[column], row);
    dc_notes_add(result->notes, (dc_note){DC_NOTE_DIRTY, (uint32_t)row, (uint32_t)column, reason});
}

/* The spelling that servers use. A library's memory has no padding, hence the copy. */
static bool read_plain_decimal(dc_slice text, const dc_type *type, dc_int128 *out)
{
    char padded[PLAIN_NUMBER_BYTES + sizeof(uint64_t)] = {0};
    size_t scale = (size_t)type->scale;
    dc_plain_number n;
    if (text.size == 0 || text.size > PLAIN_NUMBER_BYTES) return false;
    memcpy(padded, text.data, text.size);
    if (!dc_read_plain((dc_slice){padded, text.size}, '.', scale, &n) ||
        n.fraction_digits != scale || n.whole >= dc_pow10_128[type->precision - type->scale])
        return false;
    dc_int128 magnitude = (dc_int128)((dc_uint128)n.whole * dc_pow10_64[scale] + n.fraction);
    *out = n.negative ? -magnitude : magnitude;
    return true;
}

static bool is_short_ascii(dc_slice text)
{
    if (text.size >= SHORT_TEXT_BYTES) return false;
    uint64_t bits = 0;
    size_t at = 0;
    for (; at + 8 <= text.size; at += 8) bits |= dc_load_le(text.data + at, 8);
    for (; at < text.size; at++) bits |= (uint8_t)text.data[at];
    return (bits & DC_EACH_BYTE(0x80)) == 0;
}

static bool set_decimal(dc_column *column, size_t row, dc_slice text)
{
    dc_int128 value;
    if (!read_plain_decimal(text, column->type, &value) &&
        dc_decimal_parse(text, column->type->precision, column->type->scale, DC_ROUND_DOWN,
                         &value) != DC_FIT_EXACT)
        return false;
    dc_decimal_set(column, row, value);
    return true;
}

static bool set_integer(dc_column *column, size_t row, dc_slice text)
{
    dc_int128 value;
    if (dc_decimal_parse(text, DC_DECIMAL_MAX_DIGITS, 0, DC_ROUND_DOWN, &value) != DC_FIT_EXACT)
        return false;
    if (column->type->kind == DC_BOOLEAN) {
        DC_VALUES(column, uint8_t)[row] = value != 0;
        return value == 0 || value == 1;
    }
    dc_int128 limit = (dc_int128)1 << ((8 << (column->type->kind - DC_INT8)) - 1);
    DC_VALUES(column, int64_t)[row] = (int64_t)value;
    return value >= -limit && value < limit;
}

/* Servers write .5, 007 and 1E+30, where a numeric column holds plain digits. */
static dc_status set_numeric(dc_db_result *result, size_t column, size_t row, dc_slice text,
                             dc_error *err)
{
    dc_number number;
    if (!dc_number_scan(text, &number) || !dc_number_is_printable(&number)) {
        dc_db_result_refuse(result, column, row, "not a number");
        return DC_OK;
    }
    int64_t scale = DC_MAX(dc_number_scale(&number), result->described.items[column].scale);
    result->digits.size = 0;
    DC_TRY(dc_number_print(&number, scale, DC_ROUND_DOWN, &result->digits, err));
    return dc_column_set_bytes(&result->columns[column], row, dc_buf_slice(&result->digits), err);
}

static bool set_temporal(dc_db_result *result, size_t index, size_t row, dc_slice text)
{
    dc_column *column = &result->columns[index];
    dc_kind kind = column->type->kind;
    dc_moment moment;
    if (!dc_moment_parse(text, &moment) || moment.has_date == (kind == DC_TIME)) return false;

    bool changed = moment.cut || (kind != DC_INSTANT && moment.offset_seconds != 0);
    if (kind == DC_TIME) {
        DC_VALUES(column, int64_t)[row] = moment.nanos;
    } else if (kind == DC_DATE) {
        DC_VALUES(column, int64_t)[row] = moment.day;
        changed |= moment.nanos != 0;
    } else {
        if (kind == DC_TIMESTAMP) moment.offset_seconds = 0;
        dc_timestamp value = dc_moment_timestamp(&moment);
        if (!dc_seconds_in_range(value.seconds)) return false;
        DC_VALUES(column, dc_timestamp)[row] = value;
    }
    if (changed) dc_notes_mark(result->notes, DC_NOTE_CHANGED, row, index);
    return true;
}

dc_status dc_db_result_set(dc_db_result *result, size_t column, size_t row, dc_slice text,
                           dc_error *err)
{
    dc_column *values = &result->columns[column];
    dc_kind kind = values->type->kind;
    const char *fault = NULL;
    result->bytes += text.size;
    if (kind == DC_NUMERIC) return set_numeric(result, column, row, text, err);

    if (kind == DC_DECIMAL) {
        if (!set_decimal(values, row, text)) fault = "not a number of the column's precision";
    } else if (kind <= DC_INT64) {
        if (!set_integer(values, row, text)) fault = "not a value of the column's type";
    } else if (dc_kind_is_temporal(kind)) {
        if (!set_temporal(result, column, row, text)) fault = "not a valid date or time of day";
    } else if (kind == DC_BINARY || is_short_ascii(text) || dc_utf8_valid(text)) {
        return dc_column_set_bytes(values, row, text, err);
    } else {
        fault = "not valid UTF-8";
    }
    if (fault) dc_db_result_refuse(result, column, row, fault);
    return DC_OK;
}
