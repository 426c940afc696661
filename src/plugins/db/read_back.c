/* The reader with which a writer's tables are verified. */
#include "plugins/db/writer.h"

static dc_status copy_option(const dc_db_writer *writer, const char *name, json_object *to,
                             dc_error *err)
{
    json_object *value = dc_json_member(writer->setup.parameters, name);
    return value ? dc_json_set_take(to, name, json_object_get(value), err) : DC_OK;
}

static dc_status adopt_types(dc_db_writer *writer, json_object *receipt, dc_error *err)
{
    json_object *columns = dc_json_member(receipt, "columns");
    for (size_t i = 0; i < DC_MIN(writer->columns.count, dc_json_count(columns)); i++) {
        dc_db_column *column = &writer->columns.items[i];
        const char *written = dc_json_text(dc_json_item(columns, i), "type");
        if (!written || !column->verbatim_type) continue;
        const char *verbatim = dc_type_name(column->verbatim_type, writer->setup.arena);
        if (!verbatim) return dc_fail_memory(err);
        column->verbatim = strcmp(written, verbatim) == 0;
    }
    dc_db_writer_fill_fields(writer);
    return DC_OK;
}

dc_status dc_db_writer_read_back(void *self, const dc_read_back *which, json_object *reader,
                                 dc_error *err)
{
    dc_db_writer *writer = self;
    if (which->path)
        return dc_fail(err, DC_ERR_CONFIG, "%s writes to tables, not to a path",
                       writer->setup.name);
    if (which->receipt) DC_TRY(adopt_types(writer, which->receipt, err));

    json_object *parameters;
    DC_TRY(dc_json_set_text(reader, "name", "rdbmsreader", err));
    DC_TRY(dc_json_ensure(reader, "parameter", json_type_object, &parameters, err));
    for (const dc_option *option = dc_db_endpoint_options; option->name; option++)
        DC_TRY(copy_option(writer, option->name, parameters, err));
    DC_TRY(copy_option(writer, "column", parameters, err));
    DC_TRY(copy_option(writer, "excludeColumn", parameters, err));
    return which->where ? dc_json_set_text(parameters, "where", which->where, err) : DC_OK;
}
