#include "format/sequence/source.h"
#include "base/utf8.h"

#include <stdlib.h>

#include "format/sequence/rows.h"
#include "format/text/shape.h"
#include "format/text/slicer.h"

typedef struct seq_source {
    dc_source base;
    const dc_context *ctx;
    const dc_text_read_settings *settings;
    dc_seq_rows rows;
    dc_arena arena;
    dc_text_column *columns;
    const dc_column **views;
    size_t needed_fields;
    dc_text_shape shape;
    uint64_t range_start;
    bool base_known;
    uint64_t rows_before;
    dc_buf records;
} seq_source;

static bool is_columnar(const seq_source *self)
{
    return self->rows.file.layout == DC_SEQ_COLUMNS;
}

static void note_undecodable(dc_column *text, size_t position, dc_notes *notes)
{
    for (size_t row = 0; row < text->rows; row++) {
        if (dc_column_is_null(text, row) || dc_utf8_valid(DC_VALUES(text, dc_slice)[row])) continue;
        dc_column_set_null(text, row);
        dc_notes_dirty(notes, row, position, "not valid UTF-8");
    }
}

static dc_status read_batch(seq_source *self, size_t max_rows, dc_batch *out, dc_notes *notes,
                            dc_error *err)
{
    const dc_text_index *index = &self->rows.index;
    *out = (dc_batch){.width = self->base.schema.count, .columns = self->views};
    DC_TRY(dc_seq_rows_read(&self->rows, max_rows, err));
    if (index->row_count == 0) return DC_OK;

    DC_TRY(dc_buf_resize(&self->records, index->row_count, sizeof(dc_slice), err));
    dc_slice *records = DC_BUF_ITEMS(&self->records, dc_slice);
    for (size_t i = 0; i < index->row_count; i++) {
        records[i] = dc_text_record(index, &index->rows[i]);
        if (!dc_text_shape_fits(&self->shape, &index->rows[i]))
            (void)dc_text_shape_check(&self->shape, index, i, notes);
    }
    /* Never the sparse way, which would take delimiters inside an RCFile's cells for real ones. */
    dc_text_slicer slicer = {
        .settings = self->settings, .columns = self->columns, .count = out->width};
    DC_TRY(dc_text_slicer_run(&slicer, index, err));
    /* Removing an escape from valid text leaves it valid. */
    bool decodes = dc_utf8_valid(index->text);
    for (size_t i = 0; i < out->width; i++) {
        dc_text_column *column = &self->columns[i];
        DC_TRY(dc_text_column_refine(self->settings, index->found, column, i, notes, err));
        if (!decodes) note_undecodable(&column->text, i, notes);
        if (column->decoded.type)
            DC_TRY(dc_text_column_decode(self->settings, column, i, notes, err));
    }
    out->rows = index->row_count;
    out->positions = DC_BUF_ITEMS(&self->rows.positions, uint64_t);
    out->first_position = out->positions[0];
    out->records = is_columnar(self) ? NULL : records;
    out->bytes = index->text.size;
    return DC_OK;
}

static dc_status source_next(dc_source *source, size_t max_rows, dc_batch *out, dc_notes *notes,
                             dc_error *err)
{
    if (read_batch((seq_source *)source, max_rows, out, notes, err) == DC_OK) return DC_OK;
    return dc_error_context(err, "file \"%s\"", source->name);
}

static dc_status count_rows_before(seq_source *self, dc_seq_rows *earlier, dc_error *err)
{
    DC_TRY(dc_seq_rows_open(earlier, self->rows.file.input, &self->settings->dialect, err));
    dc_seq_rows_seek(earlier, 0, self->range_start);
    do {
        DC_TRY(dc_context_check(self->ctx, err));
        DC_TRY(dc_seq_rows_read(earlier, DC_BATCH_ROWS, err));
    } while (earlier->index.row_count > 0);
    self->rows_before = earlier->position;
    self->base_known = true;
    return DC_OK;
}

static dc_status source_position_base(dc_source *source, uint64_t *out, dc_error *err)
{
    seq_source *self = (seq_source *)source;
    dc_seq_rows earlier = {0};
    dc_code st = self->base_known ? DC_OK : count_rows_before(self, &earlier, err);
    dc_seq_rows_release(&earlier);
    *out = self->rows_before;
    return st == DC_OK ? DC_OK : dc_error_context(err, "file \"%s\"", source->name);
}

static void source_free(dc_source *source)
{
    seq_source *self = (seq_source *)source;
    for (size_t i = 0; i < source->schema.count; i++) {
        dc_column_release(&self->columns[i].text);
        dc_column_release(&self->columns[i].decoded);
    }
    dc_seq_rows_release(&self->rows);
    dc_buf_release(&self->records);
    dc_arena_release(&self->arena);
    free(self);
}

/* Every range looks at the top of the whole file, so that all judge its rows alike. */
static dc_status sample_values(seq_source *self, dc_text_sample *sample, size_t *width,
                               dc_error *err)
{
    dc_seq_rows *rows = &self->rows;
    rows->max_fields = DC_SEQ_MAX_COLUMNS + 1;
    rows->skip_blanks = true;
    DC_TRY(dc_seq_rows_read(rows, DC_TEXT_SAMPLE_ROWS, err));
    *sample = dc_text_sample_of(&self->settings->dialect, &rows->index, 0);
    *width = rows->index.row_count > 0 ? rows->index.rows->fields : rows->position > 0;
    if (rows->index.row_count == 0) return DC_OK;
    dc_slice text = dc_text_record(&rows->index, rows->index.rows);
    const char *delimiter = self->settings->dialect.delimiter.data;
    if (!self->settings->check_format || text.size == 0 || strchr(delimiter, 1) ||
        !memchr(text.data, 1, text.size))
        return DC_OK;
    dc_error_set(err, DC_ERR_DATA, "the fields seem to be separated by Hive's default, \\u0001");
    return dc_error_hint(err, "Set \"fieldDelimiter\": \"\\u0001\", or \"checkFormat\": false.");
}

/* The file does not say which SerDe wrote it, and binary numbers must not pass for text. Strings
 * look alike in both, but their NULLs do not, so the columns that the job leaves out count too. */
static dc_status check_cells(seq_source *self, dc_error *err)
{
    dc_rc_column *columns = self->rows.groups.columns;
    for (size_t i = 0; i < self->rows.file.column_count; i++) columns[i].wanted = true;
    DC_TRY(dc_seq_rows_read(&self->rows, 1, err));
    for (size_t i = 0; i < self->rows.file.column_count; i++) {
        columns[i].wanted = false;
        if (!dc_rc_looks_binary(columns[i])) continue;
        dc_error_set(err, DC_ERR_UNSUPPORTED,
                     "column %zu is not UTF-8 text: LazyBinaryColumnarSerDe seems to have written "
                     "this RCFile, and only ColumnarSerDe's can be read",
                     i);
        return dc_error_hint(err, "In Hive, copy the table to one that is stored as ORC. If the "
                                  "column is text, set \"checkFormat\": false.");
    }
    return DC_OK;
}

static dc_status bind_column(seq_source *self, const dc_column_spec *spec, dc_text_column *column,
                             dc_error *err)
{
    const dc_text_read_settings *settings = self->settings;
    if (spec && spec->index < 0) {
        dc_error_set(err, DC_ERR_CONFIG, "column \"%s\" has no \"index\"",
                     spec->field.name ? spec->field.name : "");
        return dc_error_hint(err, "A SequenceFile or an RCFile holds no names of columns.");
    }
    if (spec)
        *column = (dc_text_column){.field = (size_t)spec->index, .declared = spec->field.type};
    self->needed_fields = DC_MAX(self->needed_fields, column->field + 1);
    if (is_columnar(self) && column->field < self->rows.file.column_count)
        self->rows.groups.columns[column->field].wanted = true;

    DC_TRY(dc_column_init(&column->text, &dc_type_untyped, err));
    const dc_type *type = column->declared;
    if (!settings->hive || !type || (type->kind != DC_BINARY && !dc_kind_is_nested(type->kind)))
        return DC_OK;
    DC_TRY(dc_hive_stored_type(type, &settings->separators, settings->dialect.delimiter,
                               &self->arena, &type, err));
    return dc_column_init(&column->decoded, type, err);
}

static dc_status bind_columns(seq_source *self, const dc_column_spec *specs, size_t count,
                              dc_error *err)
{
    if (count > DC_SEQ_MAX_COLUMNS)
        return dc_fail(err, DC_ERR_LIMIT, "the columns are past the limit of %d",
                       DC_SEQ_MAX_COLUMNS);
    dc_field *fields = dc_arena_alloc(&self->arena, count, sizeof *fields);
    self->columns = dc_arena_alloc(&self->arena, count, sizeof *self->columns);
    self->views = (const dc_column **)dc_arena_alloc(&self->arena, count, sizeof(dc_column *));
    if (!fields || !self->columns || !self->views) return dc_fail_memory(err);
    self->base.schema = (dc_schema){fields, count};
    for (size_t i = 0; i < count; i++) {
        dc_text_column *column = &self->columns[i];
        column->field = i;
        DC_TRY(bind_column(self, specs ? &specs[i] : NULL, column, err));
        self->views[i] = column->decoded.type ? &column->decoded : &column->text;
        fields[i].type = self->views[i]->type;
    }
    return DC_OK;
}

static dc_status start_reading(seq_source *self, const dc_read_request *request, dc_error *err)
{
    dc_seq_rows *rows = &self->rows;
    dc_file_range whole = {.end = request->input->size};
    const dc_file_range *range = request->range ? request->range : &whole;
    if (range->start > range->end || range->end > whole.end)
        return dc_fail(err, DC_ERR_DATA, "the file has changed since the job was planned");

    DC_TRY(dc_seq_rows_open(rows, request->input, &self->settings->dialect, err));
    size_t width = rows->file.column_count;
    dc_text_sample sample = {0};
    if (!is_columnar(self)) DC_TRY(sample_values(self, &sample, &width, err));
    if (is_columnar(self) && self->settings->check_format) DC_TRY(check_cells(self, err));
    DC_TRY(bind_columns(self, request->columns, request->columns ? request->column_count : width,
                        err));

    self->shape = dc_text_shape_of(request, &sample, 0, self->needed_fields);
    /* The cells of an RCFile cannot shift, so those past the job's columns need not be counted. */
    if (is_columnar(self)) rows->max_fields = self->needed_fields + 1;
    /* DataX skips blank values. In Hive they are rows, so they stay where they can be one. */
    rows->skip_blanks =
        self->needed_fields > 1 && self->settings->short_rows == DC_SHORT_ROWS_DIRTY;
    self->range_start = range->start;
    self->base_known = range->start == 0;
    dc_seq_rows_seek(rows, range->start, range->end);
    return DC_OK;
}

dc_status dc_seq_source_open(const dc_read_request *request, dc_source **out, dc_error *err)
{
    static const dc_source_ops ops = {
        .next = source_next, .position_base = source_position_base, .free = source_free};
    seq_source *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->base = (dc_source){.ops = &ops, .name = request->input->name, .unit = "row"};
    self->ctx = request->ctx;
    self->settings = request->settings;
    if (start_reading(self, request, err) != DC_OK) {
        source_free(&self->base);
        return dc_error_context(err, "file \"%s\"", request->input->name);
    }
    *out = &self->base;
    return DC_OK;
}
