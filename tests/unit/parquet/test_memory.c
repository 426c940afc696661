#include "format/parquet/format.h"
#include "unit/orc/write_memory.h"
#include "unit/parquet/tables.h"

/* As for a writer that keeps a file open for each of thousands of partitions. */
static void a_waiting_sink_stays_near_a_small_budget(void **state)
{
    const size_t budget = 64 << 10;
    dc_error err;
    table made;
    table_init(&made, LEDGER, 1 << 28);
    json_object *options = test_json("{'compress': 'zstd'}");
    measured_output output = {{&measuring, "table.parquet"}};
    dc_write_request request = {&(dc_context){0}, NULL, &output.output, budget};
    assert_ok(dc_parquet_writer.configure(options, &made.root.type->children, NULL, &made.arena,
                                          &request.settings, &err));

    dc_sink *sink;
    size_t held = allocated_bytes();
    assert_ok(dc_parquet_writer.open(&request, &sink, &err));
    held = allocated_bytes() - held;
    assert_in_range(held, 1, 8 << 10);
    for (size_t i = 0; i < 200; i++) {
        dc_batch batch = table_fill(&made, 20);
        size_t before = allocated_bytes();
        assert_ok(sink->ops->write(sink, &batch, &(dc_notes){0}, &err));
        held += allocated_bytes() - before;
        assert_in_range(held, 1, i == 0 ? budget / 2 : 2 * budget);
    }
    assert_true(output.output.size > budget);

    dc_sink_free(sink);
    json_object_put(options);
    table_release(&made);
}

static void a_row_group_stays_near_a_large_budget(void **state)
{
    const size_t budget = 8 << 20;
    dc_error err;
    table made;
    table_init(&made, LEDGER, 1 << 28);
    dc_batch batch = table_fill(&made, 30000);
    measured_output output = {{&measuring, "table.parquet"}};
    size_t before = allocated_bytes();
    assert_ok(write_table(&made, &batch, to_parquet("{}", budget, 12), &output.output, &err));
    assert_true(output.output.size > budget);
    assert_in_range(output.peak_bytes - before, budget / 2, 2 * budget);
    table_release(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_waiting_sink_stays_near_a_small_budget),
        cmocka_unit_test(a_row_group_stays_near_a_large_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
