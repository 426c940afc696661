/* SequenceFile and RCFile. The input is the file, and its last byte also chooses the job. */
#include <stdlib.h>

#include "format/sequence/format.h"
#include "types/cast.h"

enum {
    MAX_BATCHES = 8, /* a few bytes can hold a great many rows */
    BATCH_ROWS = 50,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Printing follows every slice and span. */
static dc_status print_batch(const dc_batch *batch, dc_buf *text, dc_error *err)
{
    for (size_t i = 0; i < batch->width; i++) {
        if (batch->columns[i]->rows != batch->rows) abort();
        for (size_t row = 0; row < batch->rows; row++, text->size = 0)
            if (!dc_column_is_null(batch->columns[i], row))
                DC_TRY(dc_value_print(batch->columns[i], row, text, err));
    }
    return DC_OK;
}

static void read_rows(const dc_read_request *request)
{
    dc_error err;
    dc_source *source;
    if (dc_sequence_reader.open(request, &source, &err) != DC_OK) return;
    dc_notes notes = {0};
    dc_buf text = {0};
    for (int i = 0; i < MAX_BATCHES; i++) {
        dc_batch batch;
        if (source->ops->next(source, BATCH_ROWS, &batch, &notes, &err) != DC_OK) break;
        if (batch.rows == 0 || print_batch(&batch, &text, &err) != DC_OK) break;
    }
    dc_buf_release(&text);
    dc_notes_release(&notes);
    dc_source_free(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const dc_context ctx;
    static const dc_cast_rules rules;
    static const char *const jobs[] = {
        "{}",
        "{\"checkFormat\": false, \"fieldDelimiter\": \"\\u0001\", \"escapeChar\": \"\\\\\"}",
        "{\"checkFormat\": false, \"fieldDelimiter\": \"~|\", \"shortRows\": \"null\"}",
    };
    if (size == 0) return 0;
    const dc_field item = {.type = dc_type_simple(DC_BINARY)};
    const dc_type array = {.kind = DC_ARRAY, .children = {&item, 1}};
    const dc_column_spec columns[] = {{.index = 2, .field.type = &array}, {.index = 0}};
    dc_read_request request = {.ctx = &ctx, .column_count = DC_COUNT(columns)};
    if (data[size - 1] % 2) request.columns = columns;

    dc_error err;
    dc_arena arena = {0};
    dc_buf ranges = {0};
    dc_slice bytes = {(const char *)data, size};
    json_object *job = json_tokener_parse(jobs[data[size - 1] % DC_COUNT(jobs)]);
    if (dc_sequence_reader.configure(job, &rules, &arena, &request.settings, &err) != DC_OK)
        abort();
    if (dc_input_over_memory("fuzz", bytes, &request.input, &err) == DC_OK &&
        dc_sequence_reader.split(&ctx, request.settings, request.input, 2, &ranges, &err) == DC_OK)
        for (size_t i = 0; i < DC_BUF_COUNT(&ranges, dc_file_range); i++) {
            request.range = &DC_BUF_ITEMS(&ranges, dc_file_range)[i];
            read_rows(&request);
        }
    json_object_put(job);
    dc_input_free(request.input);
    dc_buf_release(&ranges);
    dc_arena_release(&arena);
    return 0;
}
