#include "plugins/file/column_order.h"

#include <zlib.h>

#define STAMP_KEY "columnOrder"

static dc_status copy_names(const dc_source *source, dc_arena *arena, dc_strings *out,
                            dc_error *err)
{
    DC_TRY(dc_source_names(source, arena, out, err));
    for (size_t i = 0; i < out->count; i++)
        if (!(out->items[i] = dc_arena_copy(arena, dc_slice_of(out->items[i]))))
            return dc_fail_memory(err);
    return DC_OK;
}

static dc_status look_at_file(const dc_file_set *set, const dc_context *ctx,
                              const dc_file_info *file, dc_arena *arena, bool *has_columns,
                              dc_strings *out, dc_error *err)
{
    json_object *splits = json_object_new_array();
    if (!splits) return dc_fail_memory(err);
    const dc_file_columns all = {.all = true};
    dc_source *source = NULL;
    dc_code st = dc_file_split_plan(set, ctx, file, INT64_MAX, splits, err);
    if (st == DC_OK && dc_json_count(splits) > 0)
        st = dc_file_source_open(set, ctx, &all, dc_json_item(splits, 0), &source, err);
    *has_columns = source && source->schema.count > 0;
    if (*has_columns) st = copy_names(source, arena, out, err);
    dc_source_free(source);
    json_object_put(splits);
    return st;
}

dc_status dc_column_order_learn(const dc_file_set *set, const dc_context *ctx, const dc_buf *files,
                                dc_arena *arena, dc_strings *out, dc_error *err)
{
    dc_context quiet = *ctx; /* the task that reads the file warns of it */
    quiet.log = NULL;
    bool found = false;
    *out = (dc_strings){0};
    for (size_t i = 0; !found && i < DC_BUF_COUNT(files, dc_file_info); i++)
        DC_TRY(look_at_file(set, &quiet, &DC_BUF_ITEMS(files, dc_file_info)[i], arena, &found, out,
                            err));
    return DC_OK;
}

static int64_t checksum(dc_strings order)
{
    uLong sum = 0;
    for (size_t i = 0; i < order.count; i++)
        sum = crc32_z(sum, (const Bytef *)order.items[i], strlen(order.items[i]) + 1);
    return (int64_t)sum;
}

dc_status dc_column_order_stamp(dc_strings order, json_object *splits, dc_error *err)
{
    int64_t sum = checksum(order);
    for (size_t i = 0; order.count > 0 && i < dc_json_count(splits); i++)
        DC_TRY(dc_json_set_int(dc_json_item(splits, i), STAMP_KEY, sum, err));
    return DC_OK;
}

dc_status dc_column_order_check(dc_strings order, json_object *split, dc_error *err)
{
    if (!dc_json_member(split, STAMP_KEY) || dc_json_int(split, STAMP_KEY) == checksum(order))
        return DC_OK;
    dc_error_set(err, DC_ERR_DATA,
                 "the first file, which gives the order of the columns, has changed since the job "
                 "was planned");
    return dc_error_hint(err, "Put the source back as it was, or start the job over.");
}
