/* Text sinks whose lines are printed, joined, compressed and written on helpers. */
#include "format/text/format.h"
#include "unit/orc/write_tables.h"

enum {
    BATCHES = 24
};

typedef struct outcome {
    dc_buf file;
    size_t dirty_notes;
    size_t other_notes;
} outcome;

/* Each batch overwrites the last. Some have a value with a line end, some are too large to copy,
 * and for some the engine wants the texts. */
static dc_status write_batches(writing how, dc_output *output, bool finishes, outcome *out,
                               dc_error *err)
{
    bool hive = how.format == &dc_hive_text_writer;
    table made;
    table_init(&made, EVERY_TYPE, 1 << 28);
    json_object *options = test_json(how.options);
    dc_context ctx = {.helpers = how.helpers};
    dc_write_request request = {.ctx = &ctx, .output = output, .memory_bytes = how.memory_bytes};
    dc_cast_rules rules;
    dc_notes notes = {0};
    dc_sink *sink = NULL;
    dc_code st = dc_cast_rules_init(NULL, options, &made.arena, &rules, err);
    if (st == DC_OK)
        st = how.format->configure(options, hive ? &made.root.type->children : NULL, &rules,
                                   &made.arena, &request.settings, err);
    if (st == DC_OK) st = how.format->open(&request, &sink, err);

    for (size_t i = 0; st == DC_OK && i < BATCHES; i++) {
        dc_batch batch = table_fill(&made, 1 + test_random(&made.seed) % 1500);
        batch.bytes = i == 16 ? DC_ROW_MAX_BYTES : 0;
        batch.unhashed = i % 11 != 10;
        if (i % 7 == 6) st = dc_column_set_bytes(&made.root.children[9], 0, dc_slice_of("\n"), err);
        if (st == DC_OK) st = sink->ops->write(sink, &batch, &notes, err);
        if (st == DC_OK && !hive && !batch.unhashed)
            assert_int_equal(sink->spelled[4]->rows, batch.rows);
    }
    if (st == DC_OK && finishes) st = sink->ops->finish(sink, NULL, err);
    for (size_t i = 0; i < dc_notes_count(&notes); i++)
        ++*(DC_BUF_ITEMS(&notes.items, dc_note)[i].kind == DC_NOTE_DIRTY ? &out->dirty_notes
                                                                         : &out->other_notes);
    dc_sink_free(sink);
    dc_notes_release(&notes);
    json_object_put(options);
    table_release(&made);
    return st;
}

static outcome outcome_of(writing how, dc_pool *helpers, bool finishes)
{
    dc_error err;
    outcome out = {0};
    dc_output *output;
    how.helpers = helpers;
    assert_ok(dc_output_over_memory("table", &out.file, &output, &err));
    assert_ok(write_batches(how, output, finishes, &out, &err));
    dc_output_free(output);
    return out;
}

static const writing ways[] = {
    {"{'fieldDelimiter': '|'}", 64 << 20, .format = &dc_hive_text_writer},
    {"{'fieldDelimiter': '|', 'compress': 'gzip'}", 64 << 20, .format = &dc_hive_text_writer},
    {"{'fileFormat': 'csv'}", 64 << 20, .format = &dc_plain_text_writer},
};

static void helpers_make_the_same_file_and_notes(void **state)
{
    for (size_t i = 0; i < DC_COUNT(ways); i++) {
        outcome alone = outcome_of(ways[i], NULL, true);
        outcome helped = outcome_of(ways[i], *state, true);
        outcome abandoned = outcome_of(ways[i], *state, false);
        assert_true(dc_slice_equal(dc_buf_slice(&alone.file), dc_buf_slice(&helped.file)));
        assert_int_equal(helped.dirty_notes, alone.dirty_notes);
        assert_int_equal(helped.other_notes, alone.other_notes);
        assert_int_equal(alone.dirty_notes > 0, ways[i].format == &dc_hive_text_writer);
        assert_in_range(abandoned.file.size, 1, alone.file.size - 1);
        assert_memory_equal(abandoned.file.data, alone.file.data, abandoned.file.size);
        dc_buf_release(&alone.file);
        dc_buf_release(&helped.file);
        dc_buf_release(&abandoned.file);
    }
}

static dc_code refuse_write(dc_output *output, const void *bytes, size_t size, dc_error *err)
{
    return dc_fail(err, DC_ERR_IO, "the disk is full");
}

static void a_failure_on_a_helper_stops_the_channel(void **state)
{
    static const dc_output_ops ops = {.write = refuse_write};
    for (size_t i = 0; i < DC_COUNT(ways); i++) {
        dc_error err;
        dc_output full = {&ops, "table"};
        writing how = ways[i];
        how.helpers = *state;
        assert_fails(write_batches(how, &full, false, &(outcome){0}, &err), DC_ERR_IO, "full");
    }
}

static int start_helpers(void **state)
{
    dc_error err;
    return (int)dc_pool_new(2, (dc_pool **)state, &err);
}

static int stop_helpers(void **state)
{
    dc_pool_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helpers_make_the_same_file_and_notes),
        cmocka_unit_test(a_failure_on_a_helper_stops_the_channel),
    };
    return cmocka_run_group_tests(tests, start_helpers, stop_helpers);
}
