/* Numbers of any size in text, read without arithmetic and so without loss. */
#ifndef DC_TYPES_NUMBER_H
#define DC_TYPES_NUMBER_H

#include "base/buf.h"
#include "types/type.h"

enum {
    /* The most zeros that an exponent may add to a number that is written out in full. */
    DC_NUMBER_MAX_ZEROS = 1000
};

/* Java's RoundingMode. */
typedef enum dc_rounding {
    DC_ROUND_HALF_UP,
    DC_ROUND_HALF_DOWN,
    DC_ROUND_HALF_EVEN,
    DC_ROUND_UP,
    DC_ROUND_DOWN,
    DC_ROUND_CEILING,
    DC_ROUND_FLOOR,
    DC_ROUND_UNNECESSARY,
} dc_rounding;

typedef enum dc_number_form {
    DC_NUMBER_FINITE,
    DC_NUMBER_INFINITE,
    DC_NUMBER_NAN,
} dc_number_form;

/* A view of text. Its digits are `whole` then `fraction`, with no leading zeros between them, so
 * zero has none. The value is 0.DIGITS times ten to the power `point`. */
typedef struct dc_number {
    dc_number_form form;
    bool negative;
    dc_slice whole;
    dc_slice fraction;
    int64_t point;
} dc_number;

/* Java's BigDecimal syntax, with NaN and the infinities. False if `text` is anything else. */
bool dc_number_scan(dc_slice text, dc_number *out);

static inline int64_t dc_number_digit_count(const dc_number *number)
{
    return (int64_t)(number->whole.size + number->fraction.size);
}

/* Zero outside the digits. */
static inline int dc_number_digit(const dc_number *number, int64_t index)
{
    if (index < 0 || index >= dc_number_digit_count(number)) return 0;
    size_t at = (size_t)index;
    if (at < number->whole.size) return number->whole.data[at] - '0';
    return number->fraction.data[at - number->whole.size] - '0';
}

/* The fraction digits that it was written with. */
static inline int64_t dc_number_scale(const dc_number *number)
{
    return DC_MAX(dc_number_digit_count(number) - number->point, 0);
}

/* Whether writing it out in full stays within DC_NUMBER_MAX_ZEROS. */
bool dc_number_is_printable(const dc_number *number);
/* As Java's Double.compare orders them, except that zero has no sign. */
int dc_number_compare(const dc_number *a, const dc_number *b);

/* What rounding drops, against half a unit of the last digit that it keeps. */
typedef enum dc_remainder {
    DC_REMAINDER_ZERO,
    DC_REMAINDER_BELOW_HALF,
    DC_REMAINDER_HALF,
    DC_REMAINDER_ABOVE_HALF,
} dc_remainder;

dc_remainder dc_number_remainder(const dc_number *number, int64_t scale);
/* Whether the magnitude goes up. UNNECESSARY rounds down, and leaves refusing to the caller. */
bool dc_rounds_away(dc_rounding mode, dc_remainder dropped, bool negative, bool odd);

/* Appends a printable number as a numeric column holds it, with exactly `scale` fraction digits. */
dc_status dc_number_print(const dc_number *number, int64_t scale, dc_rounding mode, dc_buf *out,
                          dc_error *err);

#endif
