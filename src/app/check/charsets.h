/* The character sets of a database's text columns, where each column has its own. */
#ifndef DC_APP_CHECK_CHARSETS_H
#define DC_APP_CHECK_CHARSETS_H

#include "engine/copy.h"

/* By column, or NULL for an end that says nothing. An entry is NULL if the column is no text, or
 * takes all of Unicode. */
typedef struct dc_charsets {
    const char **source, **target;
} dc_charsets;

/* Asks the first table or query at each end. */
dc_status dc_charsets_ask(const dc_copy *copy, dc_arena *arena, dc_charsets *out, dc_error *err);
/* The name of the target's set, if the source's column may hold a character that it lacks. */
const char *dc_charsets_narrower(const dc_charsets *charsets, size_t column);

#endif
