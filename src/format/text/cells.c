#include "format/text/cells.h"

dc_status dc_text_cells_init(dc_text_cells *cells, const dc_text_write_settings *settings,
                             size_t position, size_t width, dc_text_workspace *work, dc_error *err)
{
    *cells = (dc_text_cells){
        .position = position,
        .guard = {.settings = settings, .first = position == 0, .last = position + 1 == width},
    };
    dc_text_guard_prepare(&cells->guard);
    dc_slice null_text = settings->null_text;
    if (settings->style == DC_STYLE_CSV && !dc_text_quotes_empty_strings(settings)) {
        /* A reader matches NULL before it resolves escapes, so \N keeps its one backslash. */
        dc_text_write_settings unescaped = *settings;
        unescaped.escape = 0;
        dc_text_guard guard = cells->guard;
        guard.settings = &unescaped;
        dc_text_outcome ignored = DC_TEXT_EXACT;
        work->value.size = 0;
        DC_TRY(dc_text_protect(&guard, null_text, &work->value, &ignored, err));
        null_text = dc_buf_slice(&work->value);
    }
    cells->null_text = (dc_slice){dc_arena_copy(&work->arena, null_text), null_text.size};
    if (!cells->null_text.data) return dc_fail_memory(err);
    return dc_column_init(&cells->own, dc_type_simple(DC_STRING), err);
}

void dc_text_cells_release(dc_text_cells *cells)
{
    dc_text_reread_free(cells->reread);
    dc_cast_free(cells->cast);
    dc_column_release(&cells->own);
}

/* The bytes that a value of this kind can print as, or NULL for any. */
static const char *alphabet_of(dc_kind kind, const dc_cast_rules *rules)
{
    if (rules->decimal_format || rules->date_format) return NULL;
    switch (kind) {
    case DC_BOOLEAN: return "truefals";
    case DC_INT8:
    case DC_INT16:
    case DC_INT32:
    case DC_INT64:
    case DC_DECIMAL: return "-.0123456789";
    case DC_DATE:
    case DC_TIMESTAMP: return rules->datetime_format || rules->day_format ? NULL : "-.: 0123456789";
    default: return NULL;
    }
}

/* Whether no text in this alphabet can need protection. None is empty or has a blank at an end. */
static bool is_harmless(const char *alphabet, const dc_text_guard *guard)
{
    dc_slice null_text = guard->settings->null_text;
    if (!alphabet || (null_text.size > 0 && strspn(null_text.data, alphabet) == null_text.size))
        return false;
    for (; *alphabet; alphabet++)
        if (dc_byte_set_has(&guard->prefilter.anywhere, *alphabet)) return false;
    return true;
}

static dc_status bind(dc_text_cells *cells, const dc_type *type, dc_text_workspace *work,
                      dc_error *err)
{
    dc_text_guard *guard = &cells->guard;
    const dc_text_write_settings *settings = guard->settings;
    const dc_type *stored = dc_type_simple(DC_STRING);
    if (settings->hive || (type->kind == DC_BINARY && settings->bytes != DC_BYTES_TEXT))
        DC_TRY(dc_hive_stored_type(type, &settings->separators, settings->delimiter, &work->arena,
                                   &stored, err));
    guard->levels = dc_hive_levels(stored);
    guard->free_text = dc_kind_is_text(type->kind) || dc_kind_is_nested(type->kind) ||
                       (type->kind == DC_BINARY && settings->bytes != DC_BYTES_BASE64);
    dc_text_guard_prepare(guard);

    const dc_cast_rules *rules = settings->rules;
    if (cells->position < settings->schema.count && settings->schema.fields[cells->position].rules)
        rules = settings->schema.fields[cells->position].rules;
    dc_cast_free(cells->cast);
    dc_text_reread_free(cells->reread);
    cells->cast = NULL;
    cells->reread = NULL;
    if (!dc_kind_is_text(type->kind) && stored->kind != DC_BINARY)
        DC_TRY(dc_cast_new(type, stored, rules, &cells->cast, err));
    cells->harmless = is_harmless(alphabet_of(type->kind, rules), guard);
    cells->certain = cells->harmless && !settings->always_quote && cells->cast &&
                     dc_cast_only_prints(cells->cast);
    cells->printed = stored;
    cells->rules = rules;
    cells->type = type;
    return DC_OK;
}

/* One value on its way into `work->value`. */
typedef struct printer {
    const dc_text_guard *guard;
    dc_text_workspace *work;
    dc_text_outcome outcome;
    dc_error *err;
} printer;

static dc_status print_value(printer *p, const dc_column *column, size_t row, size_t level);

static dc_status print_separator(printer *p, size_t level)
{
    return dc_buf_append(&p->work->value, &p->guard->settings->separators.at[level], 1, p->err);
}

static dc_status print_items(printer *p, const dc_column *column, dc_span span, size_t level)
{
    bool map = column->type->kind == DC_MAP;
    size_t start = p->work->value.size;
    for (size_t item = span.start; item < (size_t)span.start + span.count; item++) {
        if (item > span.start) DC_TRY(print_separator(p, level));
        DC_TRY(print_value(p, &column->children[0], item, level + 1 + map));
        if (!map) continue;
        DC_TRY(print_separator(p, level + 1));
        DC_TRY(print_value(p, &column->children[1], item, level + 2));
    }
    /* An array of one empty string reads back as an empty array. */
    if (span.count > 0 && p->work->value.size == start)
        p->outcome = DC_MAX(p->outcome, DC_TEXT_CHANGED);
    return DC_OK;
}

static dc_status print_fields(printer *p, const dc_column *column, size_t row, size_t level)
{
    for (size_t i = 0; i < column->type->children.count; i++) {
        if (i > 0) DC_TRY(print_separator(p, level));
        DC_TRY(print_value(p, &column->children[i], row, level + 1));
    }
    return DC_OK;
}

static dc_status print_value(printer *p, const dc_column *column, size_t row, size_t level)
{
    dc_buf *out = &p->work->value;
    dc_slice null_text = p->guard->settings->null_text;
    dc_kind kind = column->type->kind;
    if (dc_column_is_null(column, row))
        return dc_buf_append(out, null_text.data, null_text.size, p->err);

    if (dc_kind_is_nested(kind)) {
        size_t start = out->size;
        DC_TRY(kind == DC_STRUCT ? print_fields(p, column, row, level)
                                 : print_items(p, column, DC_VALUES(column, dc_span)[row], level));
        /* As does an array of one NULL. */
        if (dc_slice_equal((dc_slice){out->data + start, out->size - start}, null_text))
            p->outcome = DC_MAX(p->outcome, DC_TEXT_CHANGED);
        return DC_OK;
    }
    dc_slice value = DC_VALUES(column, dc_slice)[row];
    if (kind == DC_BINARY)
        DC_TRY(dc_bytes_encode(p->guard->settings->bytes, &value, &p->work->bytes, p->err));
    return dc_text_protect(p->guard, value, out, &p->outcome, p->err);
}

static dc_status rewrite(dc_text_cells *cells, const dc_column *in, size_t row,
                         dc_text_workspace *work, dc_notes *notes, dc_error *err)
{
    printer p = {.guard = &cells->guard, .work = work, .err = err};
    DC_TRY(dc_buf_resize(&work->value, 0, 1, err));
    DC_TRY(print_value(&p, in, row, 1));
    if (p.outcome == DC_TEXT_CHANGED) dc_notes_mark(notes, DC_NOTE_CHANGED, row, cells->position);
    if (p.outcome == DC_TEXT_UNFIT)
        dc_notes_add(notes,
                     (dc_note){
                         .kind = DC_NOTE_DIRTY,
                         .row = (uint32_t)row,
                         .column = (uint32_t)cells->position,
                         .reason = "holds a delimiter or a line end, which would break the row",
                         .hint = "Set \"onDelimiter\" to escape, replace or keep, or write a "
                                 "format that quotes.",
                     });
    return dc_column_set_bytes(&cells->own, row, dc_buf_slice(&work->value), err);
}

static dc_status protect_column(dc_text_cells *cells, const dc_column *in, dc_text_workspace *work,
                                dc_notes *notes, dc_error *err)
{
    cells->written = &cells->own;
    if (!dc_kind_is_text(in->type->kind) || cells->guard.settings->always_quote) {
        DC_TRY(dc_column_start_like(&cells->own, in, err));
        for (size_t row = 0; row < in->rows; row++)
            if (!dc_column_is_null(in, row)) DC_TRY(rewrite(cells, in, row, work, notes, err));
        return DC_OK;
    }

    DC_TRY(dc_buf_resize(&work->rows, in->rows, sizeof(uint32_t), err));
    uint32_t *rows = DC_BUF_ITEMS(&work->rows, uint32_t);
    size_t count = cells->harmless ? 0 : dc_text_prefilter_run(&cells->guard.prefilter, in, rows);
    if (count == 0) {
        cells->written = in;
        return DC_OK;
    }
    DC_TRY(dc_column_start_like(&cells->own, in, err));
    memcpy(cells->own.values.data, in->values.data, in->rows * sizeof(dc_slice));
    for (size_t i = 0; i < count; i++) DC_TRY(rewrite(cells, in, rows[i], work, notes, err));
    return DC_OK;
}

dc_status dc_text_cells_make(dc_text_cells *cells, const dc_column *in, dc_text_workspace *work,
                             dc_notes *notes, dc_error *err)
{
    const dc_text_write_settings *settings = cells->guard.settings;
    size_t first_note = dc_notes_count(notes);
    if (in->type != cells->type) DC_TRY(bind(cells, in->type, work, err));
    cells->stored = cells->spelled = in;
    if (cells->cast)
        DC_TRY(dc_cast_run(cells->cast, in, cells->position, notes, &cells->spelled, err));
    DC_TRY(protect_column(cells, cells->spelled, work, notes, err));

    bool spells_bytes = !settings->hive && cells->printed->kind == DC_BINARY;
    if (dc_notes_count(notes) == first_note && !spells_bytes) return DC_OK;
    if (!cells->reread)
        DC_TRY(dc_text_reread_new(settings, cells->type, cells->printed, cells->rules,
                                  &cells->reread, err));
    return dc_text_reread_run(cells->reread, cells->written, &cells->spelled, &cells->stored, err);
}

dc_status dc_text_cells_print(dc_text_cells *cells, const dc_column *in, const dc_column **out,
                              dc_error *err)
{
    dc_notes none = {0};
    return dc_cast_run(cells->cast, in, cells->position, &none, out, err);
}
