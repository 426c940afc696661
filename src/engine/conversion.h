/* The casts and transformers that take one split's columns to the writer's types. */
#ifndef DC_ENGINE_CONVERSION_H
#define DC_ENGINE_CONVERSION_H

#include "engine/copy.h"

typedef struct dc_conversion dc_conversion;

/* Borrows `stored`, the source's schema. Casts are bound per split, since the files of one table
 * can differ in their types. */
dc_status dc_conversion_new(const dc_copy *copy, const dc_schema *stored, dc_conversion **out,
                            dc_error *err);
void dc_conversion_free(dc_conversion *conversion);

/* The names and types that come out. */
const dc_schema *dc_conversion_schema(const dc_conversion *conversion);

/* Fills `out` with as many columns and rows as `in` has. Notes are added in the order of the
 * steps, and the last casts come after every filter. */
dc_status dc_conversion_run(dc_conversion *conversion, const dc_batch *in, const dc_column **out,
                            dc_notes *notes, dc_error *err);
/* Whether a transformer added that note in the last run. */
bool dc_conversion_transformer_noted(const dc_conversion *conversion, size_t note);

#endif
