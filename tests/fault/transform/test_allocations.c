/* Casts and transformers either give their whole result or report that memory ran out. */
#include "check.h"
#include "fault/allocator.h"
#include "transform/transform.h"
#include "unit/types/outcome.h"

typedef struct example {
    const char *text;
    const char *via;
    const char *to;
    const char *setting;
    const char *transformer; /* applied to the text in place of the casts */
    const char *expected;
} example;

static const example examples[] = {
    {"1.005", "double", "decimal(5,2)", "{}", NULL, "1.01 [0 ]\n"},
    {"x", "long", "int", "{}", NULL, "null [2 not a number, which long needs]\n"},
    {"1.234,5", "double", "varchar(9)",
     "{'decimalSeparator': ',', 'thousandsSeparator': '.', 'decimalFormat': '#,##0.00'}", NULL,
     "\"1,234.50\"\n"},
    {"9.7.2031", "date", "string", "{'dateFormat': 'dd.MM.yyyy'}", NULL, "\"09.07.2031\"\n"},
    {"{\"a\":[1.25],\"b\":{\"k\":\"AQ==\"}}", "struct<a:array<double>,b:map<string,binary>>",
     "struct<b:map<string,binary>,a:array<decimal(2,1)>>", "{}", NULL,
     "{\"b\":{\"k\":\"AQ==\"},\"a\":[1.3]} [0 ]\n"},
    {"ab", NULL, NULL, "{}",
     "{'name': 'dx_pad', 'parameter': {'columnIndex': 0, 'paras': ['l', '3', '0']}}", "\"0ab\"\n"},
    {"ab", NULL, NULL, "{}",
     "{'name': 'dx_filter', 'parameter': {'columnIndex': 0, 'paras': ['like', 'a.']}}",
     "\"ab\" [3 ]\n"},
    {"abc", NULL, NULL, "{}",
     "{'name': 'dx_mask', 'parameter': {'columnIndex': 0, 'paras': ['1', '1']}}", "\"a*c\"\n"},
    {"2.5", NULL, NULL, "{}",
     "{'name': 'dx_decimal', 'parameter': {'columnIndex': 0, 'paras': ['1', '0', 'HALF_EVEN']}}",
     "2 [0 ]\n"},
};

typedef struct attempt {
    json_object *setting;
    json_object *entry;
    dc_arena arena;
    dc_cast_rules rules;
    dc_column in;
    dc_cast *cast;
    dc_transform *transform;
    dc_notes notes;
    dc_buf text;
} attempt;

static dc_status transform(attempt *a, dc_error *err)
{
    const dc_transformer *transformer;
    const dc_column *out;
    DC_TRY(dc_transformer_read(a->entry, &a->rules, &a->arena, &transformer, err));
    DC_TRY(dc_transform_new(transformer, a->in.type, &a->transform, err));
    DC_TRY(dc_transform_run(a->transform, &a->in, &a->notes, &out, err));
    return a->notes.lost ? dc_fail_memory(err) : describe_row(out, 0, &a->notes, &a->text, err);
}

static dc_status run(const example *e, attempt *a, dc_error *err)
{
    DC_TRY(dc_cast_rules_init(NULL, a->setting, &a->arena, &a->rules, err));
    DC_TRY(dc_column_init(&a->in, dc_type_simple(DC_STRING), err));
    DC_TRY(dc_column_start(&a->in, 1, err));
    DC_TRY(dc_column_set_bytes(&a->in, 0, dc_slice_of(e->text), err));
    if (a->entry) return transform(a, err);

    const dc_type *via;
    const dc_type *to;
    DC_TRY(dc_type_parse(e->via, DC_NAMES_READER, &a->arena, &via, err));
    DC_TRY(dc_type_parse(e->to, DC_NAMES_HIVE, &a->arena, &to, err));
    DC_TRY(dc_cast_new_via(a->in.type, via, &a->rules, to, &a->rules, &a->cast, err));
    return describe_cast(a->cast, &a->in, &a->text, err);
}

static void release(attempt *a)
{
    dc_cast_free(a->cast);
    dc_transform_free(a->transform);
    dc_column_release(&a->in);
    dc_notes_release(&a->notes);
    dc_buf_release(&a->text);
    dc_arena_release(&a->arena);
    json_object_put(a->setting);
    json_object_put(a->entry);
}

static void each_failed_allocation_is_reported(void **state)
{
    for (const example *e = examples; e < examples + DC_COUNT(examples); e++)
        for (long allowed = 0, failed = 1; failed; allowed++) {
            dc_error err;
            attempt a = {test_json(e->setting), e->transformer ? test_json(e->transformer) : NULL};
            fail_allocation_after(allowed);
            dc_code st = run(e, &a, &err);
            failed = allocation_failed();
            assert_int_equal(st, failed ? DC_ERR_MEMORY : DC_OK);
            if (!failed) assert_string_equal(dc_buf_text(&a.text), e->expected);
            release(&a);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_failed_allocation_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
