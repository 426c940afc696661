/* The dx_* transformers. Each one edits or filters on a single column. */
#ifndef DC_TRANSFORM_TRANSFORM_H
#define DC_TRANSFORM_TRANSFORM_H

#include "types/column.h"
#include "types/notes.h"
#include "types/rules.h"

/* One entry of a job's "transformer" list. Threads share it. */
typedef struct dc_transformer dc_transformer;
/* A transformer bound to a type. Used by one thread at a time. */
typedef struct dc_transform dc_transform;

/* The keys of an entry. */
extern const dc_option dc_transformer_options[];

/* Checks the entry and all its parameters. The result lives in `arena`. */
dc_status dc_transformer_read(json_object *entry, const dc_cast_rules *rules, dc_arena *arena,
                              const dc_transformer **out, dc_error *err);

/* What dc_transformer_column gives until a columnName has been looked up. */
#define DC_COLUMN_NOT_LOCATED SIZE_MAX

/* Gives a transformer that knows its column's position. A columnName is looked for among the
 * reader's `names`, and then in the writer's schema. The result lives in `arena`. */
dc_status dc_transformer_locate(const dc_transformer *transformer, dc_strings names,
                                const dc_schema *target, dc_arena *arena,
                                const dc_transformer **out, dc_error *err);
size_t dc_transformer_column(const dc_transformer *transformer);
/* Whether the column's values, as they were read, must stay out of logs and rejects. */
bool dc_transformer_conceals(const dc_transformer *transformer);

dc_status dc_transform_new(const dc_transformer *transformer, const dc_type *in, dc_transform **out,
                           dc_error *err);
/* The type of its output, which lives as long as the transformer and `in`. */
const dc_type *dc_transform_type(const dc_transform *transform);
/* As dc_cast_run. A filter notes the rows that it drops, and gives `in` back. */
dc_status dc_transform_run(dc_transform *transform, const dc_column *in, dc_notes *notes,
                           const dc_column **out, dc_error *err);
void dc_transform_free(dc_transform *transform);

#endif
