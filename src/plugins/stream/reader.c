/* streamreader: makes rows up, for trying a writer or a job. */
#include <stdlib.h>

#include "base/system.h"
#include "plugins/plugins.h"
#include "plugins/stream/generator.h"

typedef struct reader {
    int64_t slice_rows;
    json_object *columns;
    size_t channels;
    size_t width;
    size_t row_bytes;
    dc_generator *generators;
    dc_field *declared;
    dc_field *made;
} reader;

static const dc_option options[] = {
    {"sliceRecordCount", .type = DC_OPT_INT, .flags = DC_OPT_REQUIRED, .min = 1,
     .max = INT64_C(1) << 50, .offset = offsetof(reader, slice_rows),
     .help = "How many rows each channel makes."},
    {"column", .type = DC_OPT_LIST, .flags = DC_OPT_REQUIRED, .members = dc_generator_options,
     .offset = offsetof(reader, columns), .help = "The columns to make."},
    {0},
};

static dc_status configure(const dc_plugin_setup *setup, void **self, dc_error *err)
{
    dc_arena *arena = setup->arena;
    reader *r = dc_arena_alloc(arena, 1, sizeof *r);
    if (!r) return dc_fail_memory(err);
    DC_TRY(dc_options_read(options, setup->parameters, arena, r, err));
    r->channels = setup->channels;
    r->width = dc_json_count(r->columns);
    if (r->width == 0) return dc_fail(err, DC_ERR_CONFIG, "option \"column\" lists no column");

    r->generators = dc_arena_alloc(arena, r->width, sizeof *r->generators);
    r->declared = dc_arena_alloc(arena, r->width, sizeof *r->declared);
    r->made = dc_arena_alloc(arena, r->width, sizeof *r->made);
    if (!r->generators || !r->declared || !r->made) return dc_fail_memory(err);
    for (size_t i = 0; i < r->width; i++) {
        dc_generator *generator = &r->generators[i];
        if (dc_generator_read(dc_json_item(r->columns, i), setup->rules, arena, generator, err) !=
            DC_OK)
            return dc_error_context(err, "column %zu", i);
        r->declared[i] = generator->declared;
        r->made[i].type = generator->made;
        r->row_bytes += dc_generator_value_bytes(generator);
    }
    *self = r;
    return DC_OK;
}

static dc_origin origin(const void *self)
{
    const reader *r = self;
    return (dc_origin){{r->declared, r->width}};
}

static dc_status plan(void *self, json_object *splits, dc_error *err)
{
    const reader *r = self;
    for (size_t i = 0; i < r->channels; i++) {
        json_object *split;
        DC_TRY(dc_json_push_object(splits, &split, err));
        DC_TRY(dc_json_set_int(split, "firstRow", (int64_t)i * r->slice_rows, err));
    }
    return DC_OK;
}

typedef struct source {
    dc_source base;
    const reader *reader;
    uint64_t next_row;
    uint64_t end_row;
    uint64_t seed;
    const dc_column **views;
    dc_column columns[];
} source;

static dc_status next(dc_source *base, size_t max_rows, dc_batch *out, dc_notes *notes,
                      dc_error *err)
{
    source *s = (source *)base;
    const reader *r = s->reader;
    size_t rows = DC_MIN(max_rows, DC_BATCH_BYTES / (r->row_bytes + 1) + 1);
    rows = DC_MIN(rows, s->end_row - s->next_row);
    *out = (dc_batch){.rows = rows,
                      .width = r->width,
                      .columns = s->views,
                      .first_position = s->next_row + 1,
                      .bytes = rows * r->row_bytes};
    for (size_t i = 0; rows > 0 && i < r->width; i++) {
        DC_TRY(dc_column_start(&s->columns[i], rows, err));
        if (dc_generator_fill(&r->generators[i], s->next_row, &s->seed, &s->columns[i], err) !=
            DC_OK)
            return dc_error_context(err, "column %zu, streamreader", i);
    }
    s->next_row += rows;
    return DC_OK;
}

static void free_source(dc_source *base)
{
    source *s = (source *)base;
    for (size_t i = 0; i < s->reader->width; i++) dc_column_release(&s->columns[i]);
    free(s->views);
    free(s);
}

static dc_status open_split(void *self, const dc_context *ctx, json_object *split, dc_source **out,
                            dc_error *err)
{
    static const dc_source_ops ops = {.next = next, .free = free_source};
    const reader *r = self;
    source *s = calloc(1, sizeof *s + r->width * sizeof(dc_column));
    if (!s) return dc_fail_memory(err);
    s->base = (dc_source){&ops, {r->made, r->width}, "streamreader", "row"};
    s->reader = r;
    s->next_row = (uint64_t)dc_json_int(split, "firstRow");
    s->end_row = s->next_row + (uint64_t)r->slice_rows;
    s->views = calloc(r->width, sizeof(dc_column *));

    dc_code st = s->views ? dc_random_bytes(&s->seed, sizeof s->seed, err) : dc_fail_memory(err);
    for (size_t i = 0; st == DC_OK && i < r->width; i++) {
        st = dc_column_init(&s->columns[i], r->made[i].type, err);
        s->views[i] = &s->columns[i];
    }
    if (st == DC_OK)
        *out = &s->base;
    else
        free_source(&s->base);
    return st;
}

static const dc_reader stream_reader = {
    .plugin = {.name = "streamreader",
               .summary = "Makes rows of constants, random values and counters.",
               .options = (const dc_option *const[]){options, NULL},
               .configure = configure},
    .origin = origin,
    .plan = plan,
    .open = open_split,
};

const dc_reader *const dc_stream_readers[] = {&stream_reader, NULL};
