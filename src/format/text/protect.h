/* Quotes, escapes or replaces whatever in a value would break the row that it is written into. */
#ifndef DC_FORMAT_TEXT_PROTECT_H
#define DC_FORMAT_TEXT_PROTECT_H

#include "format/text/prefilter.h"
#include "format/text/write_settings.h"

/* The rules for one column. */
typedef struct dc_text_guard {
    const dc_text_write_settings *settings;
    bool first; /* in its row */
    bool last;
    bool free_text; /* not a number or a date, which nothing may alter */
    size_t levels;  /* of Hive's separators that the column uses */
    dc_text_prefilter prefilter;
} dc_text_guard;

typedef enum dc_text_outcome {
    DC_TEXT_EXACT,
    DC_TEXT_CHANGED,
    DC_TEXT_UNFIT,
} dc_text_outcome;

/* Call it once the other fields are set. What the prefilter lets through needs no protection,
 * unless every field is quoted. */
void dc_text_guard_prepare(dc_text_guard *guard);

/* Appends the value as it is to be written, and raises `*outcome` if need be. */
dc_status dc_text_protect(const dc_text_guard *guard, dc_slice value, dc_buf *out,
                          dc_text_outcome *outcome, dc_error *err);

#endif
