/* Matches a job's columns to a file's. */
#include <inttypes.h>

#include "format/columns.h"
#include "format/parquet/read/reader.h"

static bool is_ignored(const dc_parquet_read_settings *settings, int64_t index)
{
    for (size_t i = 0; i < settings->ignored_count; i++)
        if (settings->ignored[i] == index) return true;
    return false;
}

/* Applies DataX's two ways to find a column by name. */
static dc_status resolve(const dc_parquet_read_settings *settings, dc_column_spec *spec,
                         dc_error *err)
{
    if (settings->prefer_names && spec->field.name) spec->index = -1;
    if (spec->index < 0 || settings->names.count == 0) return DC_OK;
    if ((uint64_t)spec->index >= settings->names.count)
        return dc_fail(err, DC_ERR_CONFIG,
                       "there is no column at index %" PRId64 ": \"parquetSchema\" has %zu",
                       spec->index, settings->names.count);
    spec->field.name = settings->names.items[spec->index];
    spec->index = -1;
    return DC_OK;
}

/* Text that is asked for as bytes need not be UTF-8. Impala stores text as plain bytes. */
static const dc_parquet_node *as_declared(const dc_parquet_node *node, const dc_type *declared,
                                          dc_arena *arena)
{
    if (!declared || node->physical != DC_PARQUET_BYTES) return node;
    bool to_bytes = declared->kind == DC_BINARY && node->type.kind == DC_STRING;
    bool to_text = declared->kind != DC_BINARY && node->type.kind == DC_BINARY;
    if (!to_bytes && !to_text) return node;
    dc_parquet_node *copy = dc_arena_alloc(arena, 1, sizeof *copy);
    if (!copy) return NULL;
    *copy = *node;
    copy->type.kind = to_bytes ? DC_BINARY : DC_STRING;
    return copy;
}

static dc_status select_column(dc_parquet_file *file, const dc_stored_columns *stored,
                               const dc_parquet_read_settings *settings, dc_column_spec spec,
                               dc_field *field, const dc_parquet_node **node, dc_error *err)
{
    const dc_schema *schema = stored->schema;
    size_t index = schema->count;
    if (!is_ignored(settings, spec.index)) {
        DC_TRY(resolve(settings, &spec, err));
        index = dc_stored_column_find(stored, &spec);
        if (index == schema->count && file->rows > 0)
            DC_TRY(dc_stored_column_excuse(stored, &spec, settings->missing_as_null, err));
    }
    if (index == schema->count) {
        *field = (dc_field){dc_missing_column_name(&spec, &file->arena), dc_type_simple(DC_STRING)};
        return field->name ? DC_OK : dc_fail_memory(err);
    }
    *node = as_declared(file->root.children[index], spec.field.type, &file->arena);
    if (!*node) return dc_fail_memory(err);
    *field = (dc_field){schema->fields[index].name, &(*node)->type};
    return DC_OK;
}

dc_status dc_parquet_select(dc_parquet_file *file, const dc_read_request *request,
                            dc_schema *schema, const dc_parquet_node ***nodes, dc_error *err)
{
    const dc_parquet_read_settings *settings = request->settings;
    size_t count = request->columns            ? request->column_count
                   : settings->names.count > 0 ? settings->names.count
                                               : file->root.type.children.count;
    dc_field *fields = dc_arena_alloc(&file->arena, count, sizeof *fields);
    *nodes = dc_arena_alloc(&file->arena, count, sizeof(dc_parquet_node *));
    if (!fields || !*nodes) return dc_fail_memory(err);
    dc_stored_columns stored;
    DC_TRY(dc_stored_columns_init(&stored, &file->root.type.children, &file->arena, err));
    for (size_t i = 0; i < count; i++) {
        dc_column_spec spec = {.index = (int64_t)i};
        if (request->columns) spec = request->columns[i];
        DC_TRY(select_column(file, &stored, settings, spec, &fields[i], &(*nodes)[i], err));
    }
    *schema = (dc_schema){fields, count};
    return DC_OK;
}
