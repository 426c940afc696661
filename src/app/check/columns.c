#include "app/check/columns.h"

#include <strings.h>

#include "app/check/risks.h"
#include "app/inspect_parts.h"
#include "app/probe.h"
#include "engine/conversion.h"
#include "types/cast.h"

enum {
    MAX_OPENED_FILES = 200
};

static const char *const headings[] = {"column", "source", "target", "values"};

/* The files of one table can differ in their types. */
typedef struct variant {
    dc_schema stored;
    const char *first_file;
} variant;

typedef struct survey {
    const dc_copy *copy;
    dc_buf variants;
    dc_arena arena;
} survey;

static bool same_types(const dc_schema *a, const dc_schema *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (!dc_type_equal(a->fields[i].type, b->fields[i].type)) return false;
    return a->count == b->count;
}

static dc_status note_source(void *user, dc_source *source, dc_error *err)
{
    survey *s = user;
    for (size_t i = 0; i < DC_BUF_COUNT(&s->variants, variant); i++)
        if (same_types(&DC_BUF_ITEMS(&s->variants, variant)[i].stored, &source->schema))
            return DC_OK;
    variant found = {.first_file = dc_arena_copy(&s->arena, dc_slice_of(source->name))};
    if (!found.first_file) return dc_fail_memory(err);
    DC_TRY(dc_schema_copy(&source->schema, &s->arena, &found.stored, err));
    return dc_buf_append(&s->variants, &found, sizeof found, err);
}

/* Opening a table would run its query, and the server has described it already. */
static dc_status note_table(survey *s, const dc_db_columns *columns, dc_error *err)
{
    dc_field *fields = dc_arena_alloc(&s->arena, columns->count, sizeof *fields);
    if (!fields) return dc_fail_memory(err);
    for (size_t i = 0; i < columns->count; i++)
        fields[i] = (dc_field){columns->items[i].name, dc_db_column_type(&columns->items[i])};
    return dc_buf_append(&s->variants, &(variant){.stored = {fields, columns->count}},
                         sizeof(variant), err);
}

static dc_status follow_transformers(const dc_job *job, size_t column, const dc_type **type,
                                     dc_risks *risks, dc_error *err)
{
    for (size_t i = 0; i < job->transformer_count; i++) {
        if (dc_transformer_column(job->transformers[i]) != column) continue;
        dc_transform *transform = NULL;
        DC_TRY(dc_transform_new(job->transformers[i], *type, &transform, err));
        *type = dc_transform_type(transform);
        dc_transform_free(transform);
        DC_TRY(dc_risks_add(risks, err, "goes through transformer %zu", i + 1));
    }
    return DC_OK;
}

/* One column on its way. */
typedef struct passage {
    const char *name;
    const dc_type *stored, *read, *written;
    const dc_db_column *origin, *destination; /* at an end that is a database */
    dc_risks risks;
} passage;

/* A database's numeric has bounds that its type lacks. `room` holds the answer if need be. */
static const dc_type *with_bounds(const dc_type *type, const dc_db_column *origin, dc_type *room)
{
    if (!origin || type->kind != DC_NUMERIC || origin->precision <= 0) return type;
    int scale = DC_MAX(origin->scale, 0);
    int precision = DC_MAX(origin->precision - origin->scale, 0) + scale;
    if (precision > UINT8_MAX) return type;
    *room = (dc_type){DC_DECIMAL, (uint8_t)precision, (uint8_t)scale};
    return room;
}

static dc_status find_risks(const dc_copy *copy, size_t column, passage *p, dc_error *err)
{
    dc_field declared = dc_copy_declared_field(copy, column);
    dc_field target = dc_copy_target_field(copy, column);
    const dc_type *type = p->read = dc_cast_declared_type(p->stored, declared.type);
    DC_TRY(dc_risks_of_cast(p->stored, type, declared.rules, &p->risks, err));
    DC_TRY(follow_transformers(copy->job, column, &type, &p->risks, err));
    dc_type bounded;
    const dc_db_column *origin = dc_copy_transforms(copy, column) ? NULL : p->origin;
    /* A writer with no types prints its values. */
    DC_TRY(dc_risks_of_cast(with_bounds(type, origin, &bounded),
                            target.type ? target.type : dc_type_simple(DC_STRING), target.rules,
                            &p->risks, err));
    p->written = target.type;
    if (!p->destination) return DC_OK;
    if (p->origin && p->origin->verbatim) type = p->origin->type;
    return dc_risks_of_storing(type, p->origin, p->destination, target.rules, &p->risks, err);
}

static const char *name_of(const dc_type *type, const dc_db_column *column, dc_arena *arena)
{
    if (!type) return "text";
    if (!column) return type->any_date ? "date" : dc_type_name(type, arena);
    type = column->type;
    if (type->kind == DC_NUMERIC && column->precision > 0)
        return dc_arena_printf(arena, "numeric(%d,%d)", column->precision, column->scale);
    return dc_type_name(type, arena);
}

static dc_status add_row(dc_grid *grid, const char *const *cells, dc_error *err)
{
    for (size_t i = 0; i < grid->width; i++)
        DC_TRY(cells[i] ? dc_grid_add(grid, dc_slice_of(cells[i]), err) : dc_fail_memory(err));
    return DC_OK;
}

static dc_status add_passage(const passage *p, dc_grid *grid, dc_arena *arena, dc_error *err)
{
    const char *source = name_of(p->stored, p->origin, arena);
    const char *read = name_of(p->read, NULL, arena);
    if (source && read && p->read != p->stored)
        source = dc_arena_printf(arena, "%s as %s", source, read);

    const char **phrases = DC_BUF_ITEMS(&p->risks.phrases, const char *);
    size_t count = DC_BUF_COUNT(&p->risks.phrases, const char *);
    const char *target = name_of(p->written, p->destination, arena);
    DC_TRY(add_row(grid, (const char *[]){p->name, source, target, count ? phrases[0] : "exact"},
                   err));
    for (size_t i = 1; i < count; i++)
        DC_TRY(add_row(grid, (const char *[]){"", "", "", phrases[i]}, err));
    return DC_OK;
}

static dc_status fill_grid(survey *s, const dc_schema *stored, dc_grid *grid, dc_error *err)
{
    const dc_db_reader *reader = dc_probe_db_reader(s->copy);
    const dc_db_writer *writer = dc_probe_db_writer(s->copy);
    DC_TRY(add_row(grid, headings, err));
    for (size_t i = 0; i < stored->count; i++) {
        passage p = {
            .name = dc_copy_column_name(s->copy, stored, i, &s->arena),
            .stored = stored->fields[i].type,
            .origin = reader ? &reader->columns.items[i] : NULL,
            .destination = writer ? &writer->columns.items[i] : NULL,
        };
        /* Columns match by position, so a slip in either list shows as two names. */
        const char *given = stored->fields[i].name;
        if (p.name && given && strcasecmp(given, p.name) != 0)
            p.name = dc_arena_printf(&s->arena, "%s -> %s", given, p.name);
        dc_code st = find_risks(s->copy, i, &p, err);
        if (st == DC_OK) st = add_passage(&p, grid, &s->arena, err);
        dc_risks_release(&p.risks);
        DC_TRY(st);
    }
    return DC_OK;
}

static dc_status print_variant(survey *s, const variant *v, dc_buf *out, dc_error *err)
{
    dc_conversion *conversion = NULL;
    if (dc_conversion_new(s->copy, &v->stored, &conversion, err) != DC_OK)
        return v->first_file ? dc_error_context(err, "\"%s\"", v->first_file)
                             : dc_failure(err->code);
    dc_conversion_free(conversion);

    if (DC_BUF_COUNT(&s->variants, variant) > 1) {
        DC_TRY(dc_buf_append_text(out, "In files like ", err));
        DC_TRY(dc_append_visible(out, dc_slice_of(v->first_file), err));
        DC_TRY(dc_buf_append_text(out, "\n", err));
    }
    dc_grid grid = {.width = DC_COUNT(headings)};
    dc_code st = fill_grid(s, &v->stored, &grid, err);
    if (st == DC_OK) st = dc_grid_print(&grid, out, err);
    dc_grid_release(&grid);
    return st;
}

static dc_status survey_and_print(survey *s, dc_buf *out, dc_error *err)
{
    const dc_db_reader *reader = dc_probe_db_reader(s->copy);
    dc_probe probe = {note_source, s, MAX_OPENED_FILES};
    DC_TRY(reader ? note_table(s, &reader->columns, err) : dc_probe_sources(s->copy, &probe, err));

    size_t count = DC_BUF_COUNT(&s->variants, variant);
    for (size_t i = 0; i < count; i++)
        DC_TRY(print_variant(s, &DC_BUF_ITEMS(&s->variants, variant)[i], out, err));
    if (count == 0) return dc_buf_append_text(out, "The source is empty.\n", err);
    if (reader && reader->source_count > 1)
        return dc_buf_printf(out, err, "These are the types of the first of %zu sources.\n",
                             reader->source_count);
    if (probe.files <= MAX_OPENED_FILES) return DC_OK;
    return dc_buf_printf(out, err, "Only %d of the %zu files were opened.\n", MAX_OPENED_FILES,
                         probe.files);
}

dc_status dc_check_columns(const dc_copy *copy, dc_buf *out, dc_error *err)
{
    survey s = {.copy = copy};
    dc_code st = survey_and_print(&s, out, err);
    dc_buf_release(&s.variants);
    dc_arena_release(&s.arena);
    return st;
}
