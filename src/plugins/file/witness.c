#include "plugins/file/witness.h"

/* Totals are not taken: some writers of ORC have recorded wrong ones. */
dc_status dc_file_witness(const dc_file_set *set, const dc_context *ctx, json_object *split,
                          dc_testimony *testimony, dc_error *err)
{
    if (!set->format->describe) return DC_OK;
    dc_file_split file = {0};
    dc_file_summary summary = {0};
    dc_code st = dc_file_split_open(set->fs, ctx, split, &file, err);
    if (st == DC_OK)
        st =
            set->format->describe(ctx, set->settings, file.input, &testimony->arena, &summary, err);
    dc_input_free(file.input);
    /* The rows may be sound where the statistics are not. */
    if (st != DC_OK) return st == DC_ERR_CORRUPT || st == DC_ERR_UNSUPPORTED ? DC_OK : st;
    testimony->witness = "the footer";
    testimony->subject = dc_arena_printf(&testimony->arena, "%s%s", set->fs->url, file.path);
    testimony->is_part = !file.whole;
    testimony->counted = true;
    testimony->rows = (int64_t)summary.rows;
    return testimony->subject ? DC_OK : dc_fail_memory(err);
}
