/* Vector kernels against plain ones, and split reading against whole. */
#include "format/text/prefilter.h"
#include "format/text/scan.h"
#include "unit/text/reading.h"

static size_t below(uint64_t *seed, size_t bound)
{
    return test_random(seed) % bound;
}

static void add(dc_buf *text, const char *part)
{
    dc_error err;
    assert_ok(dc_buf_append_text(text, part, &err));
}

#define PICK(seed, parts) ((parts)[below((seed), DC_COUNT(parts))])

/* Rows of three fields; `oddity` in a thousand fields break the rules. */
static void make_rows(uint64_t *seed, size_t rows, size_t oddity, dc_buf *text)
{
    static const char *const bare[] = {
        "",   "a",  "\\N",  "12345.678",
        " b", "c ", "中文", "a field that is long enough to cross a block of the scan"};
    static const char *const quoted[] = {"", "q", ",", "\"\"", "\n", "\r\n", "\r", " ", "\\\\"};
    static const char *const prose[] = {"p", " ", ","};
    static const char *const odd[] = {"5\"", " \"x\"", "\"x\" ", "\"x\"y", "a\\,", "a\\", "#", ","};
    static const char *const line_ends[] = {"\n", "\n", "\n", "\r\n", "\r", "\n\n"};
    size_t quoted_share = below(seed, 3) * below(seed, 300);
    size_t line_end_kinds = below(seed, 2) ? DC_COUNT(line_ends) : 1;
    text->size = 0;
    add(text, "");
    for (size_t field = 0; field < 3 * rows; field++) {
        if (below(seed, 1000) < oddity) {
            add(text, PICK(seed, odd));
        } else if (below(seed, 1000) < quoted_share) {
            add(text, "\"");
            for (size_t parts = below(seed, 5); parts > 0; parts--) {
                for (size_t run = below(seed, 4) ? 0 : below(seed, 200); run > 0; run--)
                    add(text, PICK(seed, prose));
                add(text, PICK(seed, quoted));
            }
            add(text, "\"");
        } else {
            add(text, PICK(seed, bare));
        }
        if (field % 3 < 2)
            add(text, ",");
        else if (field + 1 < 3 * rows || below(seed, 2))
            add(text, line_ends[below(seed, line_end_kinds)]);
    }
}

enum {
    MAX_ROWS = 40,
    MAX_ENDS = 200
};

typedef struct scanned {
    dc_text_index index;
    dc_text_row rows[MAX_ROWS];
    uint32_t ends[MAX_ENDS + DC_TEXT_ENDS_SLACK];
} scanned;

static void assert_same_index(const dc_text_index *fast, const dc_text_index *plain)
{
    assert_int_equal(fast->consumed, plain->consumed);
    assert_int_equal(fast->lines, plain->lines);
    assert_int_equal(fast->row_count, plain->row_count);
    assert_int_equal(fast->end_count, plain->end_count);
    assert_int_equal(fast->found & plain->found, plain->found);
    assert_memory_equal(fast->ends, plain->ends, plain->end_count * sizeof *plain->ends);
    for (size_t i = 0; i < plain->row_count; i++) {
        assert_memory_equal(&fast->rows[i], &plain->rows[i], offsetof(dc_text_row, stray_text));
        assert_int_equal(fast->rows[i].stray_text, plain->rows[i].stray_text);
    }
}

static void the_vector_scan_equals_the_plain_one(void **state)
{
    uint64_t seed = 1;
    dc_buf text = {0};
    for (int round = 0; round < 20000; round++) {
        make_rows(&seed, below(&seed, 30), below(&seed, 2) * 100, &text);
        for (size_t noise = below(&seed, 3); noise > 0 && text.size > 0; noise--)
            text.data[below(&seed, text.size)] = "\"\\,\r\n \t"[below(&seed, 7)];
        dc_text_dialect dialect = {.delimiter = dc_slice_of(below(&seed, 8) ? "," : "\t"),
                                   .escapes = (dc_text_escapes)below(&seed, 4),
                                   .trim = below(&seed, 2)};
        if (dialect.escapes != DC_ESCAPES_NONE) dialect.escape = '\\';
        if (dialect.escapes == DC_ESCAPES_QUOTED || (!dialect.escape && below(&seed, 4)))
            dialect.quote = '"';

        scanned fast, plain;
        dc_text_index start = {.text = {text.data, text.size - below(&seed, text.size / 8 + 1)},
                               .final = below(&seed, 2),
                               .max_ends = 1 + below(&seed, MAX_ENDS),
                               .max_rows = 1 + below(&seed, MAX_ROWS)};
        fast.index = plain.index = start;
        fast.index.ends = fast.ends;
        fast.index.rows = fast.rows;
        plain.index.ends = plain.ends;
        plain.index.rows = plain.rows;
        assert_int_equal(dc_text_scan(&dialect, &fast.index),
                         dc_text_scan_plain(&dialect, &plain.index));
        assert_same_index(&fast.index, &plain.index);
    }
    dc_buf_release(&text);
}

static void the_vector_prefilter_equals_the_plain_one(void **state)
{
    enum {
        ROWS = 70
    };
    uint64_t seed = 3;
    dc_error err;
    dc_column column;
    assert_ok(dc_column_init(&column, dc_type_simple(DC_STRING), &err));
    for (int round = 0; round < 1000; round++) {
        dc_text_prefilter prefilter = {.lookalike = BYTES("ab")};
        for (size_t i = below(&seed, 6); i > 0; i--)
            dc_byte_set_add(&prefilter.anywhere, (char)below(&seed, 256));
        prefilter.at_edge[below(&seed, 256)] = true;
        assert_ok(dc_column_start(&column, 1 + below(&seed, ROWS), &err));
        for (size_t row = 0; row < column.rows; row++) {
            char bytes[100];
            size_t size = below(&seed, sizeof bytes);
            for (size_t i = 0; i < size; i++) bytes[i] = (char)below(&seed, 256);
            assert_ok(dc_column_set_bytes(&column, row, (dc_slice){bytes, size}, &err));
            if (round % 2 && below(&seed, 3) == 0) dc_column_set_null(&column, row);
        }
        uint32_t fast[ROWS], plain[ROWS];
        size_t count = dc_text_prefilter_run_plain(&prefilter, &column, plain);
        assert_int_equal(dc_text_prefilter_run(&prefilter, &column, fast), count);
        assert_memory_equal(fast, plain, count * sizeof *plain);
    }
    dc_column_release(&column);
}

static void splits_give_the_rows_and_lines_of_the_whole(void **state)
{
    static const char *const dialects[] = {
        "{'checkFormat': false, 'nullFormat': '\\\\N'}",
        "{'checkFormat': false, 'skipHeader': true, 'skipLines': 1}",
        "{'checkFormat': false, 'csvReaderConfig': {'escapeMode': 2, 'useComments': true}}",
        "{'checkFormat': false, 'csvReaderConfig': {'escapeMode': 2, 'useTextQualifier': false}}",
        "{'checkFormat': false, 'fieldDelimiter': 'a', 'encoding': 'GBK'}",
        "{'checkFormat': false, 'escapeChar': '\\\\', 'shortRows': 'null'}",
    };
    uint64_t seed = 4;
    size_t splits = 0;
    dc_buf text = {0}, whole = {0}, parts = {0};
    for (size_t round = 0; round < 600; round++) {
        size_t dialect = round % DC_COUNT(dialects);
        bool large = round < DC_COUNT(dialects); /* past the reader's window */
        make_rows(&seed, large ? 12000 : below(&seed, 60), large ? 0 : below(&seed, 2) * 30, &text);
        reading how = {.parameters = dialects[dialect], .columns = "0 1", .show_lines = true};
        if (dialect + 1 == DC_COUNT(dialects)) how.format = &dc_hive_text_reader;
        dc_error err;
        whole.size = parts.size = 0;
        how.batch_rows = 64;
        dc_code expected = read_text(&how, dc_buf_slice(&text), &whole, NULL, &err);

        size_t ranges;
        how.pieces = 2 + below(&seed, 9);
        how.batch_rows = 1 + below(&seed, 50);
        assert_int_equal(read_text(&how, dc_buf_slice(&text), &parts, &ranges, &err), expected);
        if (expected != DC_OK) continue;
        assert_string_equal(dc_buf_text(&parts), dc_buf_text(&whole));
        assert_in_range(ranges, 1, how.pieces);
        splits += ranges - 1;
    }
    assert_true(splits > 1500);
    dc_buf_release(&text);
    dc_buf_release(&whole);
    dc_buf_release(&parts);
}

static void a_bom_in_undecoded_text_misleads_no_split(void **state)
{
    static const char *const boms[] = {"\xEF\xBB\xBF", "\x84\x31\x95\x33"};
    static const char *const rows[] = {"one\ntwo\n", "\"one\nfield\"\ntwo\n"};
    dc_error err;
    dc_buf text = {0}, whole = {0}, parts = {0};
    for (size_t round = 0; round < 40; round++) {
        reading how = {.parameters = "{'encoding': 'GB18030', 'checkFormat': false}"};
        text.size = whole.size = parts.size = 0;
        add(&text, boms[round % 2]);
        add(&text, rows[round / 2 % 2]);
        assert_ok(read_text(&how, dc_buf_slice(&text), &whole, NULL, &err));
        how.pieces = 2 + round / 4;
        assert_ok(read_text(&how, dc_buf_slice(&text), &parts, NULL, &err));
        assert_string_equal(dc_buf_text(&parts), dc_buf_text(&whole));
    }
    dc_buf_release(&text);
    dc_buf_release(&whole);
    dc_buf_release(&parts);
}

/* A source slices its first batch by columns, and later ones by rows if most fields are NULL. */
static void leaping_over_nulls_gives_the_same_rows(void **state)
{
    static const char *const cases[][2] = {
        {"{'shortRows': 'null', 'nullFormat': '\\\\N'}", "\\N"},
        {"{'shortRows': 'null', 'nullFormat': ''}", ""},
        {"{'nullFormat': 'not available'}", "not available"},
        {"{'shortRows': 'null', 'escapeChar': '\\\\'}", "\\N"},
    };
    static const char *const values[] = {"", "a", "\\NN", "\"\\N\"", " \\N", "\"\\N,\\N,\"", "\\"};
    uint64_t seed = 5;
    dc_buf text = {0}, by_columns = {0}, by_rows = {0};
    for (size_t round = 0; round < 200; round++) {
        size_t kind = round % DC_COUNT(cases);
        size_t width = 16 + below(&seed, 300), rarity = 8 + below(&seed, 300);
        text.size = by_columns.size = by_rows.size = 0;
        for (size_t row = 0; row < 12; row++) {
            size_t fields = row > 0 && below(&seed, 6) == 0 ? 1 + below(&seed, 2 * width) : width;
            if (row > 0) add(&text, "\n");
            for (size_t field = 0; field < fields; field++) {
                if (field > 0) add(&text, ",");
                add(&text, below(&seed, rarity) ? cases[kind][1] : PICK(&seed, values));
            }
        }
        reading how = {.parameters = cases[kind][0]};
        if (kind + 1 == DC_COUNT(cases)) how.format = &dc_hive_text_reader;
        dc_error err;
        assert_ok(read_text(&how, dc_buf_slice(&text), &by_columns, NULL, &err));
        how.batch_rows = 2;
        assert_ok(read_text(&how, dc_buf_slice(&text), &by_rows, NULL, &err));
        assert_string_equal(dc_buf_text(&by_rows), dc_buf_text(&by_columns));
    }
    dc_buf_release(&text);
    dc_buf_release(&by_columns);
    dc_buf_release(&by_rows);
}

static void a_range_that_ends_inside_a_record_is_refused(void **state)
{
    dc_error err;
    dc_arena arena = {0};
    dc_context ctx = {0};
    dc_read_request request = {.ctx = &ctx, .range = &(dc_file_range){.end = 9}};
    assert_ok(dc_csv_reader.configure(NULL, NULL, &arena, &request.settings, &err));
    assert_ok(dc_input_over_memory("in.txt", BYTES("a,b\nc,\"d\ne\"\n"), &request.input, &err));
    dc_source *source;
    assert_ok(dc_csv_reader.open(&request, &source, &err));
    dc_batch batch;
    dc_notes notes = {0};
    assert_ok(source->ops->next(source, 1, &batch, &notes, &err));
    assert_fails(source->ops->next(source, 1, &batch, &notes, &err), DC_ERR_DATA, "has changed");
    dc_source_free(source);
    dc_input_free(request.input);
    dc_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vector_scan_equals_the_plain_one),
        cmocka_unit_test(the_vector_prefilter_equals_the_plain_one),
        cmocka_unit_test(splits_give_the_rows_and_lines_of_the_whole),
        cmocka_unit_test(a_bom_in_undecoded_text_misleads_no_split),
        cmocka_unit_test(leaping_over_nulls_gives_the_same_rows),
        cmocka_unit_test(a_range_that_ends_inside_a_record_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
