#include "format/orc/format.h"
#include "write_tables.h"

#define WIDE_VALUES "struct<big:bigint,wide:double,text:string,bytes:binary,list:array<string>>"

static void helpers_make_the_same_file(void **state)
{
    static const char *const options[] = {"{'compress': 'snappy', 'bloomColumns': 'text'}",
                                          "{'compress': 'zstd'}", "{}"};
    dc_error err;
    dc_pool *helpers;
    assert_ok(dc_pool_new(3, &helpers, &err));
    table made;
    table_init(&made, WIDE_VALUES, 1 << 28);
    dc_batch batch = table_fill(&made, 11000);

    for (size_t i = 0; i < DC_COUNT(options); i++) {
        dc_buf alone = {0};
        dc_buf helped = {0};
        writing how = {options[i], 64 << 20, 4};
        assert_ok(write_to_memory(&made, &batch, how, &alone, &err));
        how.helpers = helpers;
        assert_ok(write_to_memory(&made, &batch, how, &helped, &err));
        assert_true(dc_slice_equal(dc_buf_slice(&alone), dc_buf_slice(&helped)));
        dc_buf_release(&alone);
        dc_buf_release(&helped);
    }
    table_release(&made);
    dc_pool_free(helpers);
}

static void an_abandoned_sink_waits_for_its_helpers(void **state)
{
    dc_error err;
    dc_context ctx = {0};
    assert_ok(dc_pool_new(2, &ctx.helpers, &err));
    table made;
    table_init(&made, WIDE_VALUES, 1 << 28);
    dc_batch batch = table_fill(&made, 40000);

    json_object *options = test_json("{'compress': 'zlib'}");
    dc_buf file = {0};
    dc_write_request request = {.ctx = &ctx, .memory_bytes = 64 << 20};
    assert_ok(dc_output_over_memory("table.orc", &file, &request.output, &err));
    assert_ok(dc_orc_writer.configure(options, &made.root.type->children, NULL, &made.arena,
                                      &request.settings, &err));
    dc_sink *sink;
    assert_ok(dc_orc_writer.open(&request, &sink, &err));
    assert_ok(sink->ops->write(sink, &batch, &(dc_notes){0}, &err));
    dc_sink_free(sink);
    assert_int_equal(file.size, 0);

    dc_pool_free(ctx.helpers);
    dc_output_free(request.output);
    json_object_put(options);
    table_release(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helpers_make_the_same_file),
        cmocka_unit_test(an_abandoned_sink_waits_for_its_helpers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
