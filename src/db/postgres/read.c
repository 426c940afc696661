/* Reads a query's rows through a binary COPY. */
#include <stdlib.h>

#include "db/postgres/text.h"

typedef struct copy_source {
    dc_source base;
    dc_pg *pg;
    dc_arena arena;
    dc_pg_decoder decoder;
    const dc_column **views;
    dc_buf rows; /* as they were sent */
    bool pinned, drained;
} copy_source;

/* The server sends one row in each message. */
static dc_status receive_rows(copy_source *self, size_t max_rows, dc_error *err)
{
    dc_pg *pg = self->pg;
    self->rows.size = 0;
    for (size_t count = 0; count < max_rows && self->rows.size < DC_BATCH_BYTES;) {
        char *message;
        int size = pg->pq.PQgetCopyData(pg->conn, &message, 1);
        if (size > 0) {
            dc_code st = dc_buf_append(&self->rows, message, (size_t)size, err);
            pg->pq.PQfreemem(message);
            DC_TRY(st);
            count++;
        } else if (size == 0) {
            DC_TRY(self->decoder.started ? dc_pg_receive_bulk(pg, err) : dc_pg_receive(pg, err));
        } else {
            self->drained = true;
            return dc_pg_unpin(pg, self->pinned, dc_pg_finish(pg, size == -1, NULL, err), err);
        }
    }
    return DC_OK;
}

static dc_status next(dc_source *source, size_t max_rows, dc_batch *out, dc_notes *notes,
                      dc_error *err)
{
    copy_source *self = (copy_source *)source;
    *out = (dc_batch){.width = self->decoder.width, .columns = self->views};
    while (out->rows == 0 && !self->drained) {
        DC_TRY(receive_rows(self, max_rows, err));
        DC_TRY(dc_pg_decode(&self->decoder, dc_buf_slice(&self->rows), max_rows, &out->rows, notes,
                            err));
        out->bytes = self->rows.size;
    }
    if (self->drained && !self->decoder.ended)
        return dc_fail(err, DC_ERR_CORRUPT, "PostgreSQL ended its rows with no trailer");
    return DC_OK;
}

static void free_source(dc_source *source)
{
    copy_source *self = (copy_source *)source;
    for (size_t i = 0; i < self->decoder.width; i++) dc_column_release(&self->decoder.columns[i]);
    dc_buf_release(&self->rows);
    dc_arena_release(&self->arena);
    free(self);
}

static const dc_source_ops ops = {.next = next, .free = free_source};

static dc_status init_columns(copy_source *self, dc_db_columns described, dc_error *err)
{
    dc_pg_form *forms = dc_arena_alloc(&self->arena, described.count, sizeof *forms);
    dc_column *columns = dc_arena_alloc(&self->arena, described.count, sizeof *columns);
    self->views = (const dc_column **)dc_arena_alloc(&self->arena, described.count, sizeof(void *));
    if (!forms || !columns || !self->views) return dc_fail_memory(err);
    self->decoder = (dc_pg_decoder){.forms = forms, .columns = columns, .width = described.count};
    for (size_t i = 0; i < described.count; i++) {
        forms[i] = dc_pg_read_form_of(self->pg, &described.items[i]);
        self->views[i] = &columns[i];
        DC_TRY(dc_column_init(&columns[i], dc_db_column_type(&described.items[i]), err));
    }
    return DC_OK;
}

/* Columns get new names, since theirs may repeat. A line end closes any comment in the query. */
static dc_status write_casts(const dc_pg *pg, const dc_db_query *query, dc_buf *sql, dc_error *err)
{
    for (size_t i = 0; i < query->columns.count; i++) {
        DC_TRY(dc_buf_append_text(sql, i > 0 ? ", " : "SELECT ", err));
        DC_TRY(dc_pg_select_value(pg, &query->columns.items[i], i, sql, err));
    }
    DC_TRY(dc_buf_printf(sql, err, " FROM (%s\n) AS q (", query->sql));
    for (size_t i = 0; i < query->columns.count; i++)
        DC_TRY(dc_buf_printf(sql, err, "%sc%zu", i > 0 ? ", " : "", i));
    return dc_buf_append_text(sql, ")", err);
}

/* In the old syntax, which Greenplum 5 needs and every later server takes. */
static dc_status write_copy(const dc_pg *pg, const dc_db_query *query, dc_buf *sql, dc_error *err)
{
    bool casts = false;
    for (size_t i = 0; i < query->columns.count; i++)
        casts |= dc_pg_needs_cast(dc_pg_read_form_of(pg, &query->columns.items[i]));
    DC_TRY(dc_buf_append_text(sql, "COPY (", err));
    DC_TRY(casts ? write_casts(pg, query, sql, err) : dc_buf_printf(sql, err, "%s\n", query->sql));
    return dc_buf_append_text(sql, ") TO STDOUT WITH BINARY", err);
}

dc_status dc_pg_query(dc_db *db, const dc_db_query *query, dc_source **out, dc_error *err)
{
    copy_source *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->base.ops = &ops;
    self->pg = dc_pg_of(db);

    dc_buf sql = {0};
    dc_code st = init_columns(self, query->columns, err);
    if (st == DC_OK) st = write_copy(self->pg, query, &sql, err);
    if (st == DC_OK) st = dc_pg_pin(self->pg, &self->pinned, err);
    if (st == DC_OK) st = dc_pg_run(self->pg, dc_buf_text(&sql), NULL, NULL, err);
    if (st != DC_OK) st = dc_pg_unpin(self->pg, self->pinned, st, err);
    dc_buf_release(&sql);
    if (st == DC_OK)
        *out = &self->base;
    else
        free_source(&self->base);
    return st;
}
