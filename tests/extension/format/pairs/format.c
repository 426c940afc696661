/* A format that exists to show that one folder and one line add a format. It uses nothing that a
 * real one could not.
 *
 * A file is a line with the magic, and then a line for each row: a whole number, a separator and a
 * word. Neither may be NULL. */
#include <stdlib.h>

#include "format/columns.h"
#include "format/descriptor.h"
#include "types/cast.h"

#define MAGIC "%PAIRS\n"

enum {
    WIDTH = 2,
    MAX_FILE_BYTES = 1 << 20,
};

typedef struct pairs_settings {
    const char *separator;
} pairs_settings;

static const dc_option options[] = {
    {.name = "pairSeparator",
     .type = DC_OPT_STRING,
     .def = "=",
     .offset = offsetof(pairs_settings, separator),
     .help = "What stands between a number and its word."},
    {0},
};

static bool recognises(const dc_file_sample *sample)
{
    return dc_sample_starts_with(sample, MAGIC);
}

static dc_status configure_reader(json_object *parameters, const dc_cast_rules *rules,
                                  dc_arena *arena, const void **settings, dc_error *err)
{
    pairs_settings *out = dc_arena_alloc(arena, 1, sizeof *out);
    *settings = out;
    return out ? dc_options_read(options, parameters, arena, out, err) : dc_fail_memory(err);
}

typedef struct pairs_source {
    dc_source base;
    const pairs_settings *settings;
    dc_arena arena;
    char *next_line;
    uint64_t rows_read;
    dc_column columns[WIDTH];
    const dc_column **views;
} pairs_source;

static dc_status read_row(pairs_source *self, size_t row, dc_error *err)
{
    const char *separator = self->settings->separator;
    char *word, *end = strchr(self->next_line, '\n');
    DC_VALUES(&self->columns[0], int64_t)[row] = strtoll(self->next_line, &word, 10);
    if (!end || strncmp(word, separator, strlen(separator)) != 0)
        return dc_fail(err, DC_ERR_CORRUPT, "\"%s\" has a line that is no pair", self->base.name);
    word += strlen(separator);
    DC_VALUES(&self->columns[1], dc_slice)[row] = (dc_slice){word, (size_t)(end - word)};
    self->next_line = end + 1;
    return DC_OK;
}

static dc_status source_next(dc_source *source, size_t max_rows, dc_batch *out, dc_notes *notes,
                             dc_error *err)
{
    pairs_source *self = (pairs_source *)source;
    *out = (dc_batch){0, source->schema.count, self->views, self->rows_read + 1};
    for (size_t i = 0; i < WIDTH; i++) DC_TRY(dc_column_start(&self->columns[i], max_rows, err));
    while (out->rows < max_rows && *self->next_line) DC_TRY(read_row(self, out->rows++, err));
    for (size_t i = 0; i < WIDTH; i++) DC_TRY(dc_column_resize(&self->columns[i], out->rows, err));
    self->rows_read += out->rows;
    return DC_OK;
}

static void source_free(dc_source *source)
{
    pairs_source *self = (pairs_source *)source;
    for (size_t i = 0; i < WIDTH; i++) dc_column_release(&self->columns[i]);
    dc_arena_release(&self->arena);
    free(self);
}

static dc_status bind_columns(pairs_source *self, const dc_read_request *request, dc_error *err)
{
    const dc_field all[] = {{"number", dc_type_simple(DC_INT64)},
                            {"word", dc_type_simple(DC_STRING)}};
    const dc_schema schema = {all, WIDTH};
    dc_stored_columns stored;
    DC_TRY(dc_stored_columns_init(&stored, &schema, &self->arena, err));
    for (size_t i = 0; i < WIDTH; i++) DC_TRY(dc_column_init(&self->columns[i], all[i].type, err));

    size_t count = request->columns ? request->column_count : WIDTH;
    dc_field *fields = dc_arena_alloc(&self->arena, count, sizeof *fields);
    self->views = (const dc_column **)dc_arena_alloc(&self->arena, count, sizeof(dc_column *));
    if (!fields || !self->views) return dc_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        size_t at = request->columns ? dc_stored_column_find(&stored, &request->columns[i]) : i;
        if (at == WIDTH) return dc_stored_column_excuse(&stored, &request->columns[i], false, err);
        fields[i] = all[at];
        self->views[i] = &self->columns[at];
    }
    self->base.schema = (dc_schema){fields, count};
    return DC_OK;
}

static dc_status load_file(pairs_source *self, dc_input *input, dc_error *err)
{
    if (input->size > MAX_FILE_BYTES)
        return dc_fail(err, DC_ERR_LIMIT, "\"%s\" is too large", input->name);
    char *text = dc_arena_bytes(&self->arena, input->size + 1);
    if (!text) return dc_fail_memory(err);
    DC_TRY(dc_input_read_at(input, 0, text, input->size, err));
    text[input->size] = '\0';
    if (!recognises(&(dc_file_sample){{text, input->size}}))
        return dc_fail(err, DC_ERR_CORRUPT, "\"%s\" holds no pairs", input->name);
    self->next_line = text + strlen(MAGIC);
    return DC_OK;
}

static dc_status open_source(const dc_read_request *request, dc_source **out, dc_error *err)
{
    static const dc_source_ops ops = {.next = source_next, .free = source_free};
    pairs_source *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->base = (dc_source){.ops = &ops, .name = request->input->name, .unit = "row"};
    self->settings = request->settings;
    dc_code st = load_file(self, request->input, err);
    if (st == DC_OK) st = bind_columns(self, request, err);
    if (st == DC_OK)
        *out = &self->base;
    else
        source_free(&self->base);
    return st;
}

static dc_status configure_writer(json_object *parameters, const dc_schema *schema,
                                  const dc_cast_rules *rules, dc_arena *arena,
                                  const void **settings, dc_error *err)
{
    return configure_reader(parameters, rules, arena, settings, err);
}

typedef struct pairs_sink {
    dc_sink base;
    const pairs_settings *settings;
    dc_output *output;
    dc_buf text;
} pairs_sink;

static dc_status sink_write(dc_sink *sink, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    pairs_sink *self = (pairs_sink *)sink;
    const dc_column *const *columns = batch->columns;
    if (batch->width != WIDTH ||
        !(dc_kind_is_integer(columns[0]->type->kind) || columns[0]->type->whole) ||
        !dc_kind_is_text(columns[1]->type->kind))
        return dc_fail(err, DC_ERR_CONFIG, "a pair is a whole number and a word");
    for (size_t row = 0; row < batch->rows; row++) {
        if (dc_column_is_null(columns[0], row) || dc_column_is_null(columns[1], row)) {
            dc_notes_dirty(notes, row, DC_WHOLE_ROW, "a pair holds no NULL");
            continue;
        }
        dc_slice word = DC_VALUES(columns[1], dc_slice)[row];
        DC_TRY(dc_value_print(columns[0], row, &self->text, err));
        DC_TRY(dc_buf_printf(&self->text, err, "%s%.*s\n", self->settings->separator,
                             (int)word.size, word.data));
    }
    return DC_OK;
}

static dc_status sink_finish(dc_sink *sink, json_object *result, dc_error *err)
{
    pairs_sink *self = (pairs_sink *)sink;
    DC_TRY(dc_output_write(self->output, MAGIC, strlen(MAGIC), err));
    return dc_output_write(self->output, self->text.data, self->text.size, err);
}

static void sink_free(dc_sink *sink)
{
    dc_buf_release(&((pairs_sink *)sink)->text);
    free(sink);
}

static dc_status open_sink(const dc_write_request *request, dc_sink **out, dc_error *err)
{
    static const dc_sink_ops ops = {.write = sink_write, .finish = sink_finish, .free = sink_free};
    pairs_sink *self = malloc(sizeof *self);
    if (!self) return dc_fail_memory(err);
    *self = (pairs_sink){{&ops}, request->settings, request->output};
    *out = &self->base;
    return DC_OK;
}

static const char *suffix(const void *settings)
{
    return ".pairs";
}

static dc_status read_back(const void *settings, json_object *parameters, dc_error *err)
{
    const pairs_settings *pairs = settings;
    return dc_json_set_text(parameters, "pairSeparator", pairs->separator, err);
}

static const dc_format_reader reader = {
    .options = options,
    .configure = configure_reader,
    .open = open_source,
};

static const dc_format_writer writer = {
    .options = options,
    .configure = configure_writer,
    .suffix = suffix,
    .open = open_sink,
    .read_back = read_back,
};

static const dc_hive_format in_hive = {
    .stored_as = "PAIRS",
    .output_format = "test.PairsOutputFormat",
    .classes = (const dc_hive_classes[]){{"test.PairsInputFormat", "test.PairsSerDe"}, {0}},
};

DC_DEFINE_FORMAT(pairs, "pairs", DC_CONTENT_TYPED, ".pairs", recognises, &reader, .writer = &writer,
                 .file_formats = (const char *const[]){"pairs", NULL}, .hive = &in_hive);
