/* The sink: it cuts batches into steps, row groups and stripes. */
#include <assert.h>
#include <stdlib.h>

#include "format/backlog.h"
#include "format/orc/format.h"
#include "format/orc/write/file.h"
#include "format/orc/write/times.h"

enum {
    MIN_BLOCK_BYTES = 16 << 10,
    SNAPPY_BLOCK_BYTES = 64 << 10, /* Snappy never looks further back than this */
    MAX_STRIPE_BYTES = 1 << 30,    /* readers keep a stream's offsets in 31 bits */
    MIN_HELPED_BYTES = 8 << 20,    /* helpers hold blocks and codecs of their own */
};

typedef struct orc_sink {
    dc_sink sink;
    const dc_context *ctx;
    bool rehearsal;
    size_t stripe_bytes;
    dc_fitting fitting;
    dc_backlog backlog;
    dc_orc_shared shared;
    dc_orc_out_file file;
    dc_orc_column_writer columns[];
} orc_sink;

static dc_status end_group(orc_sink *self, dc_error *err)
{
    if (self->columns->group.values == 0) return DC_OK;
    for (size_t id = 0; id < self->columns->type_count; id++)
        DC_TRY(dc_orc_column_end_group(&self->columns[id], err));
    return DC_OK;
}

static dc_status end_stripe(orc_sink *self, dc_error *err)
{
    DC_TRY(dc_context_check(self->ctx, err));
    DC_TRY(end_group(self, err));
    return self->columns->stripe.values > 0 ? dc_orc_write_stripe(&self->file, err) : DC_OK;
}

static bool stripe_is_full(const orc_sink *self)
{
    size_t bytes = self->shared.store.chunks.size;
    for (size_t id = 0; id < self->columns->type_count; id++)
        bytes += dc_orc_column_memory(&self->columns[id]);
    return bytes >= self->stripe_bytes;
}

static dc_status write_step(orc_sink *self, const dc_batch *batch, size_t first, size_t count,
                            dc_error *err)
{
    dc_orc_column_writer *root = self->columns;
    dc_orc_column_writer *writer = root + 1;
    for (size_t i = 0; i < batch->width; i++, writer += writer->type_count) {
        dc_orc_rows rows = {.column = batch->columns[i], .count = count, .first = first};
        assert(rows.column->type->kind == writer->type->kind);
        DC_TRY(dc_orc_column_write(writer, &rows, err));
    }
    root->group.values += count;
    if (root->group.values == DC_ORC_GROUP_ROWS) DC_TRY(end_group(self, err));
    DC_TRY(dc_orc_store_expect(&self->shared.store, self->stripe_bytes, err));
    return stripe_is_full(self) ? end_stripe(self, err) : DC_OK;
}

static dc_code encode_batch(void *encoder, const dc_batch *batch, dc_error *err)
{
    orc_sink *self = encoder;
    for (size_t first = 0; first < batch->rows;) {
        size_t room = DC_ORC_GROUP_ROWS - self->columns->group.values;
        size_t count = DC_MIN(batch->rows - first, (size_t)DC_ORC_STEP_ROWS);
        count = DC_MIN(count, room);
        DC_TRY(write_step(self, batch, first, count, err));
        first += count;
    }
    return DC_OK;
}

static dc_status write_batch(dc_sink *sink, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    orc_sink *self = (orc_sink *)sink;
    assert(batch->rows == 0 || batch->width == self->columns->type->children.count);
    const dc_orc_write_settings *settings = self->shared.settings;
    DC_TRY(dc_fitting_run(&self->fitting, &dc_orc_fitting_rules, settings, &settings->root.children,
                          batch, notes, &sink->stored, err));
    if (self->rehearsal) return DC_OK;

    dc_batch fitted = *batch;
    if (sink->stored) fitted.columns = sink->stored;
    return dc_backlog_add(&self->backlog, &fitted, err);
}

static dc_status finish(dc_sink *sink, json_object *result, dc_error *err)
{
    orc_sink *self = (orc_sink *)sink;
    DC_TRY(dc_backlog_drain(&self->backlog, err));
    DC_TRY(end_stripe(self, err));
    return dc_orc_write_tail(&self->file, err);
}

static void free_sink(dc_sink *sink)
{
    orc_sink *self = (orc_sink *)sink;
    dc_backlog_release(&self->backlog);
    dc_orc_store_release(&self->shared.store);
    for (size_t id = 0; id < self->columns->type_count; id++)
        dc_orc_column_release(&self->columns[id]);
    dc_orc_out_file_release(&self->file);
    dc_arena_release(&self->shared.padded);
    dc_fitting_release(&self->fitting);
    free(self);
}

static const dc_sink_ops sink_ops = {.write = write_batch, .finish = finish, .free = free_sink};

/* Every stream has a block open, here and in readers, so wide tables get smaller ones. */
static size_t block_bytes_for(const dc_orc_write_settings *settings, size_t stripe_bytes)
{
    size_t bytes = DC_ORC_DEFAULT_BLOCK_BYTES;
    if (settings->codec_kind == DC_CODEC_SNAPPY) bytes = SNAPPY_BLOCK_BYTES;
    while (bytes > MIN_BLOCK_BYTES && bytes > stripe_bytes / 8 / settings->type_count) bytes /= 2;
    return bytes;
}

static dc_status open_sink(const dc_write_request *request, dc_sink **out, dc_error *err)
{
    const dc_orc_write_settings *settings = request->settings;
    orc_sink *self = calloc(1, sizeof *self + settings->type_count * sizeof *self->columns);
    if (!self) return dc_fail_memory(err);

    self->sink.ops = &sink_ops;
    self->ctx = request->ctx;
    self->rehearsal = request->rehearsal;
    self->stripe_bytes = DC_MIN(request->memory_bytes, (size_t)MAX_STRIPE_BYTES);
    self->shared.settings = settings;
    self->shared.trial_bytes = self->stripe_bytes / 2 / settings->type_count;
    self->shared.store = (dc_orc_store){
        .codec_kind = settings->codec_kind,
        .block_bytes = block_bytes_for(settings, self->stripe_bytes),
        .helpers = self->stripe_bytes >= MIN_HELPED_BYTES ? request->ctx->helpers : NULL,
        .output = request->output,
    };
    self->backlog =
        (dc_backlog){self->shared.store.helpers, &settings->root.children, encode_batch, self};
    self->file = (dc_orc_out_file){.shared = &self->shared, .columns = self->columns};
    dc_orc_column_init(self->columns, &self->shared, &settings->root);
    *out = &self->sink;
    return DC_OK;
}

static const char *no_suffix(const void *settings)
{
    return NULL;
}

const dc_format_writer dc_orc_writer = {
    .options = dc_orc_writer_options,
    .configure = dc_orc_write_configure,
    .suffix = no_suffix,
    .open = open_sink,
};
