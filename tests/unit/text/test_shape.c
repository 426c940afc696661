/* Rows that have shifted, vanished or merged, and headers that are rows. */
#include "unit/text/reading.h"

#define HIVE .format = &dc_hive_text_reader
#define WIDER "{the row has 3 fields, but other rows have 2}"

static const reading csv = {0};
static const reading headed = {.parameters = "{'skipHeader': true}"};

static void a_row_wider_than_its_neighbours_is_dirty(void **state)
{
    reading how = {.columns = "0 1"};
    assert_reads(how, BYTES("1,10.50\n2,1,250.00\n3,7\n"), "[1|10.50]" WIDER "[3|7]");
    assert_reads(how, BYTES("2,1,250.00\n3,7\n"), WIDER "[3|7]");
    assert_reads(how, BYTES("1,1,000\n2,2,000\n3,7\n"), WIDER WIDER "[3|7]");
    assert_reads(how, BYTES("1,\n2,1,\n"), "[1|]" WIDER);
    assert_reads((reading){HIVE, .columns = "0 1"}, BYTES("1,5\n2,1,250\n"), "[1|5]" WIDER);
    assert_reads((reading){HIVE, "{'shortRows': 'null'}", "0 1"}, BYTES("1\n2,1,250\n3,5\n"),
                 "[1|~]" WIDER "[3|5]");
}

static void columns_that_the_job_leaves_out_still_count(void **state)
{
    reading how = {.columns = "0"};
    assert_reads(how, BYTES("1,a\n2,b\n"), "[1][2]");
    assert_reads(how, BYTES("1,a\n2,000,b\n"), "[1]" WIDER);
    assert_reads(how, BYTES("1,a\n2,b\n3c\n4,d\n5,e\n"),
                 "[1][2]{the row has 1 field, but other rows have 2}[4][5]");
}

static void an_empty_last_field_is_excused_only_where_every_row_has_it(void **state)
{
    const char *shifted = "{the row has 5 fields, but the header has 4}";
    assert_reads(headed, BYTES("id,name,amount,note\n2,Acme,1,250,\n"), shifted);
    assert_reads(headed, BYTES("id,amount\n1,5\n2,1,\n3,2,\n"),
                 "[1|5]{the row has 3 fields, but the header has 2}"
                 "{the row has 3 fields, but the header has 2}");
    assert_reads(headed, BYTES("id,amount\n1,5,\n2,1,250,\n3,2,\n"),
                 "[1|5]{the row has 4 fields, but the header has 2}[3|2]");
}

static void a_header_that_is_data_stops_the_job(void **state)
{
    static const char *const headless[] = {
        "1,10.50\n2,20.00\n",    "1,10.50\n",
        "Acme,2000\nBolt,15\n",  "Acme,2031-07-09\nBolt,2031-07-10\n",
        "1,N/A\n2,20.00\n3,5\n", "\"1\",,true\n\"2\",x,false\n",
    };
    for (size_t i = 0; i < DC_COUNT(headless); i++)
        assert_refuses(headed, dc_slice_of(headless[i]), "would skip is data");
    assert_refuses((reading){HIVE, "{'skipHeader': true}", "1"}, BYTES("1,5\n2,6\n"), "is data");
}

static void a_header_may_hold_numbers(void **state)
{
    assert_reads(headed, BYTES("name,2030,2031\nAcme,5,6\n"), "[Acme|5|6]");
    assert_reads(headed, BYTES("name,2031\nAcme,5.50\n"), "[Acme|5.50]");
    assert_reads(headed, BYTES("name,2031-07\nAcme,5\n"), "[Acme|5]");
    assert_reads(headed, BYTES("1,2\nyes,no\n"), "[yes|no]");
    assert_reads((reading){.parameters = "{'skipHeader': true}", .columns = "0 1"},
                 BYTES("20310709\n1,5\n"), "[1|5]");
    assert_reads((reading){.parameters = "{'skipHeader': true}", .columns = "name"},
                 BYTES("name,90\nAcme,5\n"), "[Acme]");
    assert_reads((reading){.parameters = "{'skipHeader': true, 'checkHeader': false}"},
                 BYTES("0,1\n2,20.00\n"), "[2|20.00]");
}

static void in_a_file_of_one_column_an_empty_line_is_a_value(void **state)
{
    assert_reads((reading){.show_lines = true}, BYTES("\na\r\n\r\nb\n\n\n"), "1[]2[a]3[]4[b]");
    assert_reads(headed, BYTES("\nname\n\na\n\n"), "[][a]");
    reading nulls = {.parameters = "{'nullFormat': ''}", .columns = "0"};
    assert_reads(nulls, BYTES("a\n\n\"\"\n\n"), "[a][~][][~]");
    assert_reads(nulls, BYTES("\n\n"), "[~][~]");
    assert_reads(nulls, BYTES("a,1\n\nb,2\n"), "[a][b]");
    assert_reads((reading){.parameters = "{'csvReaderConfig': {'skipEmptyRecords': true}}"},
                 BYTES("a\n\nb\n"), "[a][b]");
}

static void empty_values_are_kept_however_many_follow_each_other(void **state)
{
    enum {
        RUN = 100000 /* longer than a window */
    };
    dc_buf text = {0}, expected = {0};
    dc_error err;
    for (size_t i = 0; i < 3 * RUN; i++) {
        bool is_value = i == RUN || i == 2 * RUN;
        assert_ok(dc_buf_append_text(&text, is_value ? "a\n" : "\n", &err));
        if (i <= 2 * RUN) assert_ok(dc_buf_append_text(&expected, is_value ? "[a]" : "[]", &err));
    }
    assert_reads(csv, dc_buf_slice(&text), dc_buf_text(&expected));
    dc_buf_release(&text);
    dc_buf_release(&expected);
}

static void rows_between_two_stray_quotes_are_reported(void **state)
{
#define MERGED "{two stray quotes seem to join several rows into one}"
    assert_reads(csv, BYTES("1,\"Acme,10\n2,Bolt,20\n3,Cog\",30\n4,Dam,40\n"), MERGED "[4|Dam|40]");
    assert_reads(headed, BYTES("id,name\r\n1,\"Acme\r\n2,Bolt\""), MERGED);
    assert_reads(csv, BYTES("a,\"b\nc,d\ne,f\"\n"), MERGED);
    assert_reads((reading){.parameters = "{'skipHeader': true}", .columns = "id"},
                 BYTES("id,name,size\n1,\"Acme,10\n2,Bolt,20\"\n"), MERGED);
}

static void a_value_of_several_lines_is_no_stray_quote(void **state)
{
    assert_reads(csv, BYTES("1,\"Main Street\nBoston, MA\"\n"), "[1|Main Street\nBoston, MA]");
    assert_reads(csv, BYTES("1,\"a,b\nc,d\",30\n"), "[1|a,b\nc,d|30]");
    assert_reads(csv, BYTES("1,\"a\n,b\n,c\"\n"), "[1|a\n,b\n,c]");
    assert_reads(csv, BYTES("x,\"a\nb,c\"\n"), "[x|a\nb,c]");
    assert_reads((reading){.parameters = "{'checkFormat': false}"}, BYTES("1,\"a\n2,b\"\n"),
                 "[1|a\n2,b]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_wider_than_its_neighbours_is_dirty),
        cmocka_unit_test(columns_that_the_job_leaves_out_still_count),
        cmocka_unit_test(an_empty_last_field_is_excused_only_where_every_row_has_it),
        cmocka_unit_test(a_header_that_is_data_stops_the_job),
        cmocka_unit_test(a_header_may_hold_numbers),
        cmocka_unit_test(in_a_file_of_one_column_an_empty_line_is_a_value),
        cmocka_unit_test(empty_values_are_kept_however_many_follow_each_other),
        cmocka_unit_test(rows_between_two_stray_quotes_are_reported),
        cmocka_unit_test(a_value_of_several_lines_is_no_stray_quote),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
