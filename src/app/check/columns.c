#include "app/check/columns.h"

#include <inttypes.h>
#include <strings.h>

#include "app/check/charsets.h"
#include "app/check/trial.h"
#include "app/inspect_parts.h"
#include "app/probe.h"
#include "types/cast.h"
#include "types/zone.h"

enum {
    MAX_OPENED_FILES = 200,
    MAX_CHARACTER_BYTES = 4,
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
    dc_charsets charsets;
    dc_error refusal; /* of the first column that no cast serves, unless its code is DC_OK */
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

/* One column on its way. */
typedef struct passage {
    const dc_type *stored, *read;
    dc_field declared, target;
    const dc_db_column *origin, *destination; /* at an end that is a database */
    bool transformed;
    bool loose;       /* the source may hold a value of any type */
    bool same_system; /* at both ends */
    bool same_type;   /* there, as it is declared */
} passage;

static passage passage_of(const dc_copy *copy, const dc_schema *stored, size_t column)
{
    const dc_db_reader *reader = dc_probe_db_reader(copy);
    const dc_db_writer *writer = dc_probe_db_writer(copy);
    passage p = {
        .stored = stored->fields[column].type,
        .declared = dc_copy_declared_field(copy, column),
        .target = dc_copy_target_field(copy, column),
        .origin = reader ? &reader->columns.items[column] : NULL,
        .destination = writer ? &writer->columns.items[column] : NULL,
        .transformed = dc_copy_transforms(copy, column),
        .loose = reader && reader->dialect && reader->dialect->loose_types,
    };
    p.read = dc_cast_declared_type(p.stored, p.declared.type);
    if (!p.origin || !p.destination || !reader->dialect || !writer->dialect) return p;
    p.same_system = strcmp(reader->dialect->name, writer->dialect->name) == 0;
    p.same_type = p.same_system && !p.transformed && p.origin->declared &&
                  p.destination->declared &&
                  strcmp(p.origin->declared, p.destination->declared) == 0;
    return p;
}

static dc_trial_column plan_trial(const passage *p)
{
    const dc_type *written = p->target.type;
    bool is_own_text = p->origin && p->origin->verbatim && dc_kind_is_text(p->stored->kind);
    /* One name of a text type may still stand for two character sets. */
    bool is_plain_text = dc_kind_is_text(p->stored->kind) && p->stored->meaning == DC_MEANS_KIND;
    dc_trial_column column = {
        .samples = {p->stored, p->loose ? NULL : p->origin,
                    .without_nul = p->same_system && !p->loose},
        .untried = is_own_text || (p->same_type && !p->loose && !is_plain_text),
        .scale = written && written->kind == DC_DECIMAL ? written->scale : -1,
    };
    if (p->destination && p->destination->precision > 0) column.scale = p->destination->scale;
    return column;
}

/* A local time that a change of the clocks skips or repeats is no sample, so this names the zone.
 */
static dc_status add_zone(const passage *p, dc_risks *risks, dc_error *err)
{
    const dc_type *from = p->read, *to = p->target.type;
    if (p->target.rules->shifts_to_utc)
        return dc_risks_add(risks, err, "is moved by shiftTimestamps");
    if (!to || !dc_kind_is_temporal(from->kind) || !dc_kind_is_temporal(to->kind) ||
        (from->kind == DC_INSTANT) == (to->kind == DC_INSTANT))
        return DC_OK;
    const dc_zone *zones[] = {p->target.rules->zone, from->zone, to->zone,
                              p->target.rules->fallback_zone};
    for (size_t i = 0; i < DC_COUNT(zones); i++)
        if (zones[i])
            return dc_risks_add(risks, err, "uses the clock of %s", dc_zone_name(zones[i]));
    return DC_OK;
}

/* What happens inside a reader, a transformer or a server, where no sample reaches. */
static dc_status add_untried_risks(const dc_job *job, size_t column, const passage *p,
                                   dc_risks *risks, dc_error *err)
{
    bool is_converted = p->origin && !p->origin->verbatim;
    if (is_converted && p->origin->beyond_type)
        DC_TRY(dc_risks_add(risks, err, "cannot carry %s", p->origin->beyond_type));
    if (is_converted && p->loose)
        DC_TRY(dc_risks_add(risks, err, "a stored value of another type: a dirty row"));
    for (size_t i = 0; i < job->transformer_count; i++)
        if (dc_transformer_column(job->transformers[i]) == column)
            DC_TRY(dc_risks_add(risks, err, "goes through transformer %zu", i + 1));
    if (p->destination && p->destination->parses_text && !p->same_type)
        DC_TRY(dc_risks_add(risks, err, "the server may refuse a value, or keep less of it"));
    return add_zone(p, risks, err);
}

/* Whether the source's values may be any text, and not just digits, dates or the like. */
static bool holds_any_text(const passage *p)
{
    const dc_type *type = p->read;
    bool is_free = type->meaning == DC_MEANS_KIND || type->meaning == DC_MEANS_JSON ||
                   type->meaning == DC_MEANS_ARRAY || type->meaning == DC_MEANS_SET;
    bool is_own_text = p->origin && p->origin->verbatim;
    return dc_kind_is_nested(type->kind) ||
           (dc_kind_is_text(type->kind) && is_free && !is_own_text);
}

static dc_status add_text_risks(const passage *p, const char *narrower_charset, dc_risks *risks,
                                dc_error *err)
{
    if (!p->destination || !holds_any_text(p)) return DC_OK;
    if (narrower_charset)
        DC_TRY(
            dc_risks_add(risks, err, "a character that %s lacks: a dirty row", narrower_charset));
    uint32_t room = p->destination->max_bytes;
    uint64_t longest = p->origin && p->origin->max_bytes
                           ? p->origin->max_bytes
                           : (uint64_t)p->read->length * MAX_CHARACTER_BYTES;
    if (room == 0 || (longest > 0 && longest <= room)) return DC_OK;
    return dc_risks_add(risks, err, "longer than the column's %" PRIu32 " bytes: a dirty row",
                        room);
}

static const char *name_of(const dc_type *type, const dc_db_column *column, dc_arena *arena)
{
    if (column && column->declared && *column->declared) return column->declared;
    if (column && column->precision > 0)
        return dc_arena_printf(arena, "%s(%d,%d)", column->type_name, column->precision,
                               column->scale);
    if (column && column->type->length > 0)
        return dc_arena_printf(arena, "%s(%u)", column->type_name, column->type->length);
    if (column) return *column->type_name ? column->type_name : "any";
    if (!type) return "text";
    return type->any_date ? "date" : dc_type_name(type, arena);
}

static dc_status add_row(dc_grid *grid, const char *const *cells, dc_error *err)
{
    for (size_t i = 0; i < grid->width; i++)
        DC_TRY(cells[i] ? dc_grid_add(grid, dc_slice_of(cells[i]), err) : dc_fail_memory(err));
    return DC_OK;
}

/* Breaks a phrase that is too long for a cell between its words. Clears the other `cells`. */
static dc_status add_phrase(dc_grid *grid, const char **cells, const char *phrase, dc_arena *arena,
                            dc_error *err)
{
    while (*phrase) {
        size_t size = strlen(phrase);
        const char *space =
            size > DC_GRID_CELL_COLUMNS ? memrchr(phrase, ' ', DC_GRID_CELL_COLUMNS) : NULL;
        const char *example = space ? strstr(phrase, " to \"") : NULL;
        if (example && example < space) space = example;
        if (space) size = (size_t)(space - phrase);
        cells[3] = dc_arena_copy(arena, (dc_slice){phrase, size});
        DC_TRY(add_row(grid, cells, err));
        cells[0] = cells[1] = cells[2] = "";
        phrase += size + (space != NULL);
    }
    return DC_OK;
}

static dc_status add_column(survey *s, const dc_schema *stored, size_t column, dc_risks *risks,
                            dc_grid *grid, dc_error *err)
{
    dc_arena *arena = &s->arena;
    passage p = passage_of(s->copy, stored, column);
    DC_TRY(add_untried_risks(s->copy->job, column, &p, risks, err));
    DC_TRY(add_text_risks(&p, dc_charsets_narrower(&s->charsets, column), risks, err));

    /* Listed columns match by position, so a slip in either list shows as two names. */
    const char *name = dc_copy_column_name(s->copy, stored, column, arena);
    const char *given = stored->fields[column].name;
    if (name && given && strcasecmp(given, name) != 0)
        name = dc_arena_printf(arena, "%s -> %s", given, name);
    const char *source = name_of(p.stored, p.origin, arena);
    const char *read = name_of(p.read, NULL, arena);
    if (source && read && p.read != p.stored)
        source = dc_arena_printf(arena, "%s as %s", source, read);

    const char *cells[] = {name, source, name_of(p.target.type, p.destination, arena), NULL};
    size_t count = DC_BUF_COUNT(&risks->phrases, const char *);
    for (size_t i = 0; i < count; i++)
        DC_TRY(add_phrase(grid, cells, DC_BUF_ITEMS(&risks->phrases, const char *)[i], arena, err));
    return count == 0 ? add_phrase(grid, cells, "exact", arena, err) : DC_OK;
}

/* A run stops at the first column that it cannot convert, but a user wants to know them all. So the
 * trial gets such a column in the target's own type. */
static dc_status set_aside_if_refused(survey *s, const passage *p, dc_trial_column *column,
                                      dc_field *declared, dc_error *err)
{
    if (!p->target.type || p->transformed) return DC_OK;
    dc_cast *cast = NULL;
    dc_error why;
    dc_code st = dc_cast_new_via(p->stored, p->read, p->declared.rules, p->target.type,
                                 p->target.rules, &cast, &why);
    dc_cast_free(cast);
    if (st == DC_OK) return DC_OK;
    if (s->refusal.code == DC_OK) {
        s->refusal = why;
        dc_error_add_context(&s->refusal, "column \"%s\"", p->target.name);
    }
    *column = (dc_trial_column){{p->target.type}, .untried = true};
    declared->type = NULL;
    return dc_risks_add(&column->risks, err, "refused: %s", why.message);
}

static dc_status try_columns(survey *s, const dc_schema *stored, dc_trial_column *columns,
                             dc_error *err)
{
    size_t width = stored->count;
    dc_field *given = dc_arena_alloc(&s->arena, 2 * width, sizeof *given);
    if (!given) return dc_fail_memory(err);
    dc_field *declared = given + width;
    for (size_t i = 0; i < width; i++) {
        passage p = passage_of(s->copy, stored, i);
        columns[i] = plan_trial(&p);
        declared[i] = p.declared;
        DC_TRY(set_aside_if_refused(s, &p, &columns[i], &declared[i], err));
        given[i] = (dc_field){stored->fields[i].name, columns[i].samples.type};
    }
    dc_copy tried = *s->copy;
    tried.origin.schema = (dc_schema){declared, width};
    return dc_trial_run(&tried, &(dc_schema){given, width}, columns, err);
}

static dc_status fill_grid(survey *s, const dc_schema *stored, dc_grid *grid, dc_error *err)
{
    DC_TRY(dc_copy_check_width(s->copy, stored->count, err));
    dc_trial_column *columns = dc_arena_alloc(&s->arena, stored->count, sizeof *columns);
    if (!columns) return dc_fail_memory(err);
    dc_code st = try_columns(s, stored, columns, err);
    if (st == DC_OK) st = add_row(grid, headings, err);
    for (size_t i = 0; i < stored->count; i++) {
        if (st == DC_OK) st = add_column(s, stored, i, &columns[i].risks, grid, err);
        dc_risks_release(&columns[i].risks);
    }
    return st;
}

static dc_status print_variant(survey *s, const variant *v, dc_buf *out, dc_error *err)
{
    dc_grid grid = {.width = DC_COUNT(headings)};
    dc_code st = fill_grid(s, &v->stored, &grid, err);
    if (st != DC_OK && v->first_file) dc_error_add_context(err, "\"%s\"", v->first_file);
    if (st == DC_OK && DC_BUF_COUNT(&s->variants, variant) > 1) {
        st = dc_buf_append_text(out, "In files like ", err);
        if (st == DC_OK) st = dc_append_visible(out, dc_slice_of(v->first_file), err);
        if (st == DC_OK) st = dc_buf_append_text(out, "\n", err);
    }
    if (st == DC_OK) st = dc_grid_print(&grid, out, err);
    dc_grid_release(&grid);
    return st;
}

static dc_status survey_and_print(survey *s, dc_buf *out, dc_error *err)
{
    const dc_db_reader *reader = dc_probe_db_reader(s->copy);
    dc_probe probe = {note_source, s, MAX_OPENED_FILES};
    DC_TRY(dc_charsets_ask(s->copy, &s->arena, &s->charsets, err));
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
    if (st == DC_OK && s.refusal.code != DC_OK) {
        *err = s.refusal;
        st = err->code;
    }
    dc_buf_release(&s.variants);
    dc_arena_release(&s.arena);
    return st;
}
