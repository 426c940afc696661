/* The sink: it cuts batches into steps and row groups. */
#include <assert.h>
#include <stdlib.h>

#include "format/backlog.h"
#include "format/parquet/format.h"
#include "format/parquet/write/footer.h"
#include "format/parquet/write/times.h"

enum {
    STEP_ROWS = 1024,
    MAX_GROUP_ROWS = 1 << 22, /* so that readers can share out a file that compresses well */
    MIN_PAGE_BYTES = 4 << 10,
    MAX_PAGE_BYTES = 256 << 10,
    WRITE_BYTES = 64 << 10, /* smaller parts are joined */
    FRUGAL_BYTES = 8 << 20, /* with less, a sink keeps no scratch while it waits */
};

typedef struct parquet_sink {
    dc_sink sink;
    const dc_context *ctx;
    dc_output *output;
    size_t group_bytes;
    uint64_t offset; /* of the next byte, whether or not the last have left `outgoing` */
    dc_buf outgoing;
    bool rehearsal;
    dc_fitting fitting;
    dc_backlog backlog;
    uint64_t group_rows;
    dc_parquet_workshop shop;
    dc_parquet_footer footer;
    size_t leaf_count;
    dc_parquet_out_chunk chunks[];
} parquet_sink;

static dc_status flush(parquet_sink *self, dc_error *err)
{
    dc_buf *outgoing = &self->outgoing;
    if (outgoing->size > 0)
        DC_TRY(dc_output_write(self->output, outgoing->data, outgoing->size, err));
    dc_buf_release(outgoing);
    return DC_OK;
}

static dc_status emit(parquet_sink *self, dc_slice bytes, dc_error *err)
{
    self->offset += bytes.size;
    if (self->outgoing.size + bytes.size > WRITE_BYTES) DC_TRY(flush(self, err));
    if (bytes.size >= WRITE_BYTES)
        return dc_output_write(self->output, bytes.data, bytes.size, err);
    return dc_buf_append(&self->outgoing, bytes.data, bytes.size, err);
}

static dc_status end_group(parquet_sink *self, dc_error *err)
{
    DC_TRY(dc_context_check(self->ctx, err));
    if (self->offset == 0) DC_TRY(emit(self, dc_slice_of(DC_PARQUET_MAGIC), err));
    if (self->group_rows == 0) return DC_OK;
    for (size_t i = 0; i < self->leaf_count; i++)
        DC_TRY(dc_parquet_chunk_close(&self->chunks[i], err));
    DC_TRY(dc_parquet_footer_add_group(&self->footer, self->chunks, self->leaf_count,
                                       self->group_rows, self->offset, err));
    for (size_t i = 0; i < self->leaf_count; i++) {
        dc_parquet_out_chunk *chunk = &self->chunks[i];
        DC_TRY(emit(self, dc_buf_slice(&chunk->dictionary_page), err));
        DC_TRY(emit(self, dc_buf_slice(&chunk->data_pages), err));
        dc_parquet_chunk_reset(chunk, self->group_bytes >= FRUGAL_BYTES);
    }
    self->group_rows = 0;
    return flush(self, err);
}

static dc_status write_step(parquet_sink *self, const dc_column *const *columns, size_t first,
                            size_t count, dc_error *err)
{
    size_t bytes = 0;
    for (size_t i = 0; i < self->leaf_count; i++) {
        dc_parquet_out_chunk *chunk = &self->chunks[i];
        DC_TRY(dc_parquet_chunk_add(chunk, columns[chunk->shape->column], first, count, err));
        bytes += dc_parquet_chunk_memory(chunk);
    }
    self->group_rows += count;
    bool is_full = bytes >= self->group_bytes || self->group_rows >= MAX_GROUP_ROWS;
    return is_full ? end_group(self, err) : DC_OK;
}

/* Leaves out the rows that are flagged in `refused`, which may be NULL. */
static dc_status encode_rows(parquet_sink *self, const dc_batch *batch, const char *refused,
                             dc_error *err)
{
    for (size_t first = 0; first < batch->rows;) {
        size_t count = DC_MIN(batch->rows - first, (size_t)STEP_ROWS);
        const char *stop = refused ? memchr(refused + first, 1, count) : NULL;
        if (stop) count = (size_t)(stop - refused) - first;
        if (count > 0) DC_TRY(write_step(self, batch->columns, first, count, err));
        first += count + (stop != NULL);
    }
    if (self->group_bytes < FRUGAL_BYTES) dc_parquet_workshop_release(&self->shop);
    return DC_OK;
}

static dc_code encode_batch(void *encoder, const dc_batch *batch, dc_error *err)
{
    return encode_rows(encoder, batch, NULL, err);
}

static dc_status write_batch(dc_sink *sink, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    parquet_sink *self = (parquet_sink *)sink;
    const dc_schema *schema = self->backlog.schema;
    assert(batch->rows == 0 || batch->width == schema->count);
    DC_TRY(dc_fitting_run(&self->fitting, &dc_parquet_fitting_rules, self->shop.settings, schema,
                          batch, notes, &sink->stored, err));
    if (self->rehearsal) return DC_OK;

    dc_batch fitted = *batch;
    if (sink->stored) fitted.columns = sink->stored;
    if (self->fitting.refused.size == 0) return dc_backlog_add(&self->backlog, &fitted, err);
    DC_TRY(dc_backlog_drain(&self->backlog, err));
    return encode_rows(self, &fitted, self->fitting.refused.data, err);
}

static dc_status finish(dc_sink *sink, json_object *result, dc_error *err)
{
    parquet_sink *self = (parquet_sink *)sink;
    DC_TRY(dc_backlog_drain(&self->backlog, err));
    DC_TRY(end_group(self, err));
    dc_compact_writer tail = {0};
    dc_code st = dc_parquet_footer_encode(&self->footer, self->shop.settings, &tail, err);
    if (st == DC_OK) st = emit(self, dc_buf_slice(&tail.bytes), err);
    dc_buf_release(&tail.bytes);
    return st == DC_OK ? flush(self, err) : st;
}

static void free_sink(dc_sink *sink)
{
    parquet_sink *self = (parquet_sink *)sink;
    dc_backlog_release(&self->backlog);
    for (size_t i = 0; i < self->leaf_count; i++) dc_parquet_chunk_reset(&self->chunks[i], false);
    dc_parquet_workshop_release(&self->shop);
    dc_buf_release(&self->footer.groups.bytes);
    dc_buf_release(&self->outgoing);
    dc_fitting_release(&self->fitting);
    free(self);
}

static dc_status open_sink(const dc_write_request *request, dc_sink **out, dc_error *err)
{
    static const dc_sink_ops ops = {.write = write_batch, .finish = finish, .free = free_sink};
    const dc_parquet_write_settings *settings = request->settings;
    parquet_sink *self = calloc(1, sizeof *self + settings->leaf_count * sizeof *self->chunks);
    if (!self) return dc_fail_memory(err);

    self->sink.ops = &ops;
    self->ctx = request->ctx;
    self->rehearsal = request->rehearsal;
    self->output = request->output;
    self->group_bytes = request->memory_bytes;
    self->leaf_count = settings->leaf_count;
    self->backlog = (dc_backlog){self->group_bytes >= FRUGAL_BYTES ? request->ctx->helpers : NULL,
                                 &settings->schema, encode_batch, self};
    /* Open pages and dictionaries leave at least half the memory to finished pages. */
    size_t share = request->memory_bytes / 4 / settings->leaf_count;
    self->shop.settings = settings;
    self->shop.page_bytes = DC_MAX(DC_MIN(share, (size_t)MAX_PAGE_BYTES), (size_t)MIN_PAGE_BYTES);
    self->shop.dictionary_bytes = DC_MAX(share, (size_t)MIN_PAGE_BYTES);
    for (size_t i = 0; i < settings->leaf_count; i++)
        self->chunks[i] = (dc_parquet_out_chunk){&self->shop, &settings->leaves[i]};
    *out = &self->sink;
    return DC_OK;
}

static const char *suffix(const void *settings)
{
    static const char *const suffixes[] = {
        [DC_PARQUET_UNCOMPRESSED] = ".parquet", [DC_PARQUET_SNAPPY] = ".snappy.parquet",
        [DC_PARQUET_GZIP] = ".gz.parquet",      [DC_PARQUET_LZ4] = ".lz4.parquet",
        [DC_PARQUET_ZSTD] = ".zstd.parquet",    [DC_PARQUET_LZ4_RAW] = ".lz4raw.parquet",
    };
    return suffixes[((const dc_parquet_write_settings *)settings)->compression];
}

const dc_format_writer dc_parquet_writer = {
    .options = dc_parquet_writer_options,
    .configure = dc_parquet_write_configure,
    .suffix = suffix,
    .open = open_sink,
};
