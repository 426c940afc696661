#include "plugins/hive/read_back.h"

#include "fs/fs.h"
#include "fs/path.h"
#include "plugins/metastore/catalog.h"

static dc_status copy_key(json_object *from, const char *key, json_object *to, dc_error *err)
{
    json_object *value = dc_json_member(from, key);
    return value ? dc_json_set_take(to, key, json_object_get(value), err) : DC_OK;
}

/* Lists the last name in the text that each of a receipt's `entries` has under `key`. */
static dc_status list_names(json_object *entries, const char *key, const char *option,
                            json_object *out, dc_error *err)
{
    json_object *names = NULL;
    DC_TRY(dc_json_ensure(out, option, json_type_array, &names, err));
    for (size_t i = 0; i < dc_json_count(entries); i++) {
        const char *text = dc_json_text(dc_json_item(entries, i), key);
        if (!text) return dc_fail(err, DC_ERR_CORRUPT, "the receipt is damaged");
        DC_TRY(dc_json_push_take(names, json_object_new_string(dc_path_name(text)), err));
    }
    return DC_OK;
}

dc_status dc_hive_describe_reader(json_object *parameters, dc_schema columns,
                                  const dc_read_back *which, json_object *reader, dc_error *err)
{
    if (which->where || which->path) {
        dc_error_set(err, DC_ERR_CONFIG, "a Hive table is read back by its name alone");
        return dc_error_hint(err, "--receipt picks one run's files.");
    }
    json_object *out = NULL;
    DC_TRY(dc_json_set_text(reader, "name", "hivereader", err));
    DC_TRY(dc_json_ensure(reader, "parameter", json_type_object, &out, err));
    const dc_option *tables[] = {dc_catalog_options, dc_fs_cluster_options};
    for (size_t i = 0; i < DC_COUNT(tables); i++)
        for (const dc_option *option = tables[i]; option->name; option++)
            DC_TRY(copy_key(parameters, option->name, out, err));
    DC_TRY(copy_key(parameters, "partition", out, err));
    DC_TRY(dc_json_set_bool(out, "everyFile", true, err));

    if (which->receipt) {
        json_object *files = dc_json_member(which->receipt, "files");
        if (dc_json_count(files) == 0)
            return dc_fail(err, DC_ERR_NOT_FOUND, "the run wrote no file");
        DC_TRY(list_names(files, "path", "files", out, err));
        return list_names(dc_json_member(which->receipt, "columns"), "name", "column", out, err);
    }
    json_object *names = NULL;
    DC_TRY(dc_json_ensure(out, "column", json_type_array, &names, err));
    for (size_t i = 0; i < columns.count; i++)
        DC_TRY(dc_json_push_take(names, json_object_new_string(columns.fields[i].name), err));
    return DC_OK;
}
