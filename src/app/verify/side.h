/* One side of a comparison: rows that go through the engine, and are stored nowhere. */
#ifndef DC_APP_VERIFY_SIDE_H
#define DC_APP_VERIFY_SIDE_H

#include "app/verify/findings.h"
#include "engine/workers.h"

/* The rows for one table of a writer that has several. */
typedef struct dc_destination_tally {
    const char *table; /* on the side that reads it */
    int64_t rows;
    dc_uint128 row_hash;
} dc_destination_tally;

/* Ready when zeroed. It must stay in place. */
typedef struct dc_side {
    const char *label;
    const dc_copy *copy; /* NULL if it has no rows to read */
    bool as_stored;      /* its values should need no conversion */
    bool may_be_absent;  /* as a target is, after a run with no rows */
    dc_tally tally;
    dc_destination_tally *destinations; /* the copy's number of them, if that is over 1 */
    dc_findings findings;

    /* For a side that is read back. */
    const dc_copy *writing;
    dc_job job;
    dc_writer discarder;
    dc_copy own_copy;
} dc_side;

/* The rows that the connected `copy` would write. */
void dc_side_of_source(dc_side *side, dc_copy *copy);
/* Rows that it has written. Its writer is connected. */
dc_status dc_side_of_target(dc_side *side, dc_copy *copy, const dc_read_back *which, dc_error *err);
void dc_side_release(dc_side *side);

/* Reads both at once, shows each one's rows to its tap, and sets its tallies and its findings. */
dc_status dc_sides_read(dc_side sides[2], const dc_row_tap taps[2], dc_error *err);
/* Shows the rows to the taps again. */
dc_status dc_sides_read_again(dc_side sides[2], const dc_row_tap taps[2], dc_error *err);

#endif
