#include "plugins/metastore/link.h"

#include <strings.h>

#include "fs/path.h"
#include "hive/layout.h"
#include "hive/partition.h"
#include "types/names.h"

static dc_status check_column(const dc_hive_table *table, const dc_name_index *names,
                              const dc_field *ours, size_t index, bool by_name, dc_arena *arena,
                              dc_error *err)
{
    const dc_hive_column *column = &table->storage.columns.items[index];
    dc_field theirs;
    DC_TRY(dc_hive_column_field(column, NULL, arena, &theirs, err));
    /* Text has no names, so there only one that belongs elsewhere is a sign of trouble. */
    size_t place = dc_name_find_any_case(names, ours->name).first;
    if (place != index && (by_name || place < table->storage.columns.count))
        return dc_fail(err, DC_ERR_CONFIG, "column[%zu] is \"%s\", but in %s it is \"%s\"", index,
                       ours->name, table->title, column->name);
    const char *our_type = dc_type_name(ours->type, arena);
    const char *their_type = dc_type_name(theirs.type, arena);
    if (!our_type || !their_type) return dc_fail_memory(err);
    if (strcasecmp(our_type, their_type) == 0) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "the column \"%s\" is %s in the job, but %s in %s",
                   ours->name, our_type, their_type, table->title);
}

static dc_status check_columns(const dc_hive_table *table, const dc_schema *schema, bool by_name,
                               dc_arena *arena, dc_error *err)
{
    if (schema->count != table->storage.columns.count)
        return dc_fail(err, DC_ERR_CONFIG,
                       "the job has %zu columns, but %s has %zu besides its partition keys",
                       schema->count, table->title, table->storage.columns.count);
    dc_name_index names;
    DC_TRY(dc_name_index_init(&names, table->storage.columns.items, schema->count,
                              sizeof(dc_hive_column), arena, err));
    for (size_t i = 0; i < schema->count; i++)
        DC_TRY(check_column(table, &names, &schema->fields[i], i, by_name, arena, err));
    return DC_OK;
}

/* What the job writes with, whether it says so or not. */
static const char *effective_option(json_object *parameters, const char *key)
{
    static const char *const defaults[][2] = {
        {"nullFormat", "\\N"},       {"encoding", "UTF-8"}, {"collectionDelimiter", "\x02"},
        {"mapKeyDelimiter", "\x03"}, {"escapeChar", ""},
    };
    const char *given = dc_json_text(parameters, key);
    const char *action = dc_json_text(parameters, "onDelimiter");
    if (!(given && *given) && !strcmp(key, "escapeChar") && action && !strcasecmp(action, "escape"))
        return "\\";
    for (size_t i = 0; !given && i < DC_COUNT(defaults); i++)
        if (strcmp(defaults[i][0], key) == 0) return defaults[i][1];
    return given ? given : "";
}

static dc_status check_layout(const dc_hive_table *table, json_object *layout,
                              json_object *parameters, dc_error *err)
{
    json_object_iter option;
    json_object_object_foreachC (layout, option) {
        const char *ours = effective_option(parameters, option.key);
        const char *theirs = json_object_get_string(option.val);
        bool is_name = !strcmp(option.key, "fileType") || !strcmp(option.key, "encoding");
        if ((is_name ? strcasecmp : strcmp)(ours, theirs) != 0)
            return dc_fail(err, DC_ERR_CONFIG, "%s needs \"%s\": %s", table->title, option.key,
                           json_object_to_json_string(option.val));
    }
    return DC_OK;
}

static dc_status check_files(const dc_hive_table *table, const dc_plugin_setup *setup,
                             const dc_schema *schema, dc_error *err)
{
    json_object *layout = json_object_new_object();
    dc_code st = dc_hive_layout_describe(table, &table->storage, true, layout, err);
    if (st == DC_OK) st = check_layout(table, layout, setup->parameters, err);
    bool by_name = !dc_json_member(layout, "fieldDelimiter");
    if (st == DC_OK) st = check_columns(table, schema, by_name, setup->arena, err);
    json_object_put(layout);
    return st;
}

/* One cluster has many names, so another name is only suspect. Local disk has one. */
static dc_status check_place(const dc_catalog *catalog, const dc_plugin_setup *setup,
                             const dc_fs *fs, const char *path, const char *location, dc_error *err)
{
    const char *url = NULL;
    const char *theirs = NULL;
    DC_TRY(dc_catalog_locate(catalog, location, setup->arena, &url, &theirs, err));
    if (strcmp(theirs, path) != 0 || fs->driver->is_local != (strcmp(url, "file:///") == 0))
        return dc_fail(err, DC_ERR_CONFIG, "the job writes to \"%s%s\", but %s looks in \"%s\"",
                       fs->url, path, catalog->table.title, location);
    if (strncasecmp(url, fs->url, strlen(fs->url)) != 0)
        dc_warn(setup->ctx, "taking %s for %s, where %s lies", fs->url, url, catalog->table.title);
    return DC_OK;
}

/* The last folders of the path, one per key. */
static dc_status name_partition(const dc_hive_table *table, const char *path, dc_arena *arena,
                                const char **out, dc_error *err)
{
    const char *start = path + strlen(path);
    for (size_t levels = 0; start > path && levels < table->keys.count;) levels += *--start == '/';
    const char **values = NULL;
    dc_code st = dc_partition_split(table->keys, start + 1, arena, &values, err);
    if (st == DC_OK) return dc_partition_name(table->keys, values, arena, out, err);
    return dc_error_hint(err,
                         "\"path\" must end in a folder for each key of %s, starting with %s=.",
                         table->title, table->keys.items[0].name);
}

static dc_status link_partition(dc_catalog *catalog, const dc_plugin_setup *setup, const dc_fs *fs,
                                const char *path, json_object *step, dc_error *err)
{
    const char *name = NULL;
    dc_named_partition found;
    DC_TRY(name_partition(&catalog->table, path, setup->arena, &name, err));
    DC_TRY(dc_registration_find(catalog, setup->ctx, name, false, &found, err));

    const char *root = catalog->table.storage.location;
    const char *location = found.location;
    if (!location) {
        size_t size = strlen(catalog->table_path);
        if (strncmp(path, catalog->table_path, size) != 0 || path[size] != '/')
            return dc_fail(err, DC_ERR_CONFIG, "\"%s\" is not inside %s, which lies at \"%s\"",
                           path, catalog->table.title, root);
        location =
            dc_arena_printf(setup->arena, "%.*s%s", (int)(dc_url_path(root) - root), root, path);
        if (!location) return dc_fail_memory(err);
    }
    DC_TRY(check_place(catalog, setup, fs, path, location, err));
    dc_hive_change change = {.partitions = {&found.name, 1}, .location = location};
    return dc_registration_describe(catalog, &change, step, err);
}

dc_status dc_hive_link(dc_catalog *catalog, const dc_plugin_setup *setup, const dc_fs *fs,
                       const char *path, const dc_schema *schema, json_object **step, dc_error *err)
{
    const dc_hive_table *table = &catalog->table;
    *step = json_object_new_object();
    DC_TRY(dc_registration_connect(catalog, setup->ctx, setup->parameters, err));
    DC_TRY(check_files(table, setup, schema, err));
    if (table->keys.count > 0) {
        DC_TRY(link_partition(catalog, setup, fs, path, *step, err));
    } else {
        DC_TRY(check_place(catalog, setup, fs, path, table->storage.location, err));
        DC_TRY(dc_registration_describe(catalog, &(dc_hive_change){0}, *step, err));
    }
    dc_metastore_hang_up(&catalog->metastore);
    return DC_OK;
}
