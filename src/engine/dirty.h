/* Dirty rows: the log, the rejects file and errorLimit. */
#ifndef DC_ENGINE_DIRTY_H
#define DC_ENGINE_DIRTY_H

#include <stdio.h>

#include "engine/job.h"
#include "engine/tally.h"

/* One per run. Its tasks share it. */
typedef struct dc_dirty_policy {
    dc_error_limit limit;
    bool like_datax; /* log them under DataX's label */
    FILE *rejects;   /* or NULL */
    bool in_results; /* another process may want the rejects, so each task's result holds them */
    atomic_int_fast64_t count;
} dc_dirty_policy;

/* One per attempt. Its rejects are held back, so that a retried task reports no row twice. */
typedef struct dc_dirty_rows {
    const dc_context *ctx;
    dc_dirty_policy *policy;
    int64_t count;
    FILE *spool;
} dc_dirty_rows;

typedef struct dc_dirty_row {
    const dc_source *source;
    uint64_t position;
    const dc_batch *batch; /* as the source gave it */
    size_t row;
    const char *column; /* NULL for the whole row */
    const dc_note *note;
    bool from_sink;    /* the note is the sink's, so the source read the row well */
    const dc_job *job; /* whose transformers conceal columns; NULL if they have run */
} dc_dirty_row;

/* Reports the row. Fails with DC_ERR_DATA if the job may not skip it. */
dc_status dc_dirty_report(dc_dirty_rows *dirty, const dc_dirty_row *row, dc_error *err);
/* Ends an attempt. Its rows go to the rejects file if it counts, and are forgotten if not. */
dc_status dc_dirty_close(dc_dirty_rows *dirty, bool counts, dc_error *err);

/* Adds the attempt's rejects to its `result`, as far as they fit. */
dc_status dc_dirty_pack(dc_dirty_rows *dirty, json_object *result, dc_error *err);
/* Takes them out again, and into `rejects` unless that is NULL. */
dc_status dc_dirty_unpack(json_object *result, FILE *rejects, dc_error *err);

/* Applies the limit to the whole job. */
dc_status dc_dirty_check_total(dc_error_limit limit, const dc_row_counts *rows, dc_error *err);

#endif
