#include "format/orc/format.h"
#include "write_memory.h"

static void a_sink_with_few_rows_is_small(void **state)
{
    dc_error err;
    table made;
    table_init(&made, LEDGER, 1000);
    dc_batch batch = table_fill(&made, 20);
    json_object *options = test_json("{'compress': 'zstd'}");
    measured_output output = {{&measuring, "table.orc"}};
    dc_write_request request = {&(dc_context){0}, NULL, &output.output, 64 << 20};
    assert_ok(dc_orc_writer.configure(options, &made.root.type->children, NULL, &made.arena,
                                      &request.settings, &err));

    size_t before = allocated_bytes();
    dc_sink *sink;
    assert_ok(dc_orc_writer.open(&request, &sink, &err));
    assert_ok(sink->ops->write(sink, &batch, &(dc_notes){0}, &err));
    assert_in_range(allocated_bytes() - before, 1, 32 << 10);

    dc_sink_free(sink);
    json_object_put(options);
    table_release(&made);
}

static void a_wide_table_stays_near_its_budget(void **state)
{
    const size_t budget = 8 << 20;
    static const char *const types[] = {"string", "bigint", "decimal(38,2)", "timestamp"};
    dc_error err;
    dc_buf type = {0};
    for (size_t i = 0; i < 200; i++)
        assert_ok(dc_buf_printf(&type, &err, "%sc%zu:%s", i ? "," : "struct<", i, types[i % 4]));
    assert_ok(dc_buf_append_text(&type, ">", &err));

    for (uint64_t distinct = 200; distinct < 1 << 28; distinct <<= 20) {
        table made;
        table_init(&made, dc_buf_text(&type), distinct);
        dc_batch batch = table_fill(&made, 500);
        measured_output output = {{&measuring, "table.orc"}};
        size_t before = allocated_bytes();
        assert_ok(write_table(&made, &batch, (writing){"{}", budget, 70}, &output.output, &err));
        assert_true(output.output.size > 2 * budget);
        assert_in_range(output.peak_bytes - before, budget / 2, 2 * budget);
        table_release(&made);
    }
    dc_buf_release(&type);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sink_with_few_rows_is_small),
        cmocka_unit_test(a_wide_table_stays_near_its_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
