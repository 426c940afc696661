#include "base/utf8.h"
#include "db/postgres/wire.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/digits.h"

/* Where a value is going. */
typedef struct cell {
    dc_column *column;
    size_t row;
    size_t index;
    dc_notes *notes;
} cell;

typedef struct numeric {
    int count, weight, scale;
    unsigned sign;
    const char *groups;
} numeric;

static dc_status corrupt(const char *what, dc_error *err)
{
    return dc_fail(err, DC_ERR_CORRUPT, "PostgreSQL sent %s", what);
}

static void refuse(cell to, const char *reason)
{
    dc_column_set_null(to.column, to.row);
    dc_notes_add(to.notes, (dc_note){.kind = DC_NOTE_DIRTY,
                                     .row = (uint32_t)to.row,
                                     .column = (uint32_t)to.index,
                                     .reason = reason,
                                     .hint = "To keep such values, read the column as text: "
                                             "write name::text in \"column\"."});
}

static unsigned group_at(const numeric *number, int index)
{
    return (unsigned)dc_load_be(number->groups + 2 * (ptrdiff_t)index, 2);
}

static inline bool read_numeric(dc_slice bytes, numeric *out)
{
    if (bytes.size < DC_PG_NUMERIC_HEADER) return false;
    uint64_t header = dc_load_be(bytes.data, DC_PG_NUMERIC_HEADER);
    *out = (numeric){.count = (uint16_t)(header >> 48),
                     .weight = (int16_t)(header >> 32),
                     .sign = (uint16_t)(header >> 16),
                     .scale = (uint16_t)header,
                     .groups = bytes.data + DC_PG_NUMERIC_HEADER};
    if (bytes.size != DC_PG_NUMERIC_HEADER + 2 * (size_t)out->count) return false;
    bool valid = true;
    for (int i = 0; i < out->count; i++) valid &= group_at(out, i) < 10000;
    return valid;
}

static bool is_finite(const numeric *number)
{
    return number->sign == 0 || number->sign == DC_PG_NEGATIVE;
}

/* False if the number has digits on either side that the type has no room for. */
static inline bool to_unscaled(const numeric *number, const dc_type *type, dc_uint128 *out)
{
    *out = 0;
    if (number->count == 0) return true;
    int first_digits = type->precision - type->scale - 4 * number->weight;
    if (first_digits <= 0 || (first_digits < 4 && group_at(number, 0) >= dc_pow10_64[first_digits]))
        return false;
    int last = number->count - 1;
    int last_exponent = 4 * (number->weight - last) + type->scale;
    if (last_exponent < -3) return false;

    dc_uint128 value = 0;
    for (int i = 0; i < last; i++) value = value * 10000 + group_at(number, i);
    unsigned tail = group_at(number, last);
    if (last_exponent >= 0) {
        *out = (value * 10000 + tail) * dc_pow10_128[last_exponent];
        return true;
    }
    unsigned unit = (unsigned)dc_pow10_64[-last_exponent];
    *out = value * dc_pow10_64[4 + last_exponent] + tail / unit;
    return tail % unit == 0;
}

static inline bool decode_decimal(dc_slice bytes, cell to)
{
    numeric number;
    dc_uint128 magnitude;
    if (!read_numeric(bytes, &number)) return false;
    if (!is_finite(&number))
        refuse(to, "NaN and the infinities are not decimals");
    else if (!to_unscaled(&number, to.column->type, &magnitude))
        refuse(to, "the number does not fit the type that its column declares");
    else
        dc_decimal_set(to.column, to.row,
                       number.sign ? -(dc_int128)magnitude : (dc_int128)magnitude);
    return true;
}

static unsigned group_worth(const numeric *number, int power)
{
    int index = number->weight - power;
    return index >= 0 && index < number->count ? group_at(number, index) : 0;
}

static char *print_numeric(const numeric *number, char *out)
{
    int power = DC_MAX(number->weight, 0);
    while (power > 0 && group_worth(number, power) == 0) power--;
    if (number->sign && number->count > 0) *out++ = '-';
    out = dc_print_uint(out, group_worth(number, power));
    while (--power >= 0) out = dc_print_padded(out, group_worth(number, power), 4);
    if (number->scale == 0) return out;
    *out++ = '.';
    for (int done = 0; done < number->scale; done += 4)
        dc_print_padded(out + done, group_worth(number, power--), 4);
    return out + number->scale;
}

/* The server sends no leading zero group, and no digit past the scale. */
static bool fits_own_scale(const numeric *number)
{
    if (number->count == 0) return true;
    int last = number->count - 1;
    int hidden = 4 * (last - number->weight) - number->scale;
    return group_at(number, 0) != 0 && hidden < 4 &&
           (hidden <= 0 || group_at(number, last) % dc_pow10_64[hidden] == 0);
}

static dc_status decode_numeric(dc_slice bytes, cell to, dc_error *err)
{
    enum {
        SLACK = 24 /* the sign, the point, the units, and what the printers scribble on */
    };
    numeric number;
    if (!read_numeric(bytes, &number)) return corrupt("a malformed number", err);
    const char *special = number.sign == DC_PG_NAN              ? "NaN"
                          : number.sign == DC_PG_INFINITY       ? "Infinity"
                          : number.sign == DC_PG_MINUS_INFINITY ? "-Infinity"
                                                                : NULL;
    if (special) return dc_column_set_bytes(to.column, to.row, dc_slice_of(special), err);
    if (!is_finite(&number) || number.scale > DC_PG_MAX_SCALE || !fits_own_scale(&number))
        return corrupt("a malformed number", err);

    size_t room = 4 * (size_t)DC_MAX(number.weight, 0) + (size_t)number.scale + SLACK;
    char *text = dc_arena_bytes(&to.column->heap, room);
    if (!text) return dc_fail_memory(err);
    size_t size = (size_t)(print_numeric(&number, text) - text);
    DC_VALUES(to.column, dc_slice)[to.row] = (dc_slice){text, size};
    return DC_OK;
}

static void decode_date(int32_t days, cell to)
{
    int64_t day = (int64_t)days + DC_PG_EPOCH_DAYS;
    DC_VALUES(to.column, int64_t)[to.row] = day;
    if (!dc_day_in_range(day)) refuse(to, "the date is outside the years 1 to 9999");
}

static void decode_time(uint64_t micros, cell to)
{
    DC_VALUES(to.column, int64_t)[to.row] = (int64_t)(micros * 1000);
    if (micros >= (uint64_t)DC_DAY_SECONDS * DC_PG_MICROS) refuse(to, "24:00 is not a time of day");
}

static void decode_timestamp(int64_t micros, cell to)
{
    dc_timestamp value = dc_timestamp_from_units(micros, DC_PG_MICROS);
    value.seconds += DC_PG_EPOCH_SECONDS;
    DC_VALUES(to.column, dc_timestamp)[to.row] = value;
    if (!dc_seconds_in_range(value.seconds))
        refuse(to, "the timestamp is outside the years 1 to 9999");
}

static void decode_raw_text(dc_slice bytes, cell to)
{
    DC_VALUES(to.column, dc_slice)[to.row] = bytes;
    if (dc_utf8_valid(bytes)) return;
    dc_column_set_null(to.column, to.row);
    dc_notes_add(to.notes, (dc_note){.kind = DC_NOTE_DIRTY,
                                     .row = (uint32_t)to.row,
                                     .column = (uint32_t)to.index,
                                     .reason = "not valid UTF-8",
                                     .hint = "Read it as convert_to(name, 'SQL_ASCII'), and name "
                                             "its encoding in common.column.encoding."});
}

/* 0 where it varies. */
static const uint8_t sizes[DC_PG_CAST_TEXT + 1] = {[DC_PG_BOOL] = 1,
                                                   [DC_PG_BIT] = 5,
                                                   [DC_PG_INT2] = 2,
                                                   [DC_PG_INT4] = 4,
                                                   [DC_PG_INT8] = 8,
                                                   [DC_PG_FLOAT4] = 4,
                                                   [DC_PG_FLOAT8] = 8,
                                                   [DC_PG_MONEY] = 8,
                                                   [DC_PG_DATE] = 4,
                                                   [DC_PG_TIME] = 8,
                                                   [DC_PG_TIMESTAMP] = 8,
                                                   [DC_PG_VERBATIM_DATE] = 4,
                                                   [DC_PG_VERBATIM_TIME] = 8,
                                                   [DC_PG_VERBATIM_TIMESTAMP] = 8,
                                                   [DC_PG_VERBATIM_INSTANT] = 8};

static inline dc_status decode_value(dc_pg_form form, dc_slice bytes, cell to, dc_error *err)
{
    if (sizes[form] && bytes.size != sizes[form]) return corrupt("a value of the wrong size", err);
    dc_column *column = to.column;
    uint64_t word = dc_load_be(bytes.data, 8); /* a shorter value is in its high bytes */
    switch (form) {
    case DC_PG_BOOL: DC_VALUES(column, uint8_t)[to.row] = bytes.data[0] != 0; break;
    case DC_PG_BIT: DC_VALUES(column, uint8_t)[to.row] = bytes.data[4] != 0; break;
    case DC_PG_INT2: DC_VALUES(column, int64_t)[to.row] = (int16_t)(word >> 48); break;
    case DC_PG_INT4: DC_VALUES(column, int64_t)[to.row] = (int32_t)(word >> 32); break;
    case DC_PG_FLOAT4: dc_store_le(DC_VALUES(column, float) + to.row, word >> 32, 4); break;
    case DC_PG_FLOAT8: dc_store_le(DC_VALUES(column, double) + to.row, word, 8); break;
    case DC_PG_INT8: DC_VALUES(column, int64_t)[to.row] = (int64_t)word; break;
    case DC_PG_MONEY: dc_decimal_set(column, to.row, (int64_t)word); break;
    case DC_PG_DECIMAL:
        return decode_decimal(bytes, to) ? DC_OK : corrupt("a malformed number", err);
    case DC_PG_NUMERIC: return decode_numeric(bytes, to, err);
    case DC_PG_DATE: decode_date((int32_t)(word >> 32), to); break;
    case DC_PG_TIME: decode_time(word, to); break;
    case DC_PG_TIMESTAMP: decode_timestamp((int64_t)word, to); break;
    case DC_PG_VERBATIM_DATE:
        return dc_pg_verbatim_set(form, (int32_t)(word >> 32), column, to.row, err);
    case DC_PG_VERBATIM_TIME:
    case DC_PG_VERBATIM_TIMESTAMP:
    case DC_PG_VERBATIM_INSTANT:
        return dc_pg_verbatim_set(form, (int64_t)word, column, to.row, err);
    case DC_PG_RAW_TEXT: decode_raw_text(bytes, to); break;
    case DC_PG_BYTES:
    case DC_PG_CAST_TEXT: DC_VALUES(column, dc_slice)[to.row] = bytes; break;
    }
    return DC_OK;
}

static dc_status decode_row(dc_pg_decoder *decoder, dc_cursor *in, size_t row, dc_notes *notes,
                            dc_error *err)
{
    const char *at = in->at, *end = at + in->left;
    for (size_t i = 0; i < decoder->width; i++) {
        if (end - at < 4) return corrupt("part of a row", err);
        int32_t size = (int32_t)dc_load_be(at, 4);
        at += 4;
        if (size == -1) {
            dc_column_set_null(&decoder->columns[i], row);
            continue;
        }
        if (size < 0 || size > end - at) return corrupt("part of a row", err);
        cell to = {&decoder->columns[i], row, i, notes};
        DC_TRY(decode_value(decoder->forms[i], (dc_slice){at, (size_t)size}, to, err));
        at += size;
    }
    *in = dc_cursor_over((dc_slice){at, (size_t)(end - at)});
    return DC_OK;
}

static dc_status skip_header(dc_cursor *in, dc_error *err)
{
    dc_slice signature = {DC_PG_COPY_HEADER, sizeof DC_PG_COPY_HEADER - 1 - 8};
    bool signed_right = dc_slice_equal(dc_cursor_take(in, signature.size), signature);
    uint64_t critical_flags = dc_cursor_be(in, 4) >> 16;
    dc_cursor_take(in, dc_cursor_be(in, 4));
    return signed_right && !critical_flags && !in->failed
               ? DC_OK
               : corrupt("an unknown kind of COPY header", err);
}

dc_status dc_pg_decode(dc_pg_decoder *decoder, dc_slice bytes, size_t max_rows, size_t *rows,
                       dc_notes *notes, dc_error *err)
{
    enum {
        TRAILER = 0xFFFF
    };
    dc_cursor in = dc_cursor_over(bytes);
    if (!decoder->started) DC_TRY(skip_header(&in, err));
    decoder->started = true;

    for (size_t i = 0; i < decoder->width; i++)
        DC_TRY(dc_column_start(&decoder->columns[i], max_rows, err));
    size_t row = 0;
    while (in.left > 0) {
        uint64_t width = dc_cursor_be(&in, 2);
        if (decoder->ended) return corrupt("data after the end of its rows", err);
        decoder->ended = width == TRAILER;
        if (decoder->ended) continue;
        if (width != decoder->width || row == max_rows)
            return corrupt("a row of another shape than it had described", err);
        DC_TRY(decode_row(decoder, &in, row++, notes, err));
    }
    for (size_t i = 0; i < decoder->width; i++) decoder->columns[i].rows = row;
    *rows = row;
    return DC_OK;
}
