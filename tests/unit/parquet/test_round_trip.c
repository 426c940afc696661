#include "format/parquet/format.h"
#include "unit/parquet/tables.h"

static void check_round_trip(uint64_t seed, size_t rows, writing how)
{
    dc_error err;
    table made;
    table_init(&made, EVERY_TYPE, seed % 2 ? 9 : 1 << 28);
    made.seed = seed;
    dc_batch batch = table_fill_for_parquet(&made, rows);
    dc_buf file = {0}, expected = {0}, found = {0};
    assert_ok(write_to_memory(&made, &batch, how, &file, &err));
    for (size_t i = 0; i < how.repeats; i++) assert_ok(print_rows(&batch, &expected, &err));
    assert_ok(print_file(dc_buf_slice(&file), 1 + seed % 4, 1 + seed * 331 % 3000, &found, &err));
    assert_string_equal(dc_buf_text(&found), dc_buf_text(&expected));
    dc_buf_release(&file);
    dc_buf_release(&expected);
    dc_buf_release(&found);
    table_release(&made);
}

static void every_type_comes_back_in_any_memory_and_any_pieces(void **state)
{
    static const char *const options[] = {
        "{}", "{'compress': 'snappy', 'parquetDecimal': 'integer'}",
        "{'compress': 'lz4', 'parquetDecimal': 'binary', 'parquetCalendar': 'hybrid'}"};
    static const size_t memory[] = {0, 200 << 10, 1 << 20, 64 << 20};
    for (uint64_t seed = 1; seed <= 12; seed++)
        check_round_trip(seed, 1100, to_parquet(options[seed % 3], memory[seed / 3 % 4], 3));
}

static void a_file_may_have_no_rows(void **state)
{
    check_round_trip(1, 1, to_parquet("{}", 1 << 20, 0));
}

static void a_null_key_makes_only_its_row_dirty(void **state)
{
    dc_error err;
    table made;
    table_init(&made, "struct<pairs:map<int,int>>", 1);
    dc_batch batch = table_fill_for_parquet(&made, 3);
    dc_column *pairs = made.root.children;
    pairs->has_nulls = pairs->children[1].has_nulls = false;
    for (uint32_t row = 0; row < 3; row++) {
        DC_VALUES(pairs, dc_span)[row] = (dc_span){row, 1};
        DC_VALUES(&pairs->children[0], int64_t)
        [row] = DC_VALUES(&pairs->children[1], int64_t)[row] = row;
    }
    dc_column_set_null(&pairs->children[0], 1);

    dc_buf file = {0}, text = {0};
    dc_notes notes = {0};
    dc_sink *sink;
    dc_write_request request = {.ctx = &(dc_context){0}, .memory_bytes = 1 << 20};
    assert_ok(dc_output_over_memory("table.parquet", &file, &request.output, &err));
    assert_ok(dc_parquet_writer.configure(NULL, &made.root.type->children, NULL, &made.arena,
                                          &request.settings, &err));
    assert_ok(dc_parquet_writer.open(&request, &sink, &err));
    assert_ok(sink->ops->write(sink, &batch, &notes, &err));
    assert_ok(sink->ops->finish(sink, NULL, &err));
    assert_int_equal(dc_notes_count(&notes), 1);
    assert_int_equal(DC_BUF_ITEMS(&notes.items, dc_note)->kind, DC_NOTE_DIRTY);
    assert_int_equal(DC_BUF_ITEMS(&notes.items, dc_note)->row, 1);
    assert_ok(print_file(dc_buf_slice(&file), 1, 10, &text, &err));
    assert_string_equal(dc_buf_text(&text), "{\"0\":0}\n{\"2\":2}\n");

    dc_sink_free(sink);
    dc_output_free(request.output);
    dc_notes_release(&notes);
    dc_buf_release(&file);
    dc_buf_release(&text);
    table_release(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_comes_back_in_any_memory_and_any_pieces),
        cmocka_unit_test(a_file_may_have_no_rows),
        cmocka_unit_test(a_null_key_makes_only_its_row_dirty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
