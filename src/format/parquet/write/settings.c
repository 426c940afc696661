#include "format/parquet/write/settings.h"

#include "format/columns.h"
#include "format/parquet/format.h"
#include "types/zone.h"

typedef struct write_options {
    int compress;
    dc_parquet_forms forms;
    int calendar;
    const char *zone;
    bool stored_as_is;
    const char *message;
} write_options;

static const char *const codec_names[] = {"NONE", "UNCOMPRESSED", "SNAPPY",  "GZIP",
                                          "ZSTD", "LZ4",          "LZ4_RAW", NULL};
static const dc_parquet_compression codecs[] = {
    DC_PARQUET_UNCOMPRESSED, DC_PARQUET_UNCOMPRESSED, DC_PARQUET_SNAPPY,  DC_PARQUET_GZIP,
    DC_PARQUET_ZSTD,         DC_PARQUET_LZ4,          DC_PARQUET_LZ4_RAW,
};

enum {
    CALENDAR_UNSET = -1,
    CALENDAR_PROLEPTIC,
    CALENDAR_HYBRID
};

#define FIELD(name) .offset = offsetof(write_options, name)

const dc_option dc_parquet_writer_options[] = {
    {.name = "compress",
     .type = DC_OPT_CHOICE,
     .def = "NONE",
     .choices = codec_names,
     FIELD(compress),
     .help = "The codec of Parquet pages. Every reader has SNAPPY and GZIP."},
    {.name = "parquetDecimal",
     .type = DC_OPT_CHOICE,
     .def = "fixed",
     .choices = (const char *const[]){"fixed", "integer", "binary", NULL},
     FIELD(forms.decimal),
     .help = "How decimals are stored: in bytes of a fixed length, which every reader takes; as "
             "integers up to 18 digits, as Spark does; or in bytes of any length."},
    {.name = "parquetTimestamp",
     .type = DC_OPT_CHOICE,
     .def = "int96",
     .choices = (const char *const[]){"int96", "millis", "micros", "nanos", NULL},
     FIELD(forms.timestamp),
     .help = "How timestamps are stored: as INT96, which alone Hive 2 reads, or as an INT64 count "
             "of that unit."},
    {.name = "parquetTimeZone",
     .type = DC_OPT_STRING,
     FIELD(zone),
     .help = "Stores INT96 timestamps as the instants that they are in this zone, as Hive and "
             "Spark do. Without it they are stored as they read, as Impala does."},
    {.name = "parquetUtcTimestamp",
     .type = DC_OPT_BOOL,
     FIELD(stored_as_is),
     .help = "If false, parquetTimeZone defaults to common.column.timeZone, or to GMT+8."},
    {.name = "parquetCalendar",
     .type = DC_OPT_CHOICE,
     .choices = (const char *const[]){"proleptic", "hybrid", NULL},
     FIELD(calendar),
     .help = "The calendar of days before 15 October 1582. Hive needs hybrid; Arrow and DuckDB "
             "need proleptic; Spark 3 reads both. Unless set, it is hybrid with int96 timestamps, "
             "and proleptic with the others."},
    {.name = "parquetSchema",
     .type = DC_OPT_STRING,
     FIELD(message),
     .help = "A Parquet message, which must agree with column. It chooses the stored form of "
             "each decimal and timestamp."},
    {.name = "useRawDataTransf",
     .type = DC_OPT_BOOL,
     .flags = DC_OPT_IGNORED,
     .help = "Values are always cast to their column's type."},
    {.name = "dataxParquetMode",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_IGNORED,
     .help = "A column with a nested type is always written as one."},
    {0},
};

/* Java knows a fixed zone by its offset, whatever it was called here. */
static dc_status read_zone(const write_options *options, const dc_cast_rules *rules,
                           dc_arena *arena, dc_parquet_write_settings *settings, dc_error *err)
{
    const dc_zone *zone = options->stored_as_is ? NULL : rules->zone;
    if (!options->stored_as_is && !zone) DC_TRY(dc_zone_load(DC_DATAX_ZONE, arena, &zone, err));
    if (options->zone && *options->zone && dc_zone_load(options->zone, arena, &zone, err) != DC_OK)
        return dc_error_context(err, "option \"parquetTimeZone\"");
    int32_t offset = dc_zone_offset(zone, 0), minutes = (offset < 0 ? -offset : offset) / 60;
    bool is_fixed = dc_zone_is_fixed(zone);
    settings->zone = is_fixed && offset == 0 ? NULL : zone;
    if (!settings->zone)
        settings->zone_name = "UTC";
    else if (is_fixed)
        settings->zone_name = dc_arena_printf(arena, "GMT%c%02d:%02d", offset < 0 ? '-' : '+',
                                              minutes / 60, minutes % 60);
    else
        settings->zone_name = dc_zone_canonical_name(dc_zone_name(zone));
    return settings->zone_name ? DC_OK : dc_fail_memory(err);
}

dc_status dc_parquet_write_configure(json_object *parameters, const dc_schema *schema,
                                     const dc_cast_rules *rules, dc_arena *arena,
                                     const void **settings, dc_error *err)
{
    write_options options = {.stored_as_is = true, .calendar = CALENDAR_UNSET};
    DC_TRY(dc_options_read(dc_parquet_writer_options, parameters, arena, &options, err));
    DC_TRY(dc_hive_schema_check(schema, "a Parquet file", "Hive's Parquet", err));
    dc_parquet_write_settings *made = dc_arena_alloc(arena, 1, sizeof *made);
    dc_parquet_forms *forms = dc_arena_alloc(arena, schema->count, sizeof *forms);
    if (!made || !forms) return dc_fail_memory(err);

    for (size_t i = 0; i < schema->count; i++) forms[i] = options.forms;
    if (options.message && *options.message)
        DC_TRY(dc_parquet_follow_message(options.message, schema, arena, forms, err));
    /* A job that asks for INT64 timestamps has left behind the readers that need hybrid days. */
    if (options.calendar == CALENDAR_UNSET)
        options.calendar = options.forms.timestamp ? CALENDAR_PROLEPTIC : CALENDAR_HYBRID;
    *made = (dc_parquet_write_settings){.schema = *schema,
                                        .forms = forms,
                                        .compression = codecs[options.compress],
                                        .hybrid = options.calendar == CALENDAR_HYBRID};
    DC_TRY(read_zone(&options, rules, arena, made, err));
    *settings = made;
    return dc_parquet_lay_out(made, arena, err);
}
