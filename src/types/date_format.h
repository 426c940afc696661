/* Java's date patterns, with the letters y, M, d, H, h, a, m, s, S, E, Z and X, and quoted text.
 * Names are English. Unlike SimpleDateFormat, S is a fraction of the second, and parsing is strict:
 * it takes the whole text, and only dates that exist. */
#ifndef DC_TYPES_DATE_FORMAT_H
#define DC_TYPES_DATE_FORMAT_H

#include "types/datetime.h"

/* Never changes, so threads share it. */
typedef struct dc_date_format dc_date_format;

dc_status dc_date_format_compile(const char *pattern, dc_arena *arena, const dc_date_format **out,
                                 dc_error *err);
/* A pattern that ends with the seconds also takes a fraction after them. */
bool dc_date_format_parse(const dc_date_format *format, dc_slice text, dc_moment *out);
/* Appends a moment whose day is in range. */
dc_status dc_date_format_print(const dc_date_format *format, const dc_moment *moment, dc_buf *out,
                               dc_error *err);
bool dc_date_format_has_offset(const dc_date_format *format);
/* Whether the text would hold all that the moment says of its wall clock. */
bool dc_date_format_keeps(const dc_date_format *format, const dc_moment *moment);

#endif
