/* Writes batches as lines of text, through the character set and the codec. The channel must say
 * at once which values it refuses or changes, so it prepares every column where that can happen.
 * With a helper to spare, the other columns are printed there, and the lines are joined there. */
#include <stdlib.h>

#include "format/backlog.h"
#include "format/text/cells.h"
#include "format/text/join.h"

enum {
    FLUSH_BYTES = 256 << 10,
    MIN_HELPED_BYTES = 8 << 20, /* the backlog holds copies */
};

typedef struct text_sink {
    dc_sink base;
    const dc_text_write_settings *settings;
    dc_output *output;     /* the file, or the compressor before it */
    dc_output *compressor; /* also for plain text, if helpers can do the writing */
    dc_encoder *encoder;   /* NULL for UTF-8 */
    size_t flush_bytes;
    bool rehearsal;
    uint64_t rows_written;

    size_t width;
    dc_text_cells *cells;
    const dc_column **texts; /* these three are of the batch in hand */
    const dc_column **spelled;
    const dc_column **stored;
    dc_text_joiner joiner;
    dc_text_workspace work;
    dc_buf dropped; /* a flag per row */
    dc_buf line;    /* before it is encoded */
    dc_buf pending;

    /* Until it is drained, the backlog has the joiner, the output and the cells that it prints. */
    dc_backlog backlog;
    dc_schema handed; /* of its batches: strings where the channel has made the texts */
    dc_field *handed_fields;
    const dc_column **late_texts;
} text_sink;

static dc_status flush(text_sink *self, dc_error *err)
{
    DC_TRY(dc_output_write(self->output, self->pending.data, self->pending.size, err));
    self->pending.size = 0;
    return DC_OK;
}

/* Writes that start and end on a round offset let the kernel cache them in large pages. */
static dc_status flush_whole_blocks(text_sink *self, dc_error *err)
{
    dc_buf *pending = &self->pending;
    size_t rest = pending->size % self->flush_bytes;
    if (rest == pending->size) return DC_OK;
    DC_TRY(dc_output_write(self->output, pending->data, pending->size - rest, err));
    memmove(pending->data, pending->data + pending->size - rest, rest);
    pending->size = rest;
    return DC_OK;
}

/* For text that the job gives, and no row. */
static dc_status put_fixed(text_sink *self, dc_slice text, const char *what, dc_error *err)
{
    if (!self->encoder) return dc_buf_append(&self->pending, text.data, text.size, err);
    bool encoded;
    DC_TRY(dc_encoder_append(self->encoder, text, &self->pending, &encoded, err));
    return encoded ? DC_OK
                   : dc_fail(err, DC_ERR_CONFIG, "%s cannot be written in %s", what,
                             self->settings->encoding);
}

static dc_status put_commit(text_sink *self, dc_error *err)
{
    DC_TRY(put_fixed(self, dc_slice_of("commit;"), "SQL", err));
    return put_fixed(self, self->settings->line_end, "\"lineDelimiter\"", err);
}

static dc_status note_unencodable(text_sink *self, size_t row, dc_notes *notes, dc_error *err)
{
    const char *encoding = self->settings->encoding;
    for (size_t i = 0; i < self->width; i++) {
        if (dc_column_is_null(self->texts[i], row)) continue;
        bool encoded;
        self->line.size = 0;
        DC_TRY(dc_encoder_append(self->encoder, DC_VALUES(self->texts[i], dc_slice)[row],
                                 &self->line, &encoded, err));
        if (encoded) continue;
        dc_notes_dirty(notes, row, i, "has a character that %s lacks", encoding);
        return DC_OK;
    }
    return dc_fail(err, DC_ERR_CONFIG, "the delimiters or \"nullFormat\" cannot be written in %s",
                   encoding);
}

static dc_status put_row(text_sink *self, size_t row, dc_notes *notes, dc_error *err)
{
    const dc_text_write_settings *settings = self->settings;
    self->line.size = 0;
    dc_buf *out = self->encoder ? &self->line : &self->pending;
    DC_TRY(dc_text_join(&self->joiner, row, row + 1, out, err));
    if (self->encoder) {
        bool encoded;
        DC_TRY(dc_encoder_append(self->encoder, dc_buf_slice(out), &self->pending, &encoded, err));
        if (!encoded) return note_unencodable(self, row, notes, err);
    }
    bool commit_due =
        settings->commit_rows > 0 && ++self->rows_written % (uint64_t)settings->commit_rows == 0;
    return commit_due ? put_commit(self, err) : DC_OK;
}

static dc_status put_rows(text_sink *self, size_t from, size_t to, dc_notes *notes, dc_error *err)
{
    if (!self->encoder && self->settings->commit_rows == 0)
        return dc_text_join(&self->joiner, from, to, &self->pending, err);
    for (size_t row = from; row < to; row++) DC_TRY(put_row(self, row, notes, err));
    return DC_OK;
}

static dc_status set_width(text_sink *self, size_t width, dc_error *err)
{
    const dc_text_write_settings *settings = self->settings;
    if (settings->style == DC_STYLE_SQL && settings->header.count != width)
        return dc_fail(err, DC_ERR_CONFIG, "\"header\" names %zu columns, but rows have %zu",
                       settings->header.count, width);
    while (self->width > 0) dc_text_cells_release(&self->cells[--self->width]);
    self->cells = dc_arena_alloc(&self->work.arena, width, sizeof *self->cells);
    self->texts = dc_arena_alloc(&self->work.arena, 4 * width, sizeof(dc_column *));
    dc_slice *null_texts = dc_arena_alloc(&self->work.arena, width, sizeof *null_texts);
    self->handed_fields = dc_arena_alloc(&self->work.arena, width, sizeof *self->handed_fields);
    if (!self->cells || !self->texts || !null_texts || !self->handed_fields)
        return dc_fail_memory(err);
    self->handed = (dc_schema){self->handed_fields, width};
    self->spelled = self->texts + width;
    self->stored = self->spelled + width;
    self->late_texts = self->stored + width;
    for (; self->width < width; self->width++) {
        dc_text_cells *cells = &self->cells[self->width];
        DC_TRY(dc_text_cells_init(cells, settings, self->width, width, &self->work, err));
        null_texts[self->width] = cells->null_text;
    }
    return dc_text_joiner_start(&self->joiner, settings, null_texts, width, err);
}

/* With `late`, the `certain` columns are left for print_late. */
static dc_status make_texts(text_sink *self, const dc_batch *batch, bool late, dc_notes *notes,
                            dc_error *err)
{
    if (!self->cells || batch->width != self->width) DC_TRY(set_width(self, batch->width, err));
    self->base.spelled = self->settings->hive || batch->unhashed ? NULL : self->spelled;
    self->base.stored = NULL;
    for (size_t i = 0; i < batch->width; i++) {
        if (late && self->cells[i].certain) {
            self->texts[i] = self->stored[i] = batch->columns[i];
            continue;
        }
        dc_text_cells *cells = &self->cells[i];
        if (dc_text_cells_make(cells, batch->columns[i], &self->work, notes, err) != DC_OK)
            return dc_error_context(err, "column %zu", i);
        self->texts[i] = cells->written;
        self->spelled[i] = cells->spelled;
        self->stored[i] = cells->stored;
        if (cells->stored != batch->columns[i]) self->base.stored = self->stored;
    }
    return notes->lost ? dc_fail_memory(err) : DC_OK;
}

static dc_status print_late(text_sink *self, const dc_column *const *handed,
                            const dc_column **texts, dc_error *err)
{
    for (size_t i = 0; i < self->width; i++) {
        texts[i] = handed[i];
        if (self->cells[i].certain)
            DC_TRY(dc_text_cells_print(&self->cells[i], handed[i], &texts[i], err));
    }
    return DC_OK;
}

static dc_code write_handed(void *user, const dc_batch *batch, dc_error *err)
{
    text_sink *self = user;
    DC_TRY(print_late(self, batch->columns, self->late_texts, err));
    DC_TRY(dc_text_joiner_load(&self->joiner, self->late_texts, batch->rows, err));
    DC_TRY(dc_text_join(&self->joiner, 0, batch->rows, &self->pending, err));
    return flush_whole_blocks(self, err);
}

/* The batch must be like the last, and the engine must not need the texts for its hash. */
static bool can_hand_over(const text_sink *self, const dc_batch *batch)
{
    if (!self->backlog.helpers || !self->cells || batch->width != self->width ||
        !(self->settings->hive || batch->unhashed))
        return false;
    for (size_t i = 0; i < batch->width; i++)
        if (batch->columns[i]->type != self->cells[i].type) return false;
    return true;
}

static void set_up_backlog(text_sink *self)
{
    for (size_t i = 0; i < self->width; i++)
        self->handed_fields[i].type =
            self->cells[i].certain ? self->cells[i].type : dc_type_simple(DC_STRING);
}

static dc_status mark_dropped(text_sink *self, size_t rows, const dc_notes *notes,
                              size_t first_note, dc_error *err)
{
    DC_TRY(dc_buf_resize(&self->dropped, rows, 1, err));
    char *dropped = memset(self->dropped.data, 0, rows);
    for (size_t i = first_note; i < dc_notes_count(notes); i++) {
        const dc_note *note = &DC_BUF_ITEMS(&notes->items, dc_note)[i];
        if (note->kind == DC_NOTE_DIRTY || note->kind == DC_NOTE_FATAL) dropped[note->row] = 1;
    }
    return DC_OK;
}

static dc_status write_kept(text_sink *self, size_t rows, dc_notes *notes, dc_error *err)
{
    const char *dropped = self->dropped.data;
    DC_TRY(dc_text_joiner_load(&self->joiner, self->texts, rows, err));
    for (size_t from = 0, to; from < rows; from = to + 1) {
        const char *next = memchr(dropped + from, 1, rows - from);
        to = next ? (size_t)(next - dropped) : rows;
        DC_TRY(put_rows(self, from, to, notes, err));
    }
    return flush_whole_blocks(self, err);
}

static dc_status sink_write(dc_sink *sink, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    text_sink *self = (text_sink *)sink;
    if (batch->rows == 0) return DC_OK;
    size_t first_note = dc_notes_count(notes);
    bool late = can_hand_over(self, batch);
    if (!late) DC_TRY(dc_backlog_drain(&self->backlog, err));
    DC_TRY(make_texts(self, batch, late, notes, err));
    if (self->rehearsal && !self->encoder) return DC_OK; /* only encoding could add notes */
    DC_TRY(mark_dropped(self, batch->rows, notes, first_note, err));

    if (!late) {
        set_up_backlog(self);
    } else if (memchr(self->dropped.data, 1, batch->rows)) {
        DC_TRY(dc_backlog_drain(&self->backlog, err));
        DC_TRY(print_late(self, self->texts, self->texts, err));
    } else {
        dc_batch handed = {batch->rows, batch->width, self->texts, .bytes = batch->bytes};
        return dc_backlog_add(&self->backlog, &handed, err);
    }
    return write_kept(self, batch->rows, notes, err);
}

static dc_status sink_finish(dc_sink *sink, json_object *result, dc_error *err)
{
    text_sink *self = (text_sink *)sink;
    DC_TRY(dc_backlog_drain(&self->backlog, err));
    if (self->settings->commit_rows > 0) DC_TRY(put_commit(self, err));
    DC_TRY(flush(self, err));
    return self->compressor ? dc_output_finish(self->compressor, err) : DC_OK;
}

static void sink_free(dc_sink *sink)
{
    text_sink *self = (text_sink *)sink;
    dc_backlog_release(&self->backlog);
    for (size_t i = 0; i < self->width; i++) dc_text_cells_release(&self->cells[i]);
    dc_text_joiner_release(&self->joiner);
    dc_output_free(self->compressor);
    dc_encoder_free(self->encoder);
    dc_buf *buffers[] = {&self->work.value, &self->work.bytes, &self->work.rows,
                         &self->dropped,    &self->line,       &self->pending};
    for (size_t i = 0; i < DC_COUNT(buffers); i++) dc_buf_release(buffers[i]);
    dc_arena_release(&self->work.arena);
    free(self);
}

/* Unquoted text takes the header as it is, since jobs often give the whole line as one name. */
static dc_status put_header(text_sink *self, dc_error *err)
{
    const dc_text_write_settings *settings = self->settings;
    dc_buf *line = &self->line;
    for (size_t i = 0; i < settings->header.count; i++) {
        dc_slice name = dc_slice_of(settings->header.items[i]);
        dc_text_guard guard = {.settings = settings, .first = i == 0, .free_text = true};
        guard.last = i + 1 == settings->header.count;
        dc_text_guard_prepare(&guard);
        dc_text_outcome ignored = DC_TEXT_EXACT;
        DC_TRY(settings->style == DC_STYLE_CSV ? dc_text_protect(&guard, name, line, &ignored, err)
                                               : dc_buf_append(line, name.data, name.size, err));
        dc_slice next = guard.last ? settings->line_end : settings->delimiter;
        DC_TRY(dc_buf_append(line, next.data, next.size, err));
    }
    return put_fixed(self, dc_buf_slice(line), "\"header\"", err);
}

/* A sole helper has enough to do with compressing. Encoding can refuse a row. */
static dc_pool *helpers_for_printing(const dc_write_request *request)
{
    const dc_text_write_settings *settings = request->settings;
    dc_pool *helpers = request->ctx->helpers;
    bool spare =
        helpers && (settings->codec == DC_STREAM_PLAIN || dc_pool_thread_count(helpers) > 1);
    bool fit = !request->rehearsal && request->memory_bytes >= MIN_HELPED_BYTES &&
               settings->charset == DC_CHARSET_UTF8 && settings->commit_rows == 0;
    return spare && fit ? helpers : NULL;
}

static dc_status start_file(text_sink *self, const dc_write_request *request, dc_error *err)
{
    const dc_text_write_settings *settings = self->settings;
    dc_compression how = {settings->codec, request->ctx->helpers, request->memory_bytes};
    if ((how.codec != DC_STREAM_PLAIN || how.helpers) && !self->rehearsal) {
        DC_TRY(dc_output_compress(&how, self->output, &self->compressor, err));
        self->output = self->compressor;
    }
    if (settings->charset != DC_CHARSET_UTF8)
        DC_TRY(dc_encoder_new(settings->encoding, &self->encoder, err));
    if (settings->bom || (self->encoder && dc_encoder_needs_bom(self->encoder)))
        DC_TRY(put_fixed(self, dc_slice_of("\xEF\xBB\xBF"), "a byte order mark", err));
    bool has_header = settings->header.count > 0 && settings->style != DC_STYLE_SQL;
    return has_header ? put_header(self, err) : DC_OK;
}

dc_status dc_text_sink_open(const dc_write_request *request, dc_sink **out, dc_error *err)
{
    static const dc_sink_ops ops = {.write = sink_write, .finish = sink_finish, .free = sink_free};
    text_sink *self = malloc(sizeof *self);
    if (!self) return dc_fail_memory(err);
    *self = (text_sink){
        .base = {&ops},
        .settings = request->settings,
        .output = request->output,
        .rehearsal = request->rehearsal,
        .flush_bytes = DC_MIN(DC_MAX(request->memory_bytes, (size_t)1), (size_t)FLUSH_BYTES),
    };
    self->backlog = (dc_backlog){helpers_for_printing(request), &self->handed, write_handed, self};
    dc_code st = start_file(self, request, err);
    if (st == DC_OK)
        *out = &self->base;
    else
        sink_free(&self->base);
    return st;
}
