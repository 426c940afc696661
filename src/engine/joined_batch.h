/* A copy of consecutive batches of one source, as one batch that owns all its bytes. */
#ifndef DC_ENGINE_JOINED_BATCH_H
#define DC_ENGINE_JOINED_BATCH_H

#include "types/batch.h"

/* Ready when zeroed. The types of the batches must outlive it. */
typedef struct dc_joined_batch {
    dc_batch batch;
    dc_notes notes;
    size_t memory; /* about how many bytes it takes */
    dc_buf columns, pointers, positions, records;
    dc_arena text;
} dc_joined_batch;

/* Whether `next` has the same form as the rows that are there. */
bool dc_joined_batch_matches(const dc_joined_batch *joined, const dc_batch *next);
/* Adds a batch that matches, and its notes. After a failure, it must be cleared. */
dc_status dc_joined_batch_add(dc_joined_batch *joined, const dc_batch *next, const dc_notes *notes,
                              dc_error *err);
/* Adds copies of the notes to `out`. */
void dc_joined_batch_notes(const dc_joined_batch *joined, dc_notes *out);
void dc_joined_batch_clear(dc_joined_batch *joined);
void dc_joined_batch_release(dc_joined_batch *joined);

#endif
