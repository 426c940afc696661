#include "app/probe.h"

static bool starts_a_file(json_object *splits, size_t index)
{
    const char *path = dc_json_text(dc_json_item(splits, index), "path");
    const char *before = index > 0 ? dc_json_text(dc_json_item(splits, index - 1), "path") : NULL;
    return !path || !before || strcmp(path, before) != 0;
}

static dc_status visit_split(const dc_copy *copy, const dc_probe *probe, json_object *split,
                             dc_error *err)
{
    dc_source *source = NULL;
    DC_TRY(dc_context_check(copy->ctx, err));
    DC_TRY(copy->reader->open(copy->source.self, copy->ctx, split, &source, err));
    dc_code st = source->schema.count > 0 ? probe->visit(probe->user, source, err) : DC_OK;
    dc_source_free(source);
    return st;
}

static dc_status visit_splits(const dc_copy *copy, dc_probe *probe, json_object *splits,
                              dc_error *err)
{
    size_t count = dc_json_count(splits);
    probe->files = 0;
    for (size_t i = 0; i < count; i++) probe->files += starts_a_file(splits, i);

    size_t wanted = DC_MIN(probe->max_files, probe->files);
    for (size_t i = 0, file = 0, opened = 0; i < count; i++) {
        if (wanted > 0) {
            if (!starts_a_file(splits, i)) continue;
            if (file++ * DC_MAX(wanted - 1, 1) < opened * (probe->files - 1)) continue;
            opened++;
        }
        DC_TRY(visit_split(copy, probe, dc_json_item(splits, i), err));
    }
    return DC_OK;
}

dc_status dc_probe_sources(const dc_copy *copy, dc_probe *probe, dc_error *err)
{
    json_object *splits = json_object_new_array();
    if (!splits) return dc_fail_memory(err);
    dc_code st = copy->reader->plan(copy->source.self, splits, err);
    if (st == DC_OK) st = visit_splits(copy, probe, splits, err);
    dc_copy_release_snapshot(copy);
    json_object_put(splits);
    return st;
}

static bool is_database(const dc_plugin *plugin)
{
    return plugin->family && strcmp(plugin->family, DC_DB_FAMILY) == 0;
}

const dc_db_reader *dc_probe_db_reader(const dc_copy *copy)
{
    return is_database(&copy->reader->plugin) ? copy->source.self : NULL;
}

const dc_db_writer *dc_probe_db_writer(const dc_copy *copy)
{
    return is_database(&copy->writer->plugin) ? copy->sink.self : NULL;
}
