/* The reader with which a writer's tables are verified. */
#include "plugins/db/writer.h"
#include "types/names.h"

static dc_status copy_option(const dc_db_writer *writer, const char *name, json_object *to,
                             dc_error *err)
{
    json_object *value = dc_json_member(writer->setup.parameters, name);
    return value ? dc_json_set_take(to, name, json_object_get(value), err) : DC_OK;
}

static bool takes_all_columns(const dc_db_writer *writer)
{
    const char *first = writer->options.columns.items[0];
    return first[strspn(first, " ")] == '*';
}

/* With "*", the run has put the table's columns in the order of its source's. */
static dc_status adopt_order(dc_db_writer *writer, json_object *recorded, dc_error *err)
{
    dc_arena *arena = writer->setup.arena;
    size_t count = writer->columns.count;
    if (!takes_all_columns(writer) || dc_json_count(recorded) != count) return DC_OK;
    const char **names = (const char **)dc_arena_alloc(arena, 2 * count, sizeof *names);
    dc_db_column *ordered = dc_arena_alloc(arena, count, sizeof *ordered);
    if (!names || !ordered) return dc_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        names[i] = dc_json_text(dc_json_item(recorded, i), "name");
        names[count + i] = writer->columns.items[i].name;
        if (!names[i]) return dc_fail(err, DC_ERR_CORRUPT, "the receipt is damaged");
    }
    const size_t *order;
    DC_TRY(dc_names_order((dc_strings){names, count}, (dc_strings){names + count, count}, arena,
                          &order, err));
    for (size_t i = 0; order && i < count; i++) ordered[i] = writer->columns.items[order[i]];
    if (order) writer->columns.items = ordered;
    return DC_OK;
}

/* The part of a plugin's first URL that names its system, such as "sqlite". */
static dc_slice system_of(json_object *plugin)
{
    json_object *connections = dc_json_member(dc_json_member(plugin, "parameter"), "connection");
    json_object *urls = dc_json_member(dc_json_item(connections, 0), "jdbcUrl");
    const char *url = json_object_get_string(dc_json_item(urls, 0));
    const char *colon = url ? strchr(url, ':') : NULL;
    return colon ? (dc_slice){colon + 1, strcspn(colon + 1, ":")} : (dc_slice){0};
}

/* Only then do values travel verbatim. */
static bool copied_within_system(json_object *receipt)
{
    json_object *root = dc_json_member(dc_json_member(receipt, "job"), "definition");
    json_object *content = dc_json_item(dc_json_member(dc_json_member(root, "job"), "content"), 0);
    return dc_json_count(dc_json_member(content, "transformer")) == 0 &&
           dc_slice_equal(system_of(dc_json_member(content, "reader")),
                          system_of(dc_json_member(content, "writer")));
}

/* A receipt's type shows that a column travelled verbatim, unless both forms have one type. */
static dc_status adopt_types(dc_db_writer *writer, json_object *receipt, dc_error *err)
{
    json_object *recorded = dc_json_member(receipt, "columns");
    DC_TRY(adopt_order(writer, recorded, err));
    for (size_t i = 0; i < DC_MIN(writer->columns.count, dc_json_count(recorded)); i++) {
        dc_db_column *column = &writer->columns.items[i];
        const char *written = dc_json_text(dc_json_item(recorded, i), "type");
        /* Older receipts hashed a MySQL TIME as a time of day. */
        if (written && column->type->meaning == DC_MEANS_HOURS && strcmp(written, "time") == 0)
            column->type = dc_type_simple(DC_TIME);
        if (!written || !column->verbatim_type) continue;
        const char *verbatim = dc_type_name(column->verbatim_type, writer->setup.arena);
        if (!verbatim) return dc_fail_memory(err);
        bool is_ambiguous = column->type->kind == column->verbatim_type->kind;
        column->verbatim =
            strcmp(written, verbatim) == 0 && (!is_ambiguous || copied_within_system(receipt));
    }
    dc_db_writer_fill_fields(writer);
    return DC_OK;
}

/* The writer's "*" may leave columns to the server, and may have another order than the table. */
static dc_status list_columns(const dc_db_writer *writer, json_object *parameters, dc_error *err)
{
    if (!takes_all_columns(writer) || !writer->dialect) {
        DC_TRY(copy_option(writer, "column", parameters, err));
        return copy_option(writer, "excludeColumn", parameters, err);
    }
    json_object *list;
    DC_TRY(dc_json_ensure(parameters, "column", json_type_array, &list, err));
    const char *quotes = writer->dialect->name_quotes;
    dc_buf name = {0};
    dc_code st = DC_OK;
    for (size_t i = 0; st == DC_OK && i < writer->columns.count; i++) {
        name.size = 0;
        st = dc_sql_quote(quotes[0], quotes[1], writer->columns.items[i].name, &name, err);
        if (st == DC_OK)
            st = dc_json_push_take(list, json_object_new_string(dc_buf_text(&name)), err);
    }
    dc_buf_release(&name);
    return st;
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
    DC_TRY(list_columns(writer, parameters, err));
    return which->where ? dc_json_set_text(parameters, "where", which->where, err) : DC_OK;
}
