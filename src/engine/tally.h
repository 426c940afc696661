/* Exact counts and totals. A task's tally travels as JSON, and the job's is the sum of them. */
#ifndef DC_ENGINE_TALLY_H
#define DC_ENGINE_TALLY_H

#include "types/batch.h"
#include "types/sum.h"

/* read = written + dirty + filtered, once a task has succeeded. */
typedef struct dc_row_counts {
    int64_t read;
    int64_t written;
    int64_t dirty;
    int64_t filtered;
} dc_row_counts;

/* The source's total is the written one plus these. */
typedef enum dc_balance_part {
    DC_BALANCE_DIRTY,
    DC_BALANCE_FILTERED,
    DC_BALANCE_ROUNDING,
    DC_BALANCE_CHANGED,
    DC_BALANCE_PARTS,
} dc_balance_part;

/* Of written rows, but for the balance. */
typedef struct dc_column_tally {
    const char *name;
    const char *type;
    int64_t nulls;
    int64_t rounded;
    int64_t changed;
    dc_sum *sum;                       /* for exact numbers with a fraction, else NULL */
    dc_sum *balance[DC_BALANCE_PARTS]; /* with a sum */
} dc_column_tally;

/* Ready when zeroed. */
typedef struct dc_tally {
    dc_row_counts rows;
    int64_t bytes;
    bool transformed;
    int64_t transformer_errors; /* among the dirty rows */
    bool sums_integers;
    bool hashed;
    dc_uint128 row_hash; /* the sum of the written rows' hashes */
    dc_buf columns;      /* of dc_column_tally */
    dc_arena arena;
} dc_tally;

void dc_tally_release(dc_tally *tally);

static inline dc_column_tally *dc_tally_column(const dc_tally *tally, size_t index)
{
    return &DC_BUF_ITEMS(&tally->columns, dc_column_tally)[index];
}

bool dc_tally_sums(const dc_tally *tally, const dc_type *type);

/* Adds the columns that the tally lacks. Each field needs a name and a type. */
dc_status dc_tally_describe(dc_tally *tally, const dc_schema *schema, dc_error *err);
/* Counts the rows of `batch` as written. */
dc_status dc_tally_add_written(dc_tally *tally, const dc_batch *batch, dc_error *err);
/* Takes back rows that were counted as written, and moves their amounts to the dirty ones. */
dc_status dc_tally_take_back(dc_tally *tally, const dc_batch *batch, dc_error *err);

/* Sets "rows", "bytes", "columns" and "rowHash" in `object`, as the receipt has them. */
dc_status dc_tally_save(const dc_tally *tally, json_object *object, dc_error *err);
/* Adds a saved tally. */
dc_status dc_tally_merge(dc_tally *tally, json_object *saved, dc_error *err);

#endif
