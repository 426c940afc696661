/* Where the source's total of one decimal column went, besides the target. Only the values that did
 * not arrive as they were are read again, as exact numbers, so clean rows cost nothing. */
#ifndef DC_ENGINE_BALANCE_H
#define DC_ENGINE_BALANCE_H

#include "engine/tally.h"
#include "types/cast.h"

#define DC_NOT_WRITTEN UINT32_MAX

/* One such value. */
typedef struct dc_balance_entry {
    dc_balance_part part;
    uint32_t source_row;
    uint32_t written_row; /* or DC_NOT_WRITTEN */
} dc_balance_entry;

/* Adds each entry's source value, less its written one, to its part of `tally`. `rules` are those
 * that the source is read by. */
dc_status dc_balance_add(dc_column_tally *tally, const dc_column *source,
                         const dc_cast_rules *rules, const dc_column *written,
                         const dc_buf *entries, dc_error *err);

/* For a column with a sum: that, and all parts of its balance. */
dc_status dc_balance_source_total(const dc_column_tally *tally, dc_arena *arena, const char **out,
                                  dc_error *err);
/* Whether two printed totals are one number, whatever their scales. */
bool dc_totals_agree(const char *a, const char *b);

#endif
