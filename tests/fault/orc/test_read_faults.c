#include "fault/allocator.h"
#include "format/orc/format.h"
#include "unit/orc/sketch.h"

static void reading_survives_each_failed_allocation(void **state)
{
    for (size_t block_size = 0; block_size <= 32; block_size += 32) {
        sketch file = every_decoder(block_size);
        dc_slice bytes = sketch_finish(&file);
        for (long allowed = 0, failed = 1; failed; allowed++) {
            dc_error err;
            dc_buf text = {0};
            fail_allocation_after(allowed);
            dc_code st = read_as_text(bytes, (reading){0}, &text, &err);
            failed = allocation_failed();
            assert_int_equal(st, failed ? DC_ERR_MEMORY : DC_OK);
            if (!failed) assert_string_equal(dc_buf_text(&text), EVERY_DECODER_ROWS);
            dc_buf_release(&text);
        }
        sketch_release(&file);
    }
}

static void splitting_and_describing_survive_each_failed_allocation(void **state)
{
    dc_error err;
    dc_input *input;
    sketch file = every_decoder(32);
    assert_ok(dc_input_over_memory("sketch.orc", sketch_finish(&file), &input, &err));
    for (long allowed = 0, failed = 1; failed; allowed++) {
        dc_arena arena = {0};
        dc_buf ranges = {0};
        dc_file_summary summary = {0};
        fail_allocation_after(allowed);
        dc_code st = dc_orc_reader.split(NULL, NULL, input, 4, &ranges, &err);
        if (st == DC_OK) st = dc_orc_reader.describe(NULL, NULL, input, &arena, &summary, &err);
        failed = allocation_failed();
        assert_int_equal(st, failed ? DC_ERR_MEMORY : DC_OK);
        if (!failed) assert_int_equal(summary.rows, 2);
        dc_buf_release(&ranges);
        dc_arena_release(&arena);
    }
    dc_input_free(input);
    sketch_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_survives_each_failed_allocation),
        cmocka_unit_test(splitting_and_describing_survive_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
