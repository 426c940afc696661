/* Values at the edges of a type: those that a cast is most likely to round, cut or refuse. */
#ifndef DC_APP_CHECK_SAMPLES_H
#define DC_APP_CHECK_SAMPLES_H

#include "db/column.h"
#include "types/column.h"

typedef struct dc_sample_request {
    const dc_type *type;
    const dc_db_column *bounds; /* the limits that its server enforces, or NULL */
    bool without_nul;           /* the target takes U+0000 if the source can hold it */
} dc_sample_request;

/* Makes `out` a column of the type, with the plainest values first; some rows may be NULL. Its
 * bytes live in `arena`. Release it whether or not this fails. */
dc_status dc_samples_make(const dc_sample_request *request, dc_arena *arena, dc_column *out,
                          dc_error *err);

#endif
