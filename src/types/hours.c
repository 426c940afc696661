#include "types/hours.h"

#include "types/datetime.h"
#include "types/scan.h"

#define HOUR_NANOS (3600 * DC_SECOND_NANOS)

enum {
    MAX_HOUR_DIGITS = 6,
    FRACTION_DIGITS = 9,
};

static bool take_sixtieths(dc_cursor *text, int *out)
{
    return dc_take_char(text, ':') && dc_take_number(text, 2, 2, out) && *out < 60;
}

bool dc_hours_parse(dc_slice text, int64_t *nanos)
{
    dc_cursor rest = dc_cursor_over(text);
    bool negative = dc_take_char(&rest, '-');
    int hours, minutes, seconds;
    dc_moment fraction = {0};
    if (!dc_take_number(&rest, 1, MAX_HOUR_DIGITS, &hours) || !take_sixtieths(&rest, &minutes) ||
        !take_sixtieths(&rest, &seconds) ||
        (dc_take_char(&rest, '.') && !dc_take_fraction(&rest, FRACTION_DIGITS, &fraction)))
        return false;
    int64_t length = hours * HOUR_NANOS + (minutes * 60 + seconds) * DC_SECOND_NANOS;
    *nanos = negative ? -(length + fraction.nanos) : length + fraction.nanos;
    return rest.left == 0;
}

char *dc_hours_print(char *out, int64_t nanos)
{
    if (nanos < 0) *out++ = '-';
    int64_t length = nanos < 0 ? -nanos : nanos, hours = length / HOUR_NANOS;
    if (hours >= 100) out = dc_print_uint(out, (uint64_t)hours / 100);
    char *end = dc_time_print(out, length % HOUR_NANOS);
    out[0] = (char)('0' + hours / 10 % 10);
    out[1] = (char)('0' + hours % 10);
    return end;
}
