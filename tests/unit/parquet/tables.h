/* Seeded tables on their way to Parquet and back. The unit and fault tests share this header. */
#ifndef DC_TESTS_PARQUET_TABLES_H
#define DC_TESTS_PARQUET_TABLES_H

#include "format/parquet/format.h"
#include "types/cast.h"
#include "unit/orc/write_tables.h"

static inline void drop_null_keys(dc_column *column)
{
    if (column->type->kind == DC_MAP) column->children->has_nulls = false;
    for (size_t i = 0; i < column->type->children.count; i++) drop_null_keys(&column->children[i]);
}

static inline dc_batch table_fill_for_parquet(table *made, size_t rows)
{
    dc_batch batch = table_fill(made, rows);
    drop_null_keys(&made->root);
    return batch;
}

static inline writing to_parquet(const char *options, size_t memory_bytes, size_t repeats)
{
    return (writing){options, memory_bytes, repeats, .format = &dc_parquet_writer};
}

static inline dc_status print_rows(const dc_batch *batch, dc_buf *text, dc_error *err)
{
    for (size_t row = 0; row < batch->rows; row++)
        for (size_t i = 0; i < batch->width; i++) {
            DC_TRY(dc_value_print_json(batch->columns[i], row, false, text, err));
            DC_TRY(dc_buf_append_text(text, i + 1 < batch->width ? "," : "\n", err));
        }
    return DC_OK;
}

static inline dc_status print_range(const dc_read_request *request, size_t batch_rows, dc_buf *text,
                                    dc_error *err)
{
    dc_source *source;
    DC_TRY(dc_parquet_reader.open(request, &source, err));
    dc_notes notes = {0};
    dc_batch batch;
    dc_code st;
    do {
        st = source->ops->next(source, batch_rows, &batch, &notes, err);
        if (st == DC_OK) st = print_rows(&batch, text, err);
    } while (st == DC_OK && batch.rows > 0);
    assert_int_equal(dc_notes_count(&notes), 0);
    dc_source_free(source);
    return st;
}

/* Describes the file, splits it and prints each piece. */
static inline dc_status print_file(dc_slice bytes, size_t pieces, size_t batch_rows, dc_buf *text,
                                   dc_error *err)
{
    static const dc_context ctx;
    static const dc_cast_rules rules;
    const dc_format_reader *reader = &dc_parquet_reader;
    dc_read_request request = {.ctx = &ctx};
    dc_arena arena = {0};
    dc_buf ranges = {0};
    dc_file_summary summary;
    dc_code st = reader->configure(NULL, &rules, &arena, &request.settings, err);
    if (st == DC_OK) st = dc_input_over_memory("table.parquet", bytes, &request.input, err);
    if (st == DC_OK)
        st = reader->describe(&ctx, request.settings, request.input, &arena, &summary, err);
    if (st == DC_OK)
        st = reader->split(&ctx, request.settings, request.input, pieces, &ranges, err);
    for (size_t i = 0; st == DC_OK && i < DC_BUF_COUNT(&ranges, dc_file_range); i++) {
        request.range = &DC_BUF_ITEMS(&ranges, dc_file_range)[i];
        st = print_range(&request, batch_rows, text, err);
    }
    dc_input_free(request.input);
    dc_buf_release(&ranges);
    dc_arena_release(&arena);
    return st;
}

#endif
