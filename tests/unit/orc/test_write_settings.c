#include "format/orc/format.h"
#include "write_tables.h"

static dc_status configure(const dc_schema *schema, const char *options, dc_error *err)
{
    json_object *parameters = test_json(options);
    dc_arena arena = {0};
    const void *settings;
    dc_code st = dc_orc_writer.configure(parameters, schema, NULL, &arena, &settings, err);
    dc_arena_release(&arena);
    json_object_put(parameters);
    return st;
}

static void bad_options_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"{'compress': 'lzo'}", "compress"},
        {"{'orcCalendar': 'julian'}", "orcCalendar"},
        {"{'orcTimeZone': 'Asia/Shangai'}", "orcTimeZone"},
        {"{'bloomColumns': ['cent']}", "Did you mean \"cents\"?"},
        {"{'bloomColumns': 'text, list'}", "a nested column"},
        {"{'bloomFpp': 1}", "bloomFpp"},
        {"{'bloomFpp': 0}", "bloomFpp"},
        {"{'bloom.filter.fpp': '5%'}", "\"5%\""},
    };
    dc_error err;
    table made;
    table_init(&made, EVERY_TYPE, 1);
    const dc_schema *schema = &made.root.type->children;
    for (size_t i = 0; i < DC_COUNT(cases); i++)
        assert_fails(configure(schema, cases[i][0], &err), DC_ERR_CONFIG, cases[i][1]);
    assert_ok(
        configure(schema, "{'bloom.filter.columns': ' TEXT , day,', 'bloomFpp': 0.01}", &err));
    table_release(&made);
}

static void columns_that_orc_cannot_hold_are_named(void **state)
{
    dc_error err;
    dc_field fields[] = {{"id", dc_type_simple(DC_INT64)}, {"ID", dc_type_simple(DC_STRING)}};
    dc_schema schema = {fields, 2};
    assert_fails(configure(&schema, "{}", &err), DC_ERR_CONFIG, "two columns are named \"ID\"");
    fields[1] = (dc_field){"amount", dc_type_simple(DC_NUMERIC)};
    assert_fails(configure(&schema, "{}", &err), DC_ERR_CONFIG, "column \"amount\"");
    fields[1] = (dc_field){"opens", dc_type_simple(DC_TIME)};
    assert_fails(configure(&schema, "{}", &err), DC_ERR_CONFIG, "time of day");
    fields[1] = (dc_field){0};
    assert_fails(configure(&schema, "{}", &err), DC_ERR_CONFIG, "column 2");
    assert_fails(configure(&(dc_schema){0}, "{}", &err), DC_ERR_CONFIG, "list of columns");
}

static void unnamed_columns_get_hives_names(void **state)
{
    dc_error err;
    dc_field fields[] = {{NULL, dc_type_simple(DC_INT64)}, {NULL, dc_type_simple(DC_STRING)}};
    dc_type type = {.kind = DC_STRUCT, .children = {fields, 2}};
    dc_buf file = {0};
    assert_ok(write_to_memory(&(table){.root.type = &type}, NULL, (writing){"{}"}, &file, &err));
    assert_non_null(memmem(file.data, file.size, "\x05_col0\x1a\x05_col1", 13));
    dc_buf_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(columns_that_orc_cannot_hold_are_named),
        cmocka_unit_test(unnamed_columns_get_hives_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
