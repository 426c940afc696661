#include "check.h"
#include "engine/joined_batch.h"
#include "types/cast.h"

/* Three rows of array<struct<s:string>>: [{text}, NULL], NULL and []. All that a producer may
 * leave undefined is wild. */
static void fill(dc_column *list, char *text)
{
    dc_error err;
    dc_column *record = &list->children[0], *string = &record->children[0];
    assert_ok(dc_column_start(list, 3, &err));
    assert_ok(dc_column_start(record, 3, &err));
    assert_ok(dc_column_start(string, 3, &err));
    memset(list->values.data, 0x7f, list->values.size);
    memset(string->values.data, 0x7f, string->values.size);
    DC_VALUES(list, dc_span)[0] = (dc_span){1, 2};
    dc_column_set_null(list, 1);
    DC_VALUES(list, dc_span)[2] = (dc_span){0, 0};
    DC_VALUES(string, dc_slice)[1] = dc_slice_of(text);
    dc_column_set_null(record, 2);
}

static void joined_rows_outlive_their_batches(void **state)
{
    dc_error err;
    dc_arena arena = {0};
    const dc_type *type;
    dc_column list;
    assert_ok(dc_type_parse("array<struct<s:string>>", DC_NAMES_HIVE, &arena, &type, &err));
    assert_ok(dc_column_init(&list, type, &err));
    const dc_column *columns[] = {&list};
    dc_joined_batch joined = {0};
    dc_notes notes = {0};
    dc_buf expected = {0}, printed = {0};
    char text[DC_PAD] = "";

    for (size_t i = 0; i < 2; i++) {
        text[0] = (char)('a' + i);
        fill(&list, text);
        for (size_t row = 0; row < 3; row += 2)
            assert_ok(dc_value_print(&list, row, &expected, &err));
        dc_notes_clear(&notes);
        dc_notes_dirty(&notes, 1, 0, "reason %s", text);
        dc_batch batch = {.rows = 3, .width = 1, .columns = columns, .first_position = 1 + 10 * i};
        assert_true(dc_joined_batch_matches(&joined, &batch));
        assert_ok(dc_joined_batch_add(&joined, &batch, &notes, &err));
    }
    text[0] = '?';
    dc_notes_clear(&notes);
    dc_joined_batch_notes(&joined, &notes);

    assert_int_equal(joined.batch.rows, 6);
    for (size_t row = 0; row < 6; row++) {
        const dc_column *column = joined.batch.columns[0];
        assert_int_equal(joined.batch.positions[row], 1 + row / 3 * 10 + row % 3);
        assert_int_equal(dc_column_is_null(column, row), row % 3 == 1);
        if (row % 3 != 1) assert_ok(dc_value_print(column, row, &printed, &err));
    }
    assert_string_equal(dc_buf_text(&printed), dc_buf_text(&expected));
    const dc_note *noted = DC_BUF_ITEMS(&notes.items, dc_note);
    assert_int_equal(dc_notes_count(&notes), 2);
    assert_string_equal(noted[0].reason, "reason a");
    assert_int_equal(noted[1].row, 4);

    dc_buf_release(&expected);
    dc_buf_release(&printed);
    dc_notes_release(&notes);
    dc_joined_batch_release(&joined);
    dc_column_release(&list);
    dc_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(joined_rows_outlive_their_batches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
