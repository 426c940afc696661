#include "format/orc/read/reader.h"

#include "format/columns.h"
#include "format/orc/format.h"
#include "format/ranges.h"
#include "types/zone.h"

typedef struct given_options {
    const char *zone;
    dc_on_missing on_missing;
} given_options;

const dc_option dc_orc_reader_options[] = {
    {.name = "orcTimeZone",
     .type = DC_OPT_STRING,
     .offset = offsetof(given_options, zone),
     .help = "The time zone in which ORC files that name none were written, as by Hive up to 1.1. "
             "The default is common.column.timeZone."},
    DC_ON_MISSING_OPTION(offsetof(given_options, on_missing)),
    {0},
};

static dc_status configure(json_object *parameters, const dc_cast_rules *rules, dc_arena *arena,
                           const void **out, dc_error *err)
{
    given_options given = {0};
    DC_TRY(dc_options_read(dc_orc_reader_options, parameters, arena, &given, err));
    dc_orc_read_settings *settings = dc_arena_alloc(arena, 1, sizeof *settings);
    if (!settings) return dc_fail_memory(err);
    *settings =
        (dc_orc_read_settings){dc_cast_rules_zone(rules), given.on_missing == DC_MISSING_IS_NULL};
    if (given.zone && dc_zone_load(given.zone, arena, &settings->default_zone, err) != DC_OK)
        return dc_error_context(err, "option \"orcTimeZone\"");
    *out = settings;
    return DC_OK;
}

static dc_status cut_ranges(const dc_orc_file *file, size_t pieces, dc_buf *ranges, dc_error *err)
{
    dc_range_cutter cutter = {file->chunks.input->size, pieces, ranges};
    for (size_t i = 0; i < file->stripe_count; i++) {
        const dc_orc_stripe *stripe = &file->stripes[i];
        DC_TRY(dc_range_cutter_add(&cutter, stripe->streams.offset, stripe->streams.size,
                                   stripe->rows_before, err));
    }
    return dc_range_cutter_finish(&cutter, err);
}

static dc_status split(const dc_context *ctx, const void *settings, dc_input *input, size_t pieces,
                       dc_buf *ranges, dc_error *err)
{
    dc_orc_file file = {0};
    dc_code st = dc_orc_file_load(&file, input, err);
    if (st == DC_OK) st = cut_ranges(&file, pieces, ranges, err);
    dc_orc_file_release(&file);
    return st;
}

static dc_status describe(const dc_context *ctx, const void *settings, dc_input *input,
                          dc_arena *arena, dc_file_summary *out, dc_error *err)
{
    dc_orc_file file = {0};
    dc_code st = dc_orc_file_load(&file, input, err);
    if (st == DC_OK) st = dc_orc_summarise(&file, arena, out, err);
    dc_orc_file_release(&file);
    return st;
}

const dc_format_reader dc_orc_reader = {
    .options = dc_orc_reader_options,
    .configure = configure,
    .split = split,
    .open = dc_orc_open_source,
    .describe = describe,
};
