/* The pieces that dates, date patterns and zones are read from. */
#ifndef DC_TYPES_SCAN_H
#define DC_TYPES_SCAN_H

#include "types/digits.h"

typedef struct dc_moment dc_moment;

/* These two move on only if they succeed. */
static inline bool dc_take_char(dc_cursor *text, char wanted)
{
    if (text->left == 0 || *text->at != wanted) return false;
    text->at++;
    text->left--;
    return true;
}

/* `least` to `most` digits, nine at most. */
static inline bool dc_take_number(dc_cursor *text, size_t least, size_t most, int *out)
{
    size_t count = 0;
    int value = 0;
    for (; count < most && count < text->left && dc_is_digit(text->at[count]); count++)
        value = value * 10 + (text->at[count] - '0');
    if (count < least) return false;
    text->at += count;
    text->left -= count;
    *out = value;
    return true;
}

/* Adds one to `most` digits of a second's fraction to the moment. */
bool dc_take_fraction(dc_cursor *text, size_t most, dc_moment *moment);
/* Z, +8, +08, +0800, +08:00 or +08:05:43, as seconds east of UTC. */
bool dc_take_offset(dc_cursor *text, int32_t *out);

#endif
