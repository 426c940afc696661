/* Matches a job's columns to a file's. */
#include "format/columns.h"
#include "format/orc/read/decoder.h"
#include "format/orc/read/reader.h"

static const dc_orc_node missing = {
    .kind = DC_ORC_STRING, .id = DC_ORC_NO_STREAMS, .type = {.kind = DC_STRING}};

/* Text that is asked for as bytes need not be UTF-8. */
static const dc_orc_node *as_declared(const dc_orc_node *node, const dc_type *declared,
                                      dc_arena *arena)
{
    if (!declared || declared->kind != DC_BINARY || !dc_kind_is_text(node->type.kind) ||
        node->kind == DC_ORC_UNION)
        return node;
    dc_orc_node *copy = dc_arena_alloc(arena, 1, sizeof *copy);
    if (!copy) return NULL;
    *copy = *node;
    copy->type = *dc_type_simple(DC_BINARY);
    return copy;
}

static dc_status select_column(dc_orc_file *file, const dc_stored_columns *stored,
                               const dc_read_request *request, size_t position, dc_field *field,
                               const dc_orc_node **node, dc_error *err)
{
    const dc_orc_read_settings *settings = request->settings;
    const dc_column_spec *spec = &request->columns[position];
    size_t index = dc_stored_column_find(stored, spec);
    if (index < file->schema.count) {
        field->name = file->schema.fields[index].name;
        *node = as_declared(file->columns[index], spec->field.type, &file->arena);
    } else {
        /* Hive writes its empty files with no columns. */
        if (file->rows > 0)
            DC_TRY(dc_stored_column_excuse(stored, spec, settings->missing_as_null, err));
        field->name = dc_missing_column_name(spec, &file->arena);
        *node = &missing;
    }
    if (!field->name || !*node) return dc_fail_memory(err);
    field->type = &(*node)->type;
    return DC_OK;
}

dc_status dc_orc_select(dc_orc_file *file, const dc_read_request *request, dc_orc_node *out,
                        dc_error *err)
{
    bool root_is_struct = file->node_count > 0 && file->nodes[0].kind == DC_ORC_STRUCT;
    *out = (dc_orc_node){
        .kind = DC_ORC_STRUCT,
        .id = root_is_struct ? 0 : DC_ORC_NO_STREAMS,
        .encrypted = root_is_struct && file->nodes[0].encrypted,
        .parts = file->schema,
        .children = file->columns,
    };
    if (request->columns) {
        size_t count = request->column_count;
        dc_field *fields = dc_arena_alloc(&file->arena, count, sizeof *fields);
        out->children = dc_arena_alloc(&file->arena, count, sizeof(dc_orc_node *));
        if (!fields || !out->children) return dc_fail_memory(err);
        dc_stored_columns stored;
        DC_TRY(dc_stored_columns_init(&stored, &file->schema, &file->arena, err));
        for (size_t i = 0; i < count; i++)
            DC_TRY(select_column(file, &stored, request, i, &fields[i], &out->children[i], err));
        out->parts = (dc_schema){fields, count};
    }
    out->type = (dc_type){.kind = DC_STRUCT, .children = out->parts};
    return DC_OK;
}
