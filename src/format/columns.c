#include "format/columns.h"

#include <inttypes.h>

#define MISSING_HINT "If older files lack newer columns, set \"onMissingColumn\" to \"null\"."

const char *const dc_on_missing_choices[] = {"fail", "null", NULL};

const dc_note dc_note_not_utf8 = {
    .kind = DC_NOTE_DIRTY,
    .reason = "the stored text is not UTF-8",
    .hint = "Give the column the type \"bytes\" to copy it as it is.",
};

dc_status dc_stored_columns_init(dc_stored_columns *stored, const dc_schema *schema,
                                 dc_arena *arena, dc_error *err)
{
    *stored = (dc_stored_columns){schema};
    for (size_t i = 0; i < schema->count && !stored->has_names; i++)
        stored->has_names = strncmp(schema->fields[i].name, "_col", 4) != 0;
    return dc_name_index_init(&stored->names, schema->fields, schema->count, sizeof(dc_field),
                              arena, err);
}

/* Hive ignores case, so only an exact match comes first. */
size_t dc_stored_column_find(const dc_stored_columns *stored, const dc_column_spec *spec)
{
    size_t count = stored->schema->count;
    if (spec->index >= 0) return DC_MIN((uint64_t)spec->index, count);
    if (!spec->field.name) return count;
    dc_name_matches matches = dc_name_find(&stored->names, spec->field.name);
    if (matches.count == 0) matches = dc_name_find_any_case(&stored->names, spec->field.name);
    return DC_MIN(matches.first, count);
}

dc_status dc_stored_column_excuse(const dc_stored_columns *stored, const dc_column_spec *spec,
                                  bool allowed, dc_error *err)
{
    const dc_schema *schema = stored->schema;
    if (spec->index >= 0) {
        if (allowed) return DC_OK;
        dc_error_set(err, DC_ERR_CONFIG,
                     "there is no column at index %" PRId64 ": the file has %zu", spec->index,
                     schema->count);
        return dc_error_hint(err, "Indexes start at 0. " MISSING_HINT);
    }
    if (allowed && stored->has_names) return DC_OK;

    dc_nearest nearest = {.wanted = spec->field.name ? spec->field.name : ""};
    for (size_t i = 0; i < schema->count; i++) dc_nearest_offer(&nearest, schema->fields[i].name);
    dc_error_set(err, DC_ERR_CONFIG, "there is no column named \"%s\"", nearest.wanted);
    if (!stored->has_names)
        return dc_error_hint(err, "The file does not store its columns' names: use \"index\".");
    if (nearest.best) return dc_error_hint(err, "Did you mean \"%s\"?", nearest.best);
    return dc_error_hint(err, MISSING_HINT);
}

const char *dc_missing_column_name(const dc_column_spec *spec, dc_arena *arena)
{
    return spec->field.name ? dc_arena_copy(arena, dc_slice_of(spec->field.name))
                            : dc_arena_printf(arena, "_col%" PRId64, spec->index);
}

static dc_status check_names(const dc_schema *fields, dc_error *err)
{
    dc_arena arena = {0};
    dc_name_index names;
    dc_code st =
        dc_name_index_init(&names, fields->fields, fields->count, sizeof(dc_field), &arena, err);
    for (size_t i = 0; st == DC_OK && i < fields->count; i++) {
        const char *name = fields->fields[i].name;
        if (name && dc_name_find_any_case(&names, name).first < i)
            st = dc_fail(err, DC_ERR_CONFIG, "two columns are named \"%s\", in one case or another",
                         name);
    }
    dc_arena_release(&arena);
    return st;
}

static dc_status check_type(const dc_type *type, const char *file, const char *format,
                            dc_error *err)
{
    if (!type) return dc_fail(err, DC_ERR_CONFIG, "a column of %s needs a type", file);
    if (type->kind == DC_NUMERIC) {
        dc_error_set(err, DC_ERR_CONFIG, "%s has no type for numbers without bounds", format);
        return dc_error_hint(err, "Write the column as decimal(p,s) or as string.");
    }
    if (type->kind == DC_TIME) {
        dc_error_set(err, DC_ERR_CONFIG, "%s has no type for a time of day", format);
        return dc_error_hint(err, "Write the column as string.");
    }

    const dc_schema *children = &type->children;
    if (type->kind == DC_STRUCT) DC_TRY(check_names(children, err));
    for (size_t i = 0; i < children->count; i++) {
        const dc_field *field = &children->fields[i];
        if (check_type(field->type, file, format, err) == DC_OK) continue;
        if (type->kind != DC_STRUCT) return dc_failure(err->code);
        return field->name ? dc_error_context(err, "column \"%s\"", field->name)
                           : dc_error_context(err, "column %zu", i + 1);
    }
    return DC_OK;
}

dc_status dc_hive_schema_check(const dc_schema *schema, const char *file, const char *format,
                               dc_error *err)
{
    if (schema->count > 0)
        return check_type(&(dc_type){.kind = DC_STRUCT, .children = *schema}, file, format, err);
    dc_error_set(err, DC_ERR_CONFIG, "%s needs a list of columns", file);
    return dc_error_hint(err, "Give the writer a \"column\" list with names and types.");
}

/* Hive keeps names in lower case and reads a field of any other as NULL. It matches _colN by
 * position. */
dc_status dc_hive_field_name(const dc_schema *fields, size_t index, dc_buf *out, dc_error *err)
{
    const char *name = fields->fields[index].name;
    if (!name) return dc_buf_printf(out, err, "_col%zu", index);
    size_t start = out->size;
    DC_TRY(dc_buf_append_text(out, name, err));
    for (char *at = out->data + start; at < out->data + out->size; at++)
        if (*at >= 'A' && *at <= 'Z') *at = (char)(*at - 'A' + 'a');
    return DC_OK;
}
