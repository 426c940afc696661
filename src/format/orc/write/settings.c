#include "format/orc/write/settings.h"

#include <stdlib.h>
#include <strings.h>

#include "format/orc/format.h"
#include "format/orc/write/schema.h"
#include "types/zone.h"

typedef struct write_options {
    int compress;
    int calendar;
    const char *zone;
    dc_strings bloom_columns;
    const char *bloom_fpp;
} write_options;

static const char *const codec_names[] = {"NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD", NULL};
static const struct {
    dc_orc_compression compression;
    dc_codec_kind kind;
} codecs[] = {
    {DC_ORC_NONE, DC_CODEC_NONE}, {DC_ORC_ZLIB, DC_CODEC_DEFLATE}, {DC_ORC_SNAPPY, DC_CODEC_SNAPPY},
    {DC_ORC_LZ4, DC_CODEC_LZ4},   {DC_ORC_ZSTD, DC_CODEC_ZSTD},
};

static const char *const calendar_names[] = {"hybrid", "proleptic", NULL};
static const dc_orc_calendar calendars[] = {DC_ORC_JULIAN_GREGORIAN, DC_ORC_PROLEPTIC_GREGORIAN};

const dc_option dc_orc_writer_options[] = {
    {.name = "compress",
     .type = DC_OPT_CHOICE,
     .def = "NONE",
     .choices = codec_names,
     .offset = offsetof(write_options, compress),
     .help = "The codec. Every Hive reads ZLIB and SNAPPY; LZ4 needs Hive 2.3, and ZSTD Hive 4."},
    {.name = "orcTimeZone",
     .type = DC_OPT_STRING,
     .def = "UTC",
     .offset = offsetof(write_options, zone),
     .help = "The zone that timestamps are stored in. Readers show the same wall clock whatever it "
             "is, except Hive 1.1 and older: for those, name the cluster's zone."},
    {.name = "orcCalendar",
     .type = DC_OPT_CHOICE,
     .def = "hybrid",
     .choices = calendar_names,
     .offset = offsetof(write_options, calendar),
     .help = "The calendar of days before 15 October 1582. Hive up to 2.x assumes hybrid; Trino "
             "and the C++ library assume proleptic; Spark reads both."},
    {.name = "bloomColumns",
     .alias = "bloom.filter.columns",
     .type = DC_OPT_STRINGS,
     .offset = offsetof(write_options, bloom_columns),
     .help = "Columns that get bloom filters, with which readers skip row groups when they look "
             "for one value."},
    {.name = "bloomFpp",
     .alias = "bloom.filter.fpp",
     .type = DC_OPT_STRING,
     .def = "0.05",
     .offset = offsetof(write_options, bloom_fpp),
     .help = "The share of row groups that a bloom filter may fail to rule out."},
    {0},
};

static dc_status read_zone(const char *name, dc_arena *arena, dc_orc_write_settings *settings,
                           dc_error *err)
{
    settings->zone_name = "UTC";
    if (*name == '\0' || strcmp(name, "UTC") == 0) return DC_OK;

    const dc_zone *zone;
    if (dc_zone_load(name, arena, &zone, err) != DC_OK)
        return dc_error_context(err, "option \"orcTimeZone\"");
    /* A fixed offset moves the base as far as each value, and not every reader knows its name. */
    if (dc_zone_is_fixed(zone)) return DC_OK;
    settings->zone = zone;
    settings->zone_name = dc_zone_canonical_name(name);
    return DC_OK;
}

static dc_status read_bloom_shape(const char *text, dc_orc_bloom_shape *shape, dc_error *err)
{
    char *end;
    double share = strtod(text, &end);
    if (*end != '\0' || !(share >= 1e-9 && share < 1))
        return dc_fail(err, DC_ERR_CONFIG,
                       "option \"bloomFpp\" must be at least 1e-9 and below 1, not \"%s\"", text);
    *shape = dc_orc_bloom_shape_for(DC_ORC_GROUP_ROWS, share);
    return DC_OK;
}

static dc_status find_bloom_field(const dc_schema *schema, const char *name, size_t *index,
                                  dc_error *err)
{
    dc_nearest nearest = {.wanted = name};
    for (*index = 0; *index < schema->count; ++*index) {
        const dc_field *field = &schema->fields[*index];
        if (!field->name) continue;
        dc_nearest_offer(&nearest, field->name);
        if (strcasecmp(field->name, name) != 0) continue;
        if (!dc_kind_is_nested(field->type->kind)) return DC_OK;
        return dc_fail(err, DC_ERR_CONFIG,
                       "option \"bloomColumns\" names \"%s\", but a nested column cannot have a "
                       "bloom filter",
                       name);
    }
    dc_error_set(err, DC_ERR_CONFIG, "option \"bloomColumns\" names \"%s\", which is not a column",
                 name);
    if (nearest.best) dc_error_set_hint(err, "Did you mean \"%s\"?", nearest.best);
    return DC_ERR_CONFIG;
}

/* An item may list several names, as Hive's table property does. */
static dc_status mark_blooms(const char *item, const dc_schema *schema, dc_orc_bloom_shape shape,
                             dc_arena *arena, dc_orc_bloom_shape *blooms, dc_error *err)
{
    while (*(item += strspn(item, ", ")) != '\0') {
        dc_slice name = {item, strcspn(item, ",")};
        item += name.size;
        while (name.data[name.size - 1] == ' ') name.size--;
        const char *text = dc_arena_copy(arena, name);
        if (!text) return dc_fail_memory(err);

        size_t index;
        DC_TRY(find_bloom_field(schema, text, &index, err));
        blooms[index] = shape;
    }
    return DC_OK;
}

static dc_status read_blooms(const write_options *options, dc_arena *arena,
                             dc_orc_write_settings *settings, dc_error *err)
{
    const dc_schema *schema = &settings->root.children;
    dc_orc_bloom_shape shape;
    DC_TRY(read_bloom_shape(options->bloom_fpp, &shape, err));
    dc_orc_bloom_shape *blooms = dc_arena_alloc(arena, schema->count, sizeof *blooms);
    if (!blooms) return dc_fail_memory(err);

    settings->blooms = blooms;
    for (size_t i = 0; i < options->bloom_columns.count; i++)
        DC_TRY(mark_blooms(options->bloom_columns.items[i], schema, shape, arena, blooms, err));
    return DC_OK;
}

dc_status dc_orc_write_configure(json_object *parameters, const dc_schema *schema,
                                 const dc_cast_rules *rules, dc_arena *arena, const void **settings,
                                 dc_error *err)
{
    write_options options = {0};
    DC_TRY(dc_options_read(dc_orc_writer_options, parameters, arena, &options, err));
    dc_orc_write_settings *made = dc_arena_alloc(arena, 1, sizeof *made);
    if (!made) return dc_fail_memory(err);

    made->root = (dc_type){.kind = DC_STRUCT, .children = *schema};
    made->compression = codecs[options.compress].compression;
    made->codec_kind = codecs[options.compress].kind;
    made->calendar = calendars[options.calendar];
    DC_TRY(dc_orc_encode_types(&made->root, arena, &made->types, err));
    made->type_count = dc_orc_count_types(&made->root);
    DC_TRY(read_zone(options.zone, arena, made, err));
    DC_TRY(read_blooms(&options, arena, made, err));
    *settings = made;
    return DC_OK;
}
