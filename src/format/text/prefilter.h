/* Picks out the few values of a column that may not be fit to write as they are. */
#ifndef DC_FORMAT_TEXT_PREFILTER_H
#define DC_FORMAT_TEXT_PREFILTER_H

#include "types/column.h"

/* A byte is in the set if its two nibbles' entries share a bit. Empty when zeroed. */
typedef struct dc_byte_set {
    uint8_t low[16];
    uint8_t high[16];
    uint8_t groups;
} dc_byte_set;

/* Exact while the bytes have at most eight different high nibbles. */
void dc_byte_set_add(dc_byte_set *set, char byte);

static inline bool dc_byte_set_has(const dc_byte_set *set, char byte)
{
    return set->low[byte & 0x0F] & set->high[(uint8_t)byte >> 4];
}

typedef struct dc_text_prefilter {
    dc_byte_set anywhere;
    bool at_edge[256];  /* as a value's first or last byte */
    dc_slice lookalike; /* a value of this size and first byte; no data for none */
} dc_text_prefilter;

/* Lists the rows that are not NULL and that the prefilter catches, or that are empty. */
size_t dc_text_prefilter_run(const dc_text_prefilter *prefilter, const dc_column *column,
                             uint32_t *rows);
size_t dc_text_prefilter_run_plain(const dc_text_prefilter *prefilter, const dc_column *column,
                                   uint32_t *rows);

#endif
