#include "format/parquet/read/reader.h"

#include <stdlib.h>

#include "format/columns.h"
#include "format/parquet/format.h"
#include "format/parquet/message.h"
#include "format/ranges.h"

typedef struct given_options {
    const char *zone;
    bool stored_as_is;
    dc_parquet_calendar calendar;
    dc_on_missing on_missing;
    bool prefer_names;
    dc_strings ignored;
    const char *schema;
} given_options;

#define FIELD(name) .offset = offsetof(given_options, name)

const dc_option dc_parquet_reader_options[] = {
    {.name = "parquetTimeZone",
     .type = DC_OPT_STRING,
     FIELD(zone),
     .help = "The time zone in which INT96 timestamps were written, for Parquet files that name "
             "none. Without it, those of Hive and Spark are instants, shown in "
             "common.column.timeZone, and those of other writers are wall clocks."},
    {.name = "parquetUtcTimestamp",
     .type = DC_OPT_BOOL,
     .def = "false",
     FIELD(stored_as_is),
     .help = "DataX's way to say that parquetTimeZone is UTC."},
    {.name = "parquetCalendar",
     .type = DC_OPT_CHOICE,
     .def = "writer",
     .choices = (const char *const[]){"writer", "hybrid", "proleptic", NULL},
     FIELD(calendar),
     .help = "The calendar of days before 15 October 1582, for Parquet files that name none. With "
             "writer, it is hybrid if Hive or Spark wrote the file."},
    {.name = "parquetSchema",
     .type = DC_OPT_STRING,
     FIELD(schema),
     .help = "A Parquet message. Indexes then count its fields, which are found in each file by "
             "name. Their types come from the file."},
    {.name = "supportAddMiddleColumn",
     .type = DC_OPT_BOOL,
     .def = "false",
     FIELD(prefer_names),
     .help = "Finds a Parquet column by its name even if it has an index, and reads one that a "
             "file lacks as NULL."},
    {.name = "ignoreIndex",
     .type = DC_OPT_STRINGS,
     FIELD(ignored),
     .help = "Indexes of Parquet columns that read as NULL."},
    DC_ON_MISSING_OPTION(offsetof(given_options, on_missing)),
    {0},
};

/* An item may list several, with commas. */
static dc_status read_ignored(dc_strings items, dc_arena *arena, dc_parquet_read_settings *settings,
                              dc_error *err)
{
    size_t most = 0;
    for (size_t i = 0; i < items.count; i++) most += strlen(items.items[i]);
    int64_t *indexes = dc_arena_alloc(arena, most, sizeof *indexes);
    if (!indexes) return dc_fail_memory(err);
    settings->ignored = indexes;
    for (size_t i = 0; i < items.count; i++) {
        for (const char *at = items.items[i]; *(at += strspn(at, ", ")) != '\0';) {
            if (*at < '0' || *at > '9')
                return dc_fail(err, DC_ERR_CONFIG,
                               "option \"ignoreIndex\" must list indexes, not \"%s\"",
                               items.items[i]);
            char *end;
            indexes[settings->ignored_count++] = strtoll(at, &end, 10);
            at = end;
        }
    }
    return DC_OK;
}

static dc_status read_names(const char *message, dc_arena *arena, dc_strings *out, dc_error *err)
{
    dc_parquet_declared declared;
    DC_TRY(dc_parquet_message_parse(message, arena, &declared, err));
    out->items = dc_arena_alloc(arena, declared.count, sizeof(char *));
    if (!out->items) return dc_fail_memory(err);
    for (; out->count < declared.count; out->count++)
        out->items[out->count] = declared.fields[out->count].name;
    return DC_OK;
}

static dc_status configure(json_object *parameters, const dc_cast_rules *rules, dc_arena *arena,
                           const void **out, dc_error *err)
{
    given_options given = {0};
    DC_TRY(dc_options_read(dc_parquet_reader_options, parameters, arena, &given, err));
    dc_parquet_read_settings *settings = dc_arena_alloc(arena, 1, sizeof *settings);
    if (!settings) return dc_fail_memory(err);
    bool names_zone = given.zone && *given.zone;
    *settings = (dc_parquet_read_settings){
        .times = {dc_cast_rules_zone(rules), names_zone || given.stored_as_is,
                  .calendar = given.calendar},
        .missing_as_null = given.on_missing == DC_MISSING_IS_NULL || given.prefer_names,
        .prefer_names = given.prefer_names,
    };
    if (names_zone && dc_zone_load(given.zone, arena, &settings->times.zone, err) != DC_OK)
        return dc_error_context(err, "option \"parquetTimeZone\"");
    if (given.schema && *given.schema)
        DC_TRY(read_names(given.schema, arena, &settings->names, err));
    *out = settings;
    return read_ignored(given.ignored, arena, settings, err);
}

static dc_status cut_ranges(const dc_parquet_file *file, size_t pieces, dc_buf *ranges,
                            dc_error *err)
{
    dc_range_cutter cutter = {file->input->size, pieces, ranges};
    for (size_t i = 0; i < file->group_count; i++) {
        const dc_parquet_group *group = &file->groups[i];
        DC_TRY(dc_range_cutter_add(&cutter, group->offset, group->size, group->rows_before, err));
    }
    return dc_range_cutter_finish(&cutter, err);
}

static dc_status split(const dc_context *ctx, const void *given, dc_input *input, size_t pieces,
                       dc_buf *ranges, dc_error *err)
{
    const dc_parquet_read_settings *settings = given;
    dc_parquet_file file = {0};
    dc_code st = dc_parquet_file_load(&file, input, &settings->times, err);
    if (st == DC_OK) st = cut_ranges(&file, pieces, ranges, err);
    dc_parquet_file_release(&file);
    return st;
}

static dc_status describe(const dc_context *ctx, const void *given, dc_input *input,
                          dc_arena *arena, dc_file_summary *out, dc_error *err)
{
    const dc_parquet_read_settings *settings = given;
    dc_parquet_file file = {0};
    dc_code st = dc_parquet_file_load(&file, input, &settings->times, err);
    if (st == DC_OK) st = dc_parquet_summarise(&file, arena, out, err);
    dc_parquet_file_release(&file);
    return st;
}

const dc_format_reader dc_parquet_reader = {
    .options = dc_parquet_reader_options,
    .configure = configure,
    .split = split,
    .open = dc_parquet_open_source,
    .describe = describe,
};
