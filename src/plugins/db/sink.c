/* One task's rows. Each batch is one step: a transaction, or a savepoint in an atomic load. A step
 * that the server refuses is undone and its halves are tried in order, until single rows are left.
 * So every good row is written once, and the last of a repeated key is still the last. */
#include <stdlib.h>

#include "base/system.h"
#include "plugins/db/fitter.h"
#include "plugins/db/writer.h"

enum {
    MAX_CONFLICTS = 8, /* in a row */
    FIRST_PAUSE_MS = 10,
};

typedef struct db_sink {
    dc_sink base;
    dc_db_writer *writer;
    const dc_db_destination *to;
    const dc_context *ctx;
    dc_context unstoppable;
    dc_arena arena;
    dc_db *db;
    dc_db_load load;
    dc_db_loader *loader;
    dc_db_fitter *fitter;
    bool rehearsal;
    dc_buf rows; /* of uint32_t: those that are to be sent */
    int conflicts;
    uint64_t committed;
} db_sink;

static dc_status execute(db_sink *self, const char *sql, dc_error *err)
{
    return sql ? self->db->driver->execute(self->db, sql, err) : DC_OK;
}

static dc_status begin_step(db_sink *self, dc_error *err)
{
    if (self->writer->options.atomic)
        return execute(self, self->db->dialect->loading->savepoint, err);
    return self->db->driver->begin(self->db, err);
}

static dc_status undo_step(db_sink *self, dc_error *err)
{
    if (!self->writer->options.atomic) return self->db->driver->rollback(self->db, err);
    DC_TRY(execute(self, self->db->dialect->loading->rollback_to_savepoint, err));
    return execute(self, self->db->dialect->loading->release_savepoint, err);
}

/* `st` is the outcome of the call that makes `count` rows lasting. */
static dc_status tally(db_sink *self, dc_code st, size_t count)
{
    if (st == DC_ERR_IO) self->writer->progress.in_doubt += count;
    if (st != DC_OK) return st;
    self->writer->progress.committed += count;
    self->committed += count;
    return DC_OK;
}

/* A stop waits for the answer, so that it is known what was committed. */
static dc_status end_step(db_sink *self, size_t count, dc_error *err)
{
    if (self->writer->options.atomic)
        return execute(self, self->db->dialect->loading->release_savepoint, err);
    self->db->ctx = &self->unstoppable;
    dc_code st = self->db->driver->commit(self->db, err);
    self->db->ctx = self->ctx;
    return tally(self, st, count);
}

static dc_status send_alone(db_sink *self, const dc_batch *batch, const uint32_t *row,
                            dc_error *err)
{
    self->db->ctx = &self->unstoppable;
    dc_code st = self->loader->ops->send(self->loader, batch, row, 1, err);
    self->db->ctx = self->ctx;
    return tally(self, st, 1);
}

/* After DC_ERR_DATA or DC_ERR_TRANSIENT, nothing of the step is left. */
static dc_status try_step(db_sink *self, const dc_batch *batch, const uint32_t *rows, size_t count,
                          dc_error *err)
{
    DC_TRY(dc_context_check(self->ctx, err));
    if (!self->load.transactional) return send_alone(self, batch, rows, err);
    DC_TRY(begin_step(self, err));
    dc_code st = self->loader->ops->send(self->loader, batch, rows, count, err);
    if (st == DC_OK) st = end_step(self, count, err);
    if (st != DC_ERR_DATA && st != DC_ERR_TRANSIENT) return st;

    dc_error undoing;
    if (undo_step(self, &undoing) == DC_OK) return st;
    return dc_fail(err, undoing.code == DC_ERR_CANCELLED ? DC_ERR_CANCELLED : DC_ERR_IO,
                   "could not go on after \"%s\": %s", err->message, undoing.message);
}

static dc_status await_retry(db_sink *self, dc_error *err)
{
    if (++self->conflicts > MAX_CONFLICTS) {
        err->code = DC_ERR_IO; /* running the whole task again would fare no better */
        return dc_error_context(err, "after %d retries", MAX_CONFLICTS);
    }
    dc_warn(self->ctx, "table %s: %s; trying again", self->to->table, err->message);
    uint8_t jitter;
    DC_TRY(dc_random_bytes(&jitter, sizeof jitter, err));
    int64_t pause_ms = (int64_t)FIRST_PAUSE_MS << self->conflicts;
    return dc_context_sleep(self->ctx, pause_ms * (UINT8_MAX + jitter) / (2 * (int64_t)UINT8_MAX),
                            err);
}

/* A step that met a deadlock is halved too: fewer locks are less likely to meet another. */
// NOLINTNEXTLINE(misc-no-recursion)
static dc_status send_or_halve(db_sink *self, const dc_batch *batch, const uint32_t *rows,
                               size_t count, dc_notes *notes, dc_error *err)
{
    if (count == 1 || self->load.transactional) {
        dc_code st = try_step(self, batch, rows, count, err);
        if (st == DC_ERR_TRANSIENT) {
            DC_TRY(await_retry(self, err));
            if (count == 1) return send_or_halve(self, batch, rows, count, notes, err);
        } else if (st != DC_ERR_DATA) {
            self->conflicts = 0;
            return st;
        } else if (count == 1) {
            self->conflicts = 0;
            /* The server's words may quote the value. */
            dc_notes_dirty(notes, rows[0], DC_WHOLE_ROW, "%s refused the row%s%s",
                           self->db->dialect->name, self->ctx->hide_values ? "" : ": ",
                           self->ctx->hide_values ? "" : err->message);
            return DC_OK;
        }
    }
    DC_TRY(send_or_halve(self, batch, rows, count / 2, notes, err));
    return send_or_halve(self, batch, rows + count / 2, count - count / 2, notes, err);
}

/* Lists the rows that no note from `first_note` on calls dirty. */
static dc_status list_clean_rows(db_sink *self, size_t total, const dc_notes *notes,
                                 size_t first_note, size_t *count, dc_error *err)
{
    if (notes->lost) return dc_fail_memory(err);
    DC_TRY(dc_buf_resize(&self->rows, total, sizeof(uint32_t), err));
    uint32_t *rows = DC_BUF_ITEMS(&self->rows, uint32_t);
    for (uint32_t row = 0; row < total; row++) rows[row] = row;
    for (size_t i = first_note; i < dc_notes_count(notes); i++) {
        const dc_note *note = &DC_BUF_ITEMS(&notes->items, dc_note)[i];
        if (note->kind == DC_NOTE_DIRTY) rows[note->row] = UINT32_MAX;
    }
    *count = 0;
    for (size_t i = 0; i < total; i++)
        if (rows[i] != UINT32_MAX) rows[(*count)++] = rows[i];
    return DC_OK;
}

/* By the batch's average row. */
static size_t rows_per_step(const db_sink *self, const dc_batch *batch)
{
    uint64_t row_bytes = DC_MAX(batch->bytes / batch->rows, 1);
    return DC_MAX((uint64_t)self->writer->options.batch_bytes / row_bytes, 1);
}

static dc_status write_batch(dc_sink *sink, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    db_sink *self = (db_sink *)sink;
    size_t first_note = dc_notes_count(notes);
    dc_batch fitted = *batch;
    DC_TRY(dc_db_fitter_run(self->fitter, &fitted, notes, err));
    self->base.stored = dc_db_fitter_stored(self->fitter);
    if (self->rehearsal) return DC_OK;

    size_t count;
    DC_TRY(list_clean_rows(self, batch->rows, notes, first_note, &count, err));
    const uint32_t *rows = DC_BUF_ITEMS(&self->rows, uint32_t);
    for (size_t done = 0, step; done < count; done += step) {
        step = DC_MIN(rows_per_step(self, batch), count - done);
        if (send_or_halve(self, &fitted, rows + done, step, notes, err) != DC_OK)
            return dc_db_destination_context(self->to, err);
    }
    return DC_OK;
}

static dc_status finish(dc_sink *sink, json_object *result, dc_error *err)
{
    return dc_json_set_int(result, "committed", (int64_t)((db_sink *)sink)->committed, err);
}

static void free_sink(dc_sink *sink)
{
    db_sink *self = (db_sink *)sink;
    if (self->loader) self->loader->ops->free(self->loader);
    if (self->db == self->writer->transaction && self->db)
        self->db->ctx = self->writer->setup.ctx;
    else
        dc_db_close(self->db);
    dc_db_fitter_free(self->fitter);
    dc_buf_release(&self->rows);
    dc_arena_release(&self->arena);
    free(self);
}

static const dc_sink_ops ops = {.write = write_batch, .finish = finish, .free = free_sink};

/* The table is described again, since preSql may have made it anew. */
static dc_status start_load(db_sink *self, dc_error *err)
{
    DC_TRY(dc_db_writer_describe(self->writer, self->db, self->to->table, &self->arena, &self->load,
                                 err));
    dc_db_columns columns = self->load.columns;
    DC_TRY(dc_db_writer_match(self->writer, columns, err));
    DC_TRY(self->db->driver->load(self->db, &self->load, &self->loader, err));
    return dc_db_fitter_new(self->db, &self->load, self->loader, &self->writer->rules,
                            &self->fitter, err);
}

static dc_status open_sink(db_sink *self, size_t index, dc_error *err)
{
    dc_db_writer *writer = self->writer;
    if (writer->options.atomic && !writer->transaction && !self->rehearsal)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "an \"atomic\" load must run in one process");
    self->to = &writer->destinations[index];
    self->db = writer->transaction;
    DC_TRY(dc_db_writer_reach(writer, self->ctx, index, &self->db, err));
    self->db->ctx = self->ctx;
    return start_load(self, err) == DC_OK ? DC_OK : dc_db_destination_context(self->to, err);
}

dc_status dc_db_writer_open(void *self, const dc_attempt *attempt, dc_sink **out, dc_error *err)
{
    db_sink *sink = calloc(1, sizeof *sink);
    if (!sink) return dc_fail_memory(err);
    *sink = (db_sink){.base.ops = &ops,
                      .writer = self,
                      .ctx = attempt->ctx,
                      .unstoppable = *attempt->ctx,
                      .rehearsal = attempt->rehearsal};
    sink->unstoppable.cancelled = NULL;
    dc_code st = open_sink(sink, attempt->destination, err);
    if (st == DC_OK)
        *out = &sink->base;
    else
        free_sink(&sink->base);
    return st;
}
