/* What a server itself says of a table or query, or a file of its own rows. verify compares that
 * with the rows that it reads, so that a fault of the reader cannot pass for a right copy. */
#ifndef DC_ENGINE_TESTIMONY_H
#define DC_ENGINE_TESTIMONY_H

#include "base/option.h"
#include "types/sum.h"

/* How both the server and its client total a column. */
typedef enum dc_total_kind {
    DC_TOTAL_NONE,
    DC_TOTAL_EXACT, /* of the finite numbers */
    /* Floating point has no exact total. So each value below DC_MILLIONTHS_LIMIT in size is
     * multiplied by a million, as a double, and cut to an integer, and those are added. */
    DC_TOTAL_MILLIONTHS,
} dc_total_kind;

#define DC_MILLIONTHS_LIMIT 9e12

typedef struct dc_testified_column {
    const char *name;
    dc_total_kind kind;
    const char *total; /* or NULL */
} dc_testified_column;

/* Filled in by a reader, for one split. Ready when zeroed. */
typedef struct dc_testimony {
    /* Once the split is open. */
    const char *witness; /* such as "PostgreSQL"; NULL if there is none */
    const char *subject; /* the table, query or file; the same for all of its splits */
    bool is_part;        /* the subject has other splits */
    dc_testified_column *columns;
    size_t width;

    /* After the last row, for at least one split of each subject. They cover the whole subject. */
    bool counted;
    int64_t rows;
    const char *refusal;      /* the server's words, if it gave no count, or no totals */
    dc_strings other_columns; /* of a table: those that the job does not read */

    dc_arena arena;
} dc_testimony;

/* Adds a column's values to `sum`. Text counts if it spells a number, as a verbatim value does. */
dc_status dc_total_add(dc_total_kind kind, const dc_column *column, dc_sum *sum, dc_error *err);

#endif
