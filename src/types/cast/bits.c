/* Between a number and its bits as text, the most significant first. */
#include "types/cast/converters.h"
#include "types/decimal.h"

enum {
    MAX_BITS = 126 /* fewer than 38 digits */
};

static bool read_bits(dc_slice text, dc_int128 *out)
{
    *out = 0;
    for (size_t i = 0; i < text.size; i++) {
        if ((text.data[i] != '0' && text.data[i] != '1') || *out >> (MAX_BITS - 1)) return false;
        *out = *out * 2 + (text.data[i] - '0');
    }
    return text.size > 0;
}

dc_status dc_convert_from_bit_text(dc_cast *cast, size_t row, dc_error *err)
{
    dc_int128 value;
    if (read_bits(dc_cast_text_at(cast, row), &value))
        return dc_numeric_set(&cast->out, row, value, 0, err);
    dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL, "not 1 to %d bits, which a number needs",
                   MAX_BITS);
    return DC_OK;
}

/* As many of 0 and 1 as the column has bits are too large as a decimal number, or start with 0. */
dc_status dc_convert_text_for_bits(dc_cast *cast, size_t row, dc_error *err)
{
    dc_slice text = dc_cast_text_at(cast, row);
    dc_int128 value;
    bool is_bits = read_bits(text, &value);
    if (is_bits && text.size == cast->to->digits)
        return dc_numeric_set(&cast->out, row, value, 0, err);
    DC_VALUES(&cast->out, dc_slice)[row] = text;
    if (is_bits && value > 1 && text.data[0] == '0')
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL,
                       "neither a plain number nor the column's %u bits", cast->to->digits);
    return DC_OK;
}

dc_status dc_convert_to_bit_text(dc_cast *cast, size_t row, dc_error *err)
{
    dc_int128 value = 0;
    dc_fit fit = DC_FIT_EXACT;
    if (cast->from->kind == DC_BOOLEAN) {
        value = DC_VALUES(cast->in, uint8_t)[row];
    } else {
        DC_TRY(dc_value_print(cast->in, row, &cast->text, err));
        fit = dc_decimal_parse(dc_buf_slice(&cast->text), DC_DECIMAL_MAX_DIGITS, 0, DC_ROUND_DOWN,
                               &value);
    }
    size_t needed = 1;
    while (value > 0 && value >> needed) needed++;
    size_t width = cast->to->digits ? cast->to->digits : DC_MAX(cast->from->digits, needed);
    if (fit != DC_FIT_EXACT || value < 0 || needed > width) {
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL, "out of range for the column's bits");
        return DC_OK;
    }
    char *text = dc_arena_bytes(&cast->out.heap, width);
    if (!text) return dc_fail_memory(err);
    for (size_t i = width; i-- > 0; value >>= 1) text[i] = (char)('0' + (int)(value & 1));
    DC_VALUES(&cast->out, dc_slice)[row] = (dc_slice){text, width};
    return DC_OK;
}
