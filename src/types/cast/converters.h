/* The steps from which meaning.c makes its casts, and what they share. */
#ifndef DC_TYPES_CAST_CONVERTERS_H
#define DC_TYPES_CAST_CONVERTERS_H

#include "types/cast/internal.h"

/* bits.c. Text of 0 and 1 from a whole number; decimal digits from such text; and decimal digits
 * from any text that is meant for a number of bits. */
dc_convert dc_convert_to_bit_text, dc_convert_from_bit_text, dc_convert_text_for_bits;

/* uuid.c. The usual text from any other or from 16 bytes; and the bytes from that text. */
dc_convert dc_convert_to_uuid, dc_convert_from_uuid;

/* nested.c. As dc_cast_plan_nested, but the result lists the elements of all dimensions. */
dc_status dc_cast_plan_all_elements(dc_cast *cast, dc_error *err);

/* number.c. Text from a number that has a fixed point. */
dc_convert dc_convert_from_fixed_point;

static inline dc_slice dc_cast_text_at(const dc_cast *cast, size_t row)
{
    return DC_VALUES(cast->in, dc_slice)[row];
}

/* Makes the value NULL if it is empty text and the rules say so. */
static inline bool dc_cast_drops_empty(dc_cast *cast, size_t row)
{
    if (!cast->rules.empty_as_null || !dc_kind_is_text(cast->from->kind) ||
        dc_cast_text_at(cast, row).size > 0)
        return false;
    dc_cast_drop_empty(cast, &cast->out, row);
    return true;
}

/* -1 if it is none. */
static inline int dc_hex_digit(char c)
{
    if (c >= '0' && c <= '9') return c - '0';
    return (c | ' ') >= 'a' && (c | ' ') <= 'f' ? (c | ' ') - 'a' + 10 : -1;
}

#endif
