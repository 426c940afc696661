/* Stored values that are unusual, or that their column cannot hold. */
#include "format/orc/format.h"
#include "unit/orc/sketch.h"

static void expect_as(sketch *file, reading how, const char *rows)
{
    dc_error err;
    dc_buf text = {0};
    assert_ok(read_as_text(sketch_finish(file), how, &text, &err));
    assert_string_equal(dc_buf_text(&text), rows);
    dc_buf_release(&text);
}

static void expect_take(sketch *file, const char *rows)
{
    expect_as(file, (reading){0}, rows);
    sketch_release(file);
}

static void values_cross_the_borders_of_chunks(void **state)
{
    for (size_t block_size = 0; block_size < 50; block_size += 1 + block_size / 4) {
        sketch file = every_decoder(block_size);
        expect_take(&file, EVERY_DECODER_ROWS);
    }
}

static void decimals_are_brought_to_the_columns_scale(void **state)
{
    for (uint64_t precision = 9; precision <= 38; precision += 29) {
        sketch file =
            one_column(7, (sketch_type){DC_ORC_DECIMAL, .precision = precision, .scale = 3});
        add_integers(&file, DC_ORC_DATA, DECIMALS, LIST(25, 4, -7, 10005, -10005, 12300, 0));
        add_integers(&file, DC_ORC_SECONDARY, SIGNED, LIST(1, 0, -2, 4, 4, 5, INT64_MIN));
        expect_take(&file,
                    "2.500\n4.000\n-700.000\n1.001(rounded)\n-1.001(rounded)\n0.123\n0.000\n");
    }
}

static void decimals_with_too_many_digits_are_dirty(void **state)
{
    sketch file = one_column(7, (sketch_type){DC_ORC_DECIMAL, .precision = 5, .scale = 2});
    add_integers(&file, DC_ORC_DATA, DECIMALS,
                 LIST(99999, -99999, 100000, -100000, -1000, 999995, INT64_MIN));
    add_integers(&file, DC_ORC_SECONDARY, SIGNED, LIST(2, 2, 2, 2, 0, 3, 2));
    expect_take(&file, "999.99\n-999.99\nNULL(dirty)\nNULL(dirty)\nNULL(dirty)\nNULL(dirty)\n"
                       "NULL(dirty)\n");

    file = one_column(3, (sketch_type){DC_ORC_DECIMAL, .precision = 20, .scale = 18});
    add_integers(&file, DC_ORC_DATA, DECIMALS, LIST(-99, -100, 100));
    add_integers(&file, DC_ORC_SECONDARY, SIGNED, LIST(0, 0, 0));
    expect_take(&file, "-99.000000000000000000\nNULL(dirty)\nNULL(dirty)\n");
}

static void unbounded_decimals_keep_their_own_scales(void **state)
{
    sketch file = one_column(4, (sketch_type){DC_ORC_DECIMAL});
    add_integers(&file, DC_ORC_DATA, DECIMALS, LIST(123456789012, -5, 3, 1));
    add_integers(&file, DC_ORC_SECONDARY, SIGNED, LIST(12, 0, -2, 1001));
    expect_take(&file, "0.123456789012\n-5\n300\nNULL(dirty)\n");
}

static void integers_outside_their_type_are_dirty(void **state)
{
    sketch file = one_column(5, (sketch_type){DC_ORC_SHORT});
    add_stream(&file, DC_ORC_PRESENT, BYTES("\xFF\x78"));
    add_integers(&file, DC_ORC_DATA, SIGNED, LIST(32767, 32768, -32768, -32769));
    expect_take(&file, "NULL\n32767\nNULL(dirty)\n-32768\nNULL(dirty)\n");
}

static void a_nested_value_is_noted_on_its_row(void **state)
{
    sketch file = {.rows = 5};
    add_type(&file, (sketch_type){DC_ORC_STRUCT, {1, 2}, {"a", "b"}});
    add_type(&file, (sketch_type){DC_ORC_LONG});
    add_integers(&file, DC_ORC_DATA, SIGNED, LIST(1, 2, 3, 4, 5));
    add_type(&file, (sketch_type){DC_ORC_LIST, {3}});
    add_stream(&file, DC_ORC_PRESENT, BYTES("\xFF\xB8"));
    add_integers(&file, DC_ORC_LENGTH, UNSIGNED, LIST(2, 0, 2, 0));
    add_type(&file, (sketch_type){DC_ORC_INT});
    add_integers(&file, DC_ORC_DATA, SIGNED, LIST(7, 8, INT64_MAX, 9));
    expect_take(&file, "1|[7,8]\n2|NULL\n3|[]\n4|[null,9](dirty)\n5|[]\n");
}

static void text_that_is_not_utf8_is_dirty_unless_read_as_bytes(void **state)
{
    for (uint64_t entries = 0; entries <= 3; entries += 3) {
        /* End to end, these are valid. */
        sketch file = one_column(3, (sketch_type){DC_ORC_STRING, .dictionary_size = entries});
        add_stream(&file, entries ? DC_ORC_DICTIONARY_DATA : DC_ORC_DATA, BYTES("ok\xC3\xA9"));
        add_integers(&file, DC_ORC_LENGTH, UNSIGNED, LIST(2, 1, 1));
        if (entries) add_integers(&file, DC_ORC_DATA, UNSIGNED, LIST(0, 1, 2));
        dc_column_spec bytes = {.field.type = dc_type_simple(DC_BINARY)};
        expect_as(&file, (reading){.columns = &bytes, .column_count = 1}, "b2s=\nww==\nqQ==\n");
        expect_take(&file, "ok\nNULL(dirty)\nNULL(dirty)\n");
    }
}

static void the_calendar_comes_from_the_footer_or_else_the_writer(void **state)
{
    enum {
        PROLEPTIC_DAY = -281071, /* 1200-06-15 */
        HYBRID_DAY = PROLEPTIC_DAY + 7,
    };
    static const int64_t cases[][3] = {
        {DC_ORC_JULIAN_GREGORIAN, 1, HYBRID_DAY},
        {DC_ORC_PROLEPTIC_GREGORIAN, DC_ORC_WRITER_JAVA, PROLEPTIC_DAY},
        {DC_ORC_UNKNOWN_CALENDAR, DC_ORC_WRITER_JAVA, HYBRID_DAY},
        {DC_ORC_UNKNOWN_CALENDAR, 1, PROLEPTIC_DAY},
    };
    for (size_t i = 0; i < DC_COUNT(cases); i++) {
        sketch file = one_column(4, (sketch_type){DC_ORC_DATE});
        add_integers(&file, DC_ORC_DATA, SIGNED, LIST(cases[i][2], 22469, 2932897, INT64_MIN));
        put_number(&file.footer, DC_ORC_FOOTER_CALENDAR, (uint64_t)cases[i][0]);
        put_number(&file.footer, DC_ORC_FOOTER_WRITER, (uint64_t)cases[i][1]);
        expect_take(&file, "1200-06-15\n2031-07-09\nNULL(dirty)\nNULL(dirty)\n");
    }
}

static void a_julian_leap_day_counts_as_changed(void **state)
{
    sketch file = one_column(3, (sketch_type){DC_ORC_DATE});
    add_integers(&file, DC_ORC_DATA, SIGNED, LIST(-171597, -171596, -171595));
    expect_take(&file, "1500-02-28\n1500-03-01(changed)\n1500-03-01\n");
}

static void fractions_before_1970_are_read_as_each_writer_stores_them(void **state)
{
    int64_t before = -DC_ORC_TIMESTAMP_BASE - 10;
    sketch file = one_column(6, (sketch_type){DC_ORC_TIMESTAMP});
    add_integers(&file, DC_ORC_DATA, SIGNED, LIST(before, before, before, 0, INT64_MAX, INT64_MIN));
    add_integers(&file, DC_ORC_SECONDARY, UNSIGNED,
                 LIST(25 << 3 | 6, 999999 << 3, -75 * 8 + 6, 10 << 3 | 7, 0, 0));
    put_bytes(&file.stripe_footer, DC_ORC_STRIPE_FOOTER_WRITER_ZONE, BYTES("UTC"));
    expect_take(&file, "1969-12-31 23:59:49.25\n1969-12-31 23:59:50.000999999\n"
                       "1969-12-31 23:59:49.25\nNULL(dirty)\nNULL(dirty)\nNULL(dirty)\n");
}

static void a_file_that_names_no_zone_is_read_in_the_one_given(void **state)
{
    reading in_chicago = {.parameters = test_json("{'orcTimeZone': 'America/Chicago'}")};
    for (int named = 0; named <= 1; named++) {
        sketch file = one_column(1, (sketch_type){DC_ORC_TIMESTAMP});
        add_integers(&file, DC_ORC_DATA, SIGNED, LIST(INT64_C(181) * 86400));
        add_integers(&file, DC_ORC_SECONDARY, UNSIGNED, LIST(0));
        if (named) put_bytes(&file.stripe_footer, DC_ORC_STRIPE_FOOTER_WRITER_ZONE, BYTES("PRC"));
        expect_as(&file, in_chicago, named ? "2015-07-01 00:00:00\n" : "2015-07-01 01:00:00\n");
        if (named) {
            expect_take(&file, "2015-07-01 00:00:00\n");
            continue;
        }
        dc_error err;
        dc_buf text = {0};
        assert_fails(read_as_text(sketch_finish(&file), (reading){0}, &text, &err), DC_ERR_CONFIG,
                     "does not name the time zone");
        dc_buf_release(&text);
        sketch_release(&file);
    }
    json_object_put(in_chicago.parameters);
}

static void columns_come_by_index_or_name_in_any_order(void **state)
{
    const dc_column_spec columns[] = {
        {.index = 5}, {{"E"}, -1}, {{"a"}, 5}, {{"new"}, -1}, {.index = 6}};
    reading how = {test_json("{'onMissingColumn': 'null'}"), columns, DC_COUNT(columns)};
    sketch file = every_decoder(0);
    expect_as(&file, how, "25|0.5|25|NULL|NULL\n0.04|-2.5|0.04|NULL|NULL\n");
    sketch_release(&file);
    json_object_put(how.parameters);
}

static void a_stripe_belongs_to_the_range_that_holds_its_first_byte(void **state)
{
    sketch file = every_decoder(0);
    expect_as(&file, (reading){.range = &(dc_file_range){0, 3}}, "");
    expect_as(&file, (reading){.range = &(dc_file_range){3, 4}}, EVERY_DECODER_ROWS);
    expect_as(&file, (reading){.range = &(dc_file_range){4, 1000}}, "");
    sketch_release(&file);
}

static void a_batch_of_long_values_ends_early(void **state)
{
    enum {
        ROWS = 130,
        VALUE_BYTES = 1 << 20
    };
    static const char value[VALUE_BYTES];
    sketch file = one_column(ROWS, (sketch_type){DC_ORC_BINARY, .dictionary_size = 1});
    add_stream(&file, DC_ORC_DATA, BYTES("\x7F\x00\x00"));
    add_stream(&file, DC_ORC_DICTIONARY_DATA, (dc_slice){value, sizeof value});
    add_integers(&file, DC_ORC_LENGTH, UNSIGNED, LIST(VALUE_BYTES));

    dc_error err;
    dc_arena arena = {0};
    dc_read_request request = {.ctx = &(dc_context){0}};
    dc_source *source;
    assert_ok(dc_orc_reader.configure(NULL, &(dc_cast_rules){0}, &arena, &request.settings, &err));
    assert_ok(dc_input_over_memory("long", sketch_finish(&file), &request.input, &err));
    assert_ok(dc_orc_reader.open(&request, &source, &err));
    for (size_t done = 0; done < ROWS;) {
        dc_batch batch;
        assert_ok(source->ops->next(source, DC_BATCH_ROWS, &batch, &(dc_notes){0}, &err));
        assert_in_range(batch.rows, 1, DC_BATCH_BYTES / VALUE_BYTES);
        assert_int_equal(batch.first_position, done + 1);
        assert_int_equal(batch.bytes, batch.rows * VALUE_BYTES);
        done += batch.rows;
    }
    dc_source_free(source);
    dc_input_free(request.input);
    dc_arena_release(&arena);
    sketch_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_cross_the_borders_of_chunks),
        cmocka_unit_test(decimals_are_brought_to_the_columns_scale),
        cmocka_unit_test(decimals_with_too_many_digits_are_dirty),
        cmocka_unit_test(unbounded_decimals_keep_their_own_scales),
        cmocka_unit_test(integers_outside_their_type_are_dirty),
        cmocka_unit_test(a_nested_value_is_noted_on_its_row),
        cmocka_unit_test(text_that_is_not_utf8_is_dirty_unless_read_as_bytes),
        cmocka_unit_test(the_calendar_comes_from_the_footer_or_else_the_writer),
        cmocka_unit_test(a_julian_leap_day_counts_as_changed),
        cmocka_unit_test(fractions_before_1970_are_read_as_each_writer_stores_them),
        cmocka_unit_test(a_file_that_names_no_zone_is_read_in_the_one_given),
        cmocka_unit_test(columns_come_by_index_or_name_in_any_order),
        cmocka_unit_test(a_stripe_belongs_to_the_range_that_holds_its_first_byte),
        cmocka_unit_test(a_batch_of_long_values_ends_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
