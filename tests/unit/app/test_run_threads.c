/* Whole runs on several channels, into a writer that fails as it is told. */
#include <stdlib.h>

#include "app/registry.h"
#include "check.h"
#include "engine/receipt.h"
#include "engine/run.h"

enum {
    CHANNELS = 4,
    ROWS_PER_TASK = 3000,
};

/* Amounts count up from 0.01, and the last 2001 overflow the writer's column. */
static const char job_text[] =
    "{'job': {'setting': {'speed': {'channel': 4}, 'errorLimit': {'record': 2005}}, 'content': {"
    "'reader': {'name': 'streamreader', 'parameter': {'sliceRecordCount': 3000,"
    "  'column': [{'type': 'decimal(9,2)', 'incr': '0.01,0.01'}]}},"
    "'writer': {'name': 'flaky'}}}}";

typedef struct flaky {
    bool repeatable;
    atomic_int failures_left; /* of the last task, after all its rows */
    bool refuses_late;        /* the first row of each sink, once it has finished */
    bool committed;
    bool aborted;
} flaky;

typedef struct flaky_sink {
    dc_sink base;
    flaky *writer;
    size_t task;
    dc_column first_value;
    const dc_column *first_row;
} flaky_sink;

static dc_status configure(const dc_plugin_setup *setup, void **self, dc_error *err)
{
    *self = (void *)setup->variant;
    return DC_OK;
}

static dc_target target(const void *self)
{
    static const dc_type amount = {.kind = DC_DECIMAL, .precision = 4, .scale = 2};
    static const dc_field field = {"amount", &amount};
    return (dc_target){.schema = {&field, 1},
                       .delivery = ((const flaky *)self)->repeatable ? DC_DELIVERY_STAGED
                                                                     : DC_DELIVERY_TRANSACTION};
}

static dc_status prepare(void *self, const dc_run_info *run, json_object *state, dc_error *err)
{
    return dc_json_set_text(state, "run", run->id, err);
}

static dc_status write_batch(dc_sink *sink, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    flaky_sink *self = (flaky_sink *)sink;
    if (!self->writer->refuses_late || self->first_row) return DC_OK;
    DC_TRY(dc_column_init(&self->first_value, batch->columns[0]->type, err));
    DC_TRY(dc_column_start(&self->first_value, 1, err));
    DC_VALUES(&self->first_value, int64_t)[0] = DC_VALUES(batch->columns[0], int64_t)[0];
    self->first_row = &self->first_value;
    return DC_OK;
}

static dc_status next_refused(dc_sink *sink, dc_batch *out, dc_notes *notes, dc_error *err)
{
    flaky_sink *self = (flaky_sink *)sink;
    if (!self->first_row || self->task == SIZE_MAX) return DC_OK;
    self->task = SIZE_MAX;
    *out = (dc_batch){1, 1, &self->first_row, .first_position = 1};
    dc_notes_dirty(notes, 0, DC_WHOLE_ROW, "refused late");
    return DC_OK;
}

static dc_status finish(dc_sink *base, json_object *result, dc_error *err)
{
    flaky_sink *sink = (flaky_sink *)base;
    if (sink->task == CHANNELS - 1 && sink->writer->failures_left-- > 0)
        return dc_fail(err, DC_ERR_TRANSIENT, "the line dropped");
    return DC_OK;
}

static void free_sink(dc_sink *sink)
{
    dc_column_release(&((flaky_sink *)sink)->first_value);
    free(sink);
}

static dc_status open_sink(void *self, const dc_attempt *attempt, dc_sink **out, dc_error *err)
{
    static const dc_sink_ops ops = {write_batch, finish, free_sink, next_refused};
    flaky_sink *sink = malloc(sizeof *sink);
    if (!sink) return dc_fail_memory(err);
    *sink = (flaky_sink){{&ops}, self, attempt->task};
    *out = &sink->base;
    return DC_OK;
}

static dc_status commit(void *self, const dc_commit_request *request, dc_commit_outcome *outcome,
                        dc_error *err)
{
    ((flaky *)self)->committed = dc_json_count(request->results) == CHANNELS;
    return DC_OK;
}

static void abort_run(void *self, const dc_context *ctx, json_object *state, json_object *receipt,
                      dc_error *failure)
{
    ((flaky *)self)->aborted = true;
}

static const dc_committer *committer(void *self, void **handle)
{
    static const dc_committer calls = {.prepare = prepare, .commit = commit, .abort = abort_run};
    *handle = self;
    return &calls;
}

static dc_status run_into(flaky *behaviour, FILE *rejects, json_object **receipt, dc_error *failure)
{
    const dc_writer writer = {
        .plugin = {"flaky", "", (const dc_option *const[]){NULL}, behaviour, configure},
        .target = target,
        .open = open_sink,
        .committer = committer};
    const dc_context ctx = {0};
    dc_error err;
    dc_job job;
    dc_copy copy;
    const dc_reader *reader;
    assert_ok(dc_job_read(&ctx, dc_slice_of(job_text), (dc_strings){0}, &job, &err));
    assert_ok(dc_registry_find_reader(job.reader.name, &reader, &err));
    assert_ok(dc_copy_configure(&ctx, &job, reader, &writer, &copy, &err));
    assert_ok(dc_copy_connect(&copy, &err));
    assert_ok(dc_receipt_new(receipt, &err));
    dc_run run;
    dc_run_init(&run, &copy, &(dc_run_options){.rejects = rejects}, *receipt);
    dc_code st = dc_run_whole(&run, failure);
    dc_run_release(&run);
    dc_copy_release(&copy);
    dc_job_release(&job);
    return st;
}

static int64_t rows_of(const json_object *receipt, const char *key)
{
    return dc_json_int(dc_json_member(receipt, "rows"), key);
}

static void rows_that_are_refused_late_move_from_the_written_to_the_dirty(void **state)
{
    dc_error err;
    json_object *receipt;
    flaky writer = {.refuses_late = true};

    assert_ok(run_into(&writer, NULL, &receipt, &err));

    /* 0.01, 30.01, 60.01 and 90.01 leave the total of 0.01 to 99.99. */
    json_object *amount = dc_json_item(dc_json_member(receipt, "columns"), 0);
    assert_int_equal(rows_of(receipt, "written"), 9995);
    assert_int_equal(rows_of(receipt, "dirty"), 2005);
    assert_string_equal(dc_json_text(amount, "sum"), "499769.96");
    assert_string_equal(dc_json_text(dc_json_member(amount, "balance"), "source"), "720060.00");
    json_object_put(receipt);
}

static void a_task_that_runs_again_counts_and_rejects_each_row_once(void **state)
{
    dc_error err;
    json_object *receipt;
    flaky writer = {.repeatable = true, .failures_left = 1};
    FILE *rejects = tmpfile();

    assert_ok(run_into(&writer, rejects, &receipt, &err));

    assert_true(writer.committed && !writer.aborted);
    assert_int_equal(rows_of(receipt, "read"), CHANNELS * ROWS_PER_TASK);
    assert_int_equal(rows_of(receipt, "written"), 9999);
    assert_string_equal(dc_json_text(dc_json_item(dc_json_member(receipt, "columns"), 0), "sum"),
                        "499950.00");
    int lines = 0;
    rewind(rejects);
    for (int c; (c = fgetc(rejects)) != EOF;) lines += c == '\n';
    assert_int_equal(lines, 2001);
    assert_int_equal(fclose(rejects), 0);
    json_object_put(receipt);
}

static void assert_run_fails(flaky *writer, int failures_left)
{
    dc_error err;
    json_object *receipt;
    assert_fails(run_into(writer, NULL, &receipt, &err), DC_ERR_TRANSIENT, "the line dropped");
    assert_int_equal(writer->failures_left, failures_left);
    assert_true(writer->aborted && !writer->committed);
    assert_int_equal(rows_of(receipt, "written"), 0);
    json_object_put(receipt);
}

static void a_task_that_could_double_rows_never_runs_again(void **state)
{
    assert_run_fails(&(flaky){.repeatable = false, .failures_left = 10}, 9);
}

static void a_task_is_tried_three_times(void **state)
{
    assert_run_fails(&(flaky){.repeatable = true, .failures_left = 10}, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_that_are_refused_late_move_from_the_written_to_the_dirty),
        cmocka_unit_test(a_task_that_runs_again_counts_and_rejects_each_row_once),
        cmocka_unit_test(a_task_that_could_double_rows_never_runs_again),
        cmocka_unit_test(a_task_is_tried_three_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
