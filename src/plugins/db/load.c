/* A run of the writer: what comes before the rows and after them, and what a failure leaves. */
#include <inttypes.h>
#include <stdio.h>

#include "plugins/db/writer.h"

dc_status dc_db_writer_reach(const dc_db_writer *writer, const dc_context *ctx, size_t index,
                             dc_db **db, dc_error *err)
{
    const dc_db_login *login = writer->destinations[index].login;
    if (*db && (index == 0 || login == writer->destinations[index - 1].login)) return DC_OK;
    dc_db_close(*db);
    *db = NULL;
    return dc_db_endpoint_open(&writer->endpoint, login, ctx, db, err);
}

static dc_status run_for_table(dc_db *db, const char *option, dc_strings statements,
                               const dc_db_destination *to, size_t *done, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = DC_OK;
    for (size_t i = 0; i < statements.count && st == DC_OK; i++) {
        sql.size = 0;
        st = dc_db_fill_table(statements.items[i], to->table, &sql, err);
        if (st == DC_OK) {
            dc_info(db->ctx, "%s: %s", option, dc_buf_text(&sql));
            st = db->driver->execute(db, dc_buf_text(&sql), err);
        }
        if (st == DC_OK)
            ++*done;
        else
            dc_error_add_context(err, "%s[%zu]", option, i);
    }
    dc_buf_release(&sql);
    return st == DC_OK ? st : dc_db_destination_context(to, err);
}

static dc_status run_for_all(dc_db_writer *writer, const dc_context *ctx, const char *option,
                             dc_strings statements, size_t *done, dc_error *err)
{
    if (statements.count == 0) return DC_OK;
    dc_db *db = writer->transaction;
    dc_code st = DC_OK;
    for (size_t i = 0; i < writer->destination_count && st == DC_OK; i++) {
        st = dc_db_writer_reach(writer, ctx, i, &db, err);
        if (st == DC_OK)
            st = run_for_table(db, option, statements, &writer->destinations[i], done, err);
    }
    if (db != writer->transaction) dc_db_close(db);
    return st;
}

static dc_status prepare(void *self, const dc_run_info *run, json_object *state, dc_error *err)
{
    dc_db_writer *writer = self;
    const dc_context *ctx = writer->setup.ctx;
    if (writer->options.atomic) {
        DC_TRY(dc_db_writer_reach(writer, ctx, 0, &writer->transaction, err));
        DC_TRY(writer->transaction->driver->begin(writer->transaction, err));
    }
    if (run->kind == DC_RUN_RESUMED) return DC_OK;
    return run_for_all(writer, ctx, "preSql", writer->options.before, &writer->progress.before_run,
                       err);
}

static uint64_t total_committed(json_object *results)
{
    uint64_t total = 0;
    for (size_t i = 0; i < dc_json_count(results); i++)
        total += (uint64_t)dc_json_int(dc_json_item(results, i), "committed");
    return total;
}

static dc_status commit(void *self, const dc_commit_request *request, dc_commit_outcome *outcome,
                        dc_error *err)
{
    dc_db_writer *writer = self;
    dc_db *db = writer->transaction;
    if (writer->options.atomic && !db)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "an \"atomic\" load must run in one process");
    writer->progress.committed =
        total_committed(request->results); /* tasks may have run elsewhere */

    /* Long as it may be, postSql can still be stopped. COMMIT cannot, or its outcome is lost. */
    if (db) db->ctx = writer->setup.ctx;
    DC_TRY(run_for_all(writer, writer->setup.ctx, "postSql", writer->options.after,
                       &writer->progress.after_run, err));
    if (!db) return DC_OK;
    db->ctx = request->ctx;
    dc_code st = db->driver->commit(db, err);
    writer->progress.commit_in_doubt = st == DC_ERR_IO;
    dc_db_writer_free(writer);
    return st == DC_OK ? st : dc_db_destination_context(&writer->destinations[0], err);
}

static dc_status explain_batches(const dc_db_progress *progress, dc_buf *text, dc_error *err)
{
    uint64_t committed = progress->committed, in_doubt = progress->in_doubt;
    if (committed == 0)
        DC_TRY(dc_buf_append_text(text, "no rows were committed", err));
    else
        DC_TRY(dc_buf_printf(text, err, "%" PRIu64 " %s committed and %s in the target", committed,
                             committed == 1 ? "row was" : "rows were",
                             committed == 1 ? "stays" : "stay"));
    if (in_doubt > 0)
        DC_TRY(dc_buf_printf(text, err,
                             ", and the outcome is unknown for %" PRIu64
                             " more, whose commit got no answer",
                             in_doubt));
    if (progress->before_run + progress->after_run == 0) return DC_OK;
    return dc_buf_printf(text, err, "; statements that have run: %zu of preSql, %zu of postSql",
                         progress->before_run, progress->after_run);
}

static dc_status explain(const dc_db_writer *writer, json_object *receipt, dc_buf *text,
                         dc_error *err)
{
    const dc_db_progress *progress = &writer->progress;
    if (progress->commit_in_doubt) {
        DC_TRY(dc_buf_append_text(text,
                                  "the outcome is unknown: COMMIT got no answer, so the target has "
                                  "either the whole load or none of it",
                                  err));
        return dc_json_set_text(receipt, "status", "unknown", err);
    }
    if (writer->options.atomic)
        DC_TRY(dc_buf_append_text(text, "nothing was committed, and the target is unchanged", err));
    else
        DC_TRY(explain_batches(progress, text, err));
    if (progress->in_doubt > 0)
        DC_TRY(dc_json_set_int(receipt, "in_doubt", (int64_t)progress->in_doubt, err));
    return dc_json_set_int(receipt, "committed", (int64_t)progress->committed, err);
}

static void abort_run(void *self, const dc_context *ctx, json_object *state, json_object *receipt,
                      dc_error *failure)
{
    dc_db_writer *writer = self;
    if (writer->transaction) writer->transaction->ctx = ctx;
    dc_db_writer_free(writer); /* which rolls an atomic load back */

    dc_buf text = {0};
    dc_error ignored;
    if (explain(writer, receipt, &text, &ignored) == DC_OK) {
        /* The cause is cut short if it must be, never the account of what was committed. */
        dc_error cause = *failure;
        int room = (int)(sizeof cause.message - text.size - sizeof "; ");
        while (room > 0 && (cause.message[room] & 0xC0) == 0x80) room--;
        (void)snprintf(failure->message, sizeof failure->message, "%.*s; %s", room, cause.message,
                       dc_buf_text(&text));
    }
    dc_buf_release(&text);
}

const dc_committer *dc_db_writer_committer(void *self, void **handle)
{
    static const dc_committer calls = {.prepare = prepare, .commit = commit, .abort = abort_run};
    *handle = self;
    return &calls;
}

void dc_db_writer_free(void *self)
{
    dc_db_writer *writer = self;
    dc_db_close(writer->transaction);
    writer->transaction = NULL;
}
