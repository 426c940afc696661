#include "engine/conversion.h"

#include <stdlib.h>

#include "types/cast.h"

/* Either a cast or a transform. */
typedef struct step {
    size_t column;
    dc_cast *cast;
    dc_transform *transform;
    size_t first_note, end_note; /* of the last run */
} step;

struct dc_conversion {
    dc_arena arena;
    dc_schema schema;
    step *steps;
    size_t step_count;
};

static step *add_step(dc_conversion *conversion, size_t column)
{
    step *added = &conversion->steps[conversion->step_count++];
    added->column = column;
    return added;
}

/* A field's type is NULL until a step has touched its column. */
static dc_status add_transform(dc_conversion *conversion, const dc_copy *copy,
                               const dc_type *stored, const dc_transformer *transformer,
                               dc_field *field, dc_error *err)
{
    size_t column = dc_transformer_column(transformer);
    if (!field->type) {
        dc_field declared = dc_copy_declared_field(copy, column);
        field->type = dc_cast_declared_type(stored, declared.type);
        DC_TRY(dc_cast_new(stored, field->type, declared.rules, &add_step(conversion, column)->cast,
                           err));
    }
    step *added = add_step(conversion, column);
    DC_TRY(dc_transform_new(transformer, field->type, &added->transform, err));
    field->type = dc_transform_type(added->transform);
    return DC_OK;
}

static dc_status add_last_cast(dc_conversion *conversion, const dc_copy *copy,
                               const dc_type *stored, size_t column, dc_field *field, dc_error *err)
{
    dc_field declared = dc_copy_declared_field(copy, column);
    dc_field target = dc_copy_target_field(copy, column);
    const dc_type *transformed = field->type;
    const dc_type *read = dc_cast_declared_type(stored, declared.type);
    field->type = target.type ? target.type : transformed ? transformed : read;

    dc_cast **cast = &add_step(conversion, column)->cast;
    if (transformed) return dc_cast_new(transformed, field->type, target.rules, cast, err);
    if (!target.type) return dc_cast_new(stored, read, declared.rules, cast, err);
    return dc_cast_new_via(stored, read, declared.rules, target.type, target.rules, cast, err);
}

static dc_status bind(dc_conversion *conversion, const dc_copy *copy, const dc_schema *stored,
                      dc_error *err)
{
    const dc_job *job = copy->job;
    DC_TRY(dc_copy_check_width(copy, stored->count, err));
    dc_field *fields = dc_arena_alloc(&conversion->arena, stored->count, sizeof *fields);
    conversion->steps = dc_arena_alloc(&conversion->arena,
                                       stored->count + 2 * job->transformer_count, sizeof(step));
    if (!fields || !conversion->steps) return dc_fail_memory(err);
    conversion->schema = (dc_schema){fields, stored->count};
    for (size_t i = 0; i < stored->count; i++) {
        fields[i].name = dc_copy_column_name(copy, stored, i, &conversion->arena);
        if (!fields[i].name) return dc_fail_memory(err);
    }

    for (size_t t = 0; t < job->transformer_count; t++) {
        size_t i = dc_transformer_column(job->transformers[t]);
        if (add_transform(conversion, copy, stored->fields[i].type, job->transformers[t],
                          &fields[i], err) != DC_OK)
            return dc_error_context(err, "transformer %zu, column \"%s\"", t + 1, fields[i].name);
    }
    for (size_t i = 0; i < stored->count; i++)
        if (add_last_cast(conversion, copy, stored->fields[i].type, i, &fields[i], err) != DC_OK)
            return dc_error_context(err, "column \"%s\"", fields[i].name);
    return DC_OK;
}

dc_status dc_conversion_new(const dc_copy *copy, const dc_schema *stored, dc_conversion **out,
                            dc_error *err)
{
    dc_conversion *conversion = calloc(1, sizeof *conversion);
    if (!conversion) return dc_fail_memory(err);
    dc_code st = bind(conversion, copy, stored, err);
    if (st == DC_OK)
        *out = conversion;
    else
        dc_conversion_free(conversion);
    return st;
}

void dc_conversion_free(dc_conversion *conversion)
{
    if (!conversion) return;
    for (size_t i = conversion->step_count; i-- > 0;) {
        dc_cast_free(conversion->steps[i].cast);
        dc_transform_free(conversion->steps[i].transform);
    }
    dc_arena_release(&conversion->arena);
    free(conversion);
}

const dc_schema *dc_conversion_schema(const dc_conversion *conversion)
{
    return &conversion->schema;
}

dc_status dc_conversion_run(dc_conversion *conversion, const dc_batch *in, const dc_column **out,
                            dc_notes *notes, dc_error *err)
{
    for (size_t i = 0; i < in->width; i++) out[i] = in->columns[i];
    for (size_t i = 0; i < conversion->step_count; i++) {
        step *s = &conversion->steps[i];
        s->first_note = dc_notes_count(notes);
        const dc_column **column = &out[s->column];
        DC_TRY(s->cast ? dc_cast_run(s->cast, *column, s->column, notes, column, err)
                       : dc_transform_run(s->transform, *column, notes, column, err));
        s->end_note = dc_notes_count(notes);
    }
    return DC_OK;
}

bool dc_conversion_transformer_noted(const dc_conversion *conversion, size_t note)
{
    for (const step *s = conversion->steps; s < conversion->steps + conversion->step_count; s++)
        if (s->transform && note >= s->first_note && note < s->end_note) return true;
    return false;
}
