#include "format/orc/format.h"
#include "write_tables.h"

static void assert_same_value(const dc_column *a, size_t a_row, const dc_column *b, size_t b_row)
{
    const dc_type *type = a->type;
    assert_int_equal(dc_column_is_null(a, a_row), dc_column_is_null(b, b_row));
    if (dc_column_is_null(a, a_row)) return;

    if (dc_kind_is_nested(type->kind)) {
        bool is_struct = type->kind == DC_STRUCT;
        dc_span left = is_struct ? (dc_span){(uint32_t)a_row, 1} : DC_VALUES(a, dc_span)[a_row];
        dc_span right = is_struct ? (dc_span){(uint32_t)b_row, 1} : DC_VALUES(b, dc_span)[b_row];
        assert_int_equal(left.count, right.count);
        for (size_t i = 0; i < type->children.count; i++)
            for (size_t item = 0; item < left.count; item++)
                assert_same_value(&a->children[i], left.start + item, &b->children[i],
                                  right.start + item);
    } else if (dc_kind_is_text(type->kind) || type->kind == DC_BINARY) {
        assert_true(dc_slice_equal(DC_VALUES(a, dc_slice)[a_row], DC_VALUES(b, dc_slice)[b_row]));
    } else {
        size_t width = dc_type_width(type);
        size_t used = type->kind == DC_TIMESTAMP ? sizeof(int64_t) + sizeof(int32_t) : width;
        assert_memory_equal(a->values.data + a_row * width, b->values.data + b_row * width, used);
    }
}

static void assert_file_holds(const dc_buf *file, const dc_batch *batch, size_t repeats)
{
    dc_error err;
    dc_context ctx = {0};
    dc_arena arena = {0};
    dc_notes notes = {0};
    dc_read_request request = {.ctx = &ctx};
    dc_source *source;
    assert_ok(dc_orc_reader.configure(NULL, &(dc_cast_rules){0}, &arena, &request.settings, &err));
    assert_ok(dc_input_over_memory("table.orc", dc_buf_slice(file), &request.input, &err));
    assert_ok(dc_orc_reader.open(&request, &source, &err));
    assert_int_equal(source->schema.count, batch->width);
    for (size_t i = 0; i < batch->width; i++)
        assert_true(dc_type_equal(source->schema.fields[i].type, batch->columns[i]->type));

    size_t rows = 0;
    for (dc_batch got = {.rows = 1}; got.rows > 0; rows += got.rows) {
        assert_ok(source->ops->next(source, DC_BATCH_ROWS, &got, &notes, &err));
        for (size_t row = 0; row < got.rows; row++)
            for (size_t i = 0; i < batch->width; i++)
                assert_same_value(batch->columns[i], (rows + row) % batch->rows, got.columns[i],
                                  row);
    }
    assert_int_equal(rows, batch->rows * repeats);
    assert_int_equal(dc_notes_count(&notes), 0);

    dc_source_free(source);
    dc_input_free(request.input);
    dc_arena_release(&arena);
}

static void round_trip(table *made, size_t rows, writing how)
{
    dc_error err;
    dc_buf file = {0};
    dc_batch batch = table_fill(made, rows);
    assert_ok(write_to_memory(made, &batch, how, &file, &err));
    assert_file_holds(&file, &batch, how.repeats);
    dc_buf_release(&file);
}

static void every_type_comes_back_under_every_codec(void **state)
{
    static const char *const options[] = {
        "{}",
        "{'compress': 'zlib', 'orcCalendar': 'proleptic'}",
        "{'compress': 'snappy', 'bloomColumns': ['text', 'huge', 'day', 'wide']}",
        "{'compress': 'lz4', 'orcTimeZone': 'GMT+8'}",
        "{'compress': 'zstd'}",
    };
    table made;
    table_init(&made, EVERY_TYPE, 1);
    for (size_t i = 0; i < DC_COUNT(options); i++) {
        made.distinct_strings = i % 2 ? 1 << 28 : 300;
        round_trip(&made, 12345, (writing){options[i], i < 3 ? 64 << 20 : 200 << 10, 1});
    }
    table_release(&made);
}

static void batches_of_any_size_join_up(void **state)
{
    static const size_t sizes[] = {0, 1, 2, 3, 7, 9, 511, 513, 1025, 5000};
    table made;
    table_init(&made, EVERY_TYPE, 50);
    for (size_t i = 0; i < DC_COUNT(sizes); i++) {
        round_trip(&made, sizes[i], (writing){"{'compress': 'snappy'}", 64 << 20, 4});
        round_trip(&made, sizes[i], (writing){"{}", 0, 1});
    }
    table_release(&made);
}

static void integers_of_every_shape_come_back(void **state)
{
    table made;
    table_init(&made, "struct<a:bigint,b:bigint,c:bigint,d:int,e:smallint,f:tinyint>", 1);
    for (int i = 0; i < 8; i++) round_trip(&made, 60000, (writing){"{}", 64 << 20, 1});
    table_release(&made);
}

static void a_dictionary_can_fail_after_several_groups(void **state)
{
    dc_error err;
    table made;
    table_init(&made, "struct<text:string>", 1);
    dc_batch batch = table_fill(&made, 0);
    dc_column *column = &made.root.children[0];
    batch.rows = 65000;
    assert_ok(dc_column_start(column, batch.rows, &err));
    for (size_t row = 0; row < batch.rows; row++) {
        const char *text = dc_arena_printf(&column->heap, "%zu", row < 10500 ? row % 3 : row);
        DC_VALUES(column, dc_slice)[row] = dc_slice_of(text);
    }

    dc_buf file = {0};
    assert_ok(write_to_memory(&made, &batch, (writing){"{}", 64 << 20, 1}, &file, &err));
    assert_file_holds(&file, &batch, 1);
    dc_buf_release(&file);
    table_release(&made);
}

/* Around each time that a file cannot hold. */
static void make_awkward(dc_column *column)
{
    static const int64_t seconds[] = {-1, -2, 6 * -3600 - 1, 1930789800 /* 2031-03-09 02:30 */,
                                      (DC_GREGORIAN_START_DAY - 3LL) * DC_DAY_SECONDS + 7};
    for (size_t row = 0; row < column->rows; row++) {
        if (column->type->kind == DC_DATE)
            DC_VALUES(column, int64_t)[row] = DC_GREGORIAN_START_DAY - (int64_t)(row % 13);
        if (column->type->kind == DC_TIMESTAMP)
            DC_VALUES(column, dc_timestamp)[row].seconds = seconds[row % DC_COUNT(seconds)];
    }
    for (size_t i = 0; i < column->type->children.count; i++) make_awkward(&column->children[i]);
}

static void the_sink_says_what_a_reader_will_get(void **state)
{
    static const char *const choices[] = {"{}", "{'orcTimeZone': 'America/Chicago'}"};
    dc_error err;
    table made;
    table_init(&made, "struct<n:int,d:date,t:timestamp,m:map<int,struct<d:date,t:timestamp>>>", 1);
    dc_batch batch = table_fill(&made, 500);
    make_awkward(&made.root);
    for (size_t i = 0; i < DC_COUNT(choices); i++) {
        json_object *options = test_json(choices[i]);
        dc_buf files[2] = {0};
        size_t note_counts[2];
        for (size_t rehearsal = 0; rehearsal < 2; rehearsal++) {
            dc_write_request request = {
                .ctx = &(dc_context){0}, .memory_bytes = 1 << 20, .rehearsal = rehearsal};
            dc_notes notes = {0};
            dc_sink *sink;
            assert_ok(dc_output_over_memory("t.orc", &files[rehearsal], &request.output, &err));
            assert_ok(dc_orc_writer.configure(options, &made.root.type->children, NULL, &made.arena,
                                              &request.settings, &err));
            assert_ok(dc_orc_writer.open(&request, &sink, &err));
            assert_ok(sink->ops->write(sink, &batch, &notes, &err));
            assert_ok(sink->ops->finish(sink, NULL, &err));

            assert_non_null(sink->stored);
            assert_ptr_equal(sink->stored[0], batch.columns[0]);
            dc_batch stored = {.rows = batch.rows, .width = batch.width, .columns = sink->stored};
            assert_file_holds(&files[0], &stored, 1);
            note_counts[rehearsal] = dc_notes_count(&notes);
            dc_notes_release(&notes);
            dc_sink_free(sink);
            dc_output_free(request.output);
        }
        assert_true(note_counts[0] > 0 && note_counts[0] == note_counts[1]);
        assert_true(files[1].size < files[0].size / 10);
        dc_buf_release(&files[0]);
        dc_buf_release(&files[1]);
        json_object_put(options);
    }
    table_release(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_comes_back_under_every_codec),
        cmocka_unit_test(batches_of_any_size_join_up),
        cmocka_unit_test(integers_of_every_shape_come_back),
        cmocka_unit_test(a_dictionary_can_fail_after_several_groups),
        cmocka_unit_test(the_sink_says_what_a_reader_will_get),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
