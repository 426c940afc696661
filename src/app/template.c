#include "app/template.h"

#include "app/registry.h"
#include "engine/option_tables.h"

/* The required options, and those that most jobs set. Left blank, each of these is as if absent. */
static bool belongs(const dc_option *option)
{
    static const char *const usual[] = {
        "username", "password", "column",    "table",          "where",    "splitPk",  "preSql",
        "postSql",  "session",  "writeMode", "fieldDelimiter", "encoding", "compress", "print"};
    if (option->flags & (DC_OPT_IGNORED | DC_OPT_REFUSED)) return false;
    for (size_t i = 0; i < DC_COUNT(usual); i++)
        if (strcmp(option->name, usual[i]) == 0) return true;
    return option->flags & DC_OPT_REQUIRED;
}

// NOLINTNEXTLINE(misc-no-recursion): the tables are constant.
static dc_status add_options(const dc_option *table, json_object *object, dc_error *err)
{
    for (const dc_option *option = table; option->name; option++) {
        if (!belongs(option) || dc_json_member(object, option->name)) continue;
        if (option->type != DC_OPT_LIST && option->type != DC_OPT_STRINGS) {
            DC_TRY(dc_json_set_text(object, option->name, option->def ? option->def : "", err));
            continue;
        }
        json_object *list, *item;
        DC_TRY(dc_json_ensure(object, option->name, json_type_array, &list, err));
        if (!option->members || strcmp(option->name, "column") == 0) continue;
        DC_TRY(dc_json_push_object(list, &item, err));
        DC_TRY(add_options(option->members, item, err));
    }
    return DC_OK;
}

static dc_status add_plugin(const dc_plugin *plugin, const char *key, json_object *content,
                            dc_error *err)
{
    json_object *entry, *parameters;
    DC_TRY(dc_json_ensure(content, key, json_type_object, &entry, err));
    DC_TRY(dc_json_set_text(entry, "name", plugin->name, err));
    DC_TRY(dc_json_ensure(entry, "parameter", json_type_object, &parameters, err));
    dc_option_tables tables = dc_plugin_option_tables(plugin);
    for (const dc_option *const *table = tables.items; *table; table++)
        DC_TRY(add_options(*table, parameters, err));
    return DC_OK;
}

static dc_status fill(const char *reader_name, const char *writer_name, json_object *root,
                      dc_error *err)
{
    const dc_reader *reader;
    const dc_writer *writer;
    json_object *job, *contents, *content, *setting, *speed;
    DC_TRY(dc_registry_find_reader(reader_name, &reader, err));
    DC_TRY(dc_registry_find_writer(writer_name, &writer, err));
    DC_TRY(dc_json_ensure(root, "job", json_type_object, &job, err));
    DC_TRY(dc_json_ensure(job, "content", json_type_array, &contents, err));
    DC_TRY(dc_json_push_object(contents, &content, err));
    DC_TRY(add_plugin(&reader->plugin, "reader", content, err));
    DC_TRY(add_plugin(&writer->plugin, "writer", content, err));
    DC_TRY(dc_json_ensure(job, "setting", json_type_object, &setting, err));
    DC_TRY(dc_json_ensure(setting, "speed", json_type_object, &speed, err));
    return dc_json_set_text(speed, "channel", "", err);
}

dc_status dc_template_print(const char *reader, const char *writer, dc_buf *out, dc_error *err)
{
    json_object *root = json_object_new_object();
    dc_code st = root ? fill(reader, writer, root, err) : dc_fail_memory(err);
    if (st == DC_OK) st = dc_json_print(root, true, out, err);
    json_object_put(root);
    return st == DC_OK ? dc_buf_append_text(out, "\n", err) : st;
}
