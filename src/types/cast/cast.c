/* Choosing and running a cast. */
#include <stdlib.h>

#include "types/cast/meaning.h"

static const char *name_of(const dc_type *type, dc_arena *arena)
{
    return type->label ? type->label : dc_type_name(type, arena);
}

dc_status dc_cast_alloc(const dc_type *from, const dc_type *to, const dc_cast_rules *rules,
                        dc_cast **out, dc_error *err)
{
    dc_cast *cast = *out = calloc(1, sizeof *cast);
    if (!cast) return dc_fail_memory(err);
    cast->from = from;
    cast->to = to;
    if (rules) cast->rules = *rules;
    const dc_zone *zones[] = {cast->rules.zone, from->zone, to->zone, cast->rules.fallback_zone};
    for (size_t i = 0; !cast->zone && i < DC_COUNT(zones); i++) cast->zone = zones[i];
    cast->to_name = to->any_date ? "date" : name_of(to, &cast->arena);
    return cast->to_name ? dc_column_init(&cast->out, to, err) : dc_fail_memory(err);
}

dc_status dc_cast_alloc_parts(dc_cast *cast, size_t count, dc_error *err)
{
    cast->parts = dc_arena_alloc(&cast->arena, count, sizeof(dc_cast *));
    if (!cast->parts) return dc_fail_memory(err);
    cast->part_count = count;
    return DC_OK;
}

void dc_cast_free(dc_cast *cast)
{
    if (!cast) return;
    for (size_t i = 0; i < cast->part_count; i++) dc_cast_free(cast->parts[i]);
    if (cast->charset) iconv_close(cast->charset);
    dc_column_release(&cast->out);
    dc_column_release(&cast->stage);
    dc_notes_release(&cast->part_notes);
    dc_buf_release(&cast->rows);
    dc_buf_release(&cast->text);
    dc_buf_release(&cast->more_text);
    dc_arena_release(&cast->arena);
    free(cast);
}

dc_status dc_cast_relabel(dc_cast *cast, const dc_column **out, dc_error *err)
{
    cast->view = *cast->in;
    cast->view.type = cast->to;
    *out = dc_type_equal(cast->from, cast->to) ? cast->in : &cast->view;
    return DC_OK;
}

static dc_status plan(dc_cast *cast, dc_error *err)
{
    bool decided;
    DC_TRY(dc_cast_plan_meaning(cast, &decided, err));
    if (decided) return DC_OK;
    dc_kind kind = cast->to->kind;
    if (dc_kind_is_temporal(kind)) return dc_cast_plan_time(cast, err);
    if (dc_type_equal(cast->from, cast->to)) {
        cast->run = dc_cast_relabel;
        return DC_OK;
    }
    if (dc_kind_is_nested(kind)) return dc_cast_plan_nested(cast, err);
    if (dc_kind_is_text(kind) || kind == DC_BINARY) return dc_cast_plan_text(cast, err);
    DC_TRY(dc_cast_plan_number(cast, err));
    bool counts_time = cast->run && dc_kind_is_temporal(cast->from->kind);
    return counts_time ? dc_cast_plan_time_number(cast, err) : DC_OK;
}

static dc_status fail_no_cast(dc_cast *cast, dc_error *err)
{
    const char *from_name = name_of(cast->from, &cast->arena);
    if (!from_name) return dc_fail_memory(err);
    dc_error_set(err, DC_ERR_CONFIG, "cannot convert %s to %s", from_name, cast->to_name);
    return dc_error_hint(err,
                         "Columns match by position: check the order and the types of both lists.");
}

dc_status dc_cast_new(const dc_type *from, const dc_type *to, const dc_cast_rules *rules,
                      dc_cast **out, dc_error *err)
{
    dc_cast *cast;
    dc_code st = dc_cast_alloc(from, to, rules, &cast, err);
    if (st == DC_OK) st = plan(cast, err);
    if (st == DC_OK && !cast->run) st = fail_no_cast(cast, err);
    if (st != DC_OK) dc_cast_free(cast);
    *out = st == DC_OK ? cast : NULL;
    return st;
}

dc_status dc_cast_run(dc_cast *cast, const dc_column *in, size_t column, dc_notes *notes,
                      const dc_column **out, dc_error *err)
{
    cast->in = in;
    cast->column = column;
    cast->notes = notes;
    return cast->run(cast, out, err);
}

bool dc_cast_only_prints(const dc_cast *cast)
{
    return cast->run == dc_cast_values && cast->kernel.run && cast->kernel.text_size > 0;
}

dc_status dc_cast_run_kernel(dc_cast *cast, size_t *left, dc_error *err)
{
    const dc_column *in = cast->in;
    DC_TRY(dc_column_start_like(&cast->out, in, err));
    DC_TRY(dc_buf_resize(&cast->rows, in->rows, sizeof(uint32_t), err));
    uint32_t *rows = DC_BUF_ITEMS(&cast->rows, uint32_t);
    *left = dc_column_present_rows(in, rows);
    dc_kernel *kernel = &cast->kernel;
    if (!kernel->run) return DC_OK;
    if (kernel->text_size > 0) {
        kernel->text = dc_arena_bytes(&cast->out.heap, *left * kernel->text_size);
        if (!kernel->text) return dc_fail_memory(err);
    }
    *left = kernel->run(kernel, in, &cast->out, rows, *left);
    return DC_OK;
}

dc_status dc_cast_values(dc_cast *cast, const dc_column **out, dc_error *err)
{
    size_t left;
    DC_TRY(dc_cast_run_kernel(cast, &left, err));
    bool empty_is_null = cast->rules.empty_as_null && dc_kind_is_text(cast->from->kind) &&
                         !dc_kind_is_text(cast->to->kind) && cast->to->kind != DC_BINARY;
    for (size_t i = 0; i < left; i++) {
        size_t row = DC_BUF_ITEMS(&cast->rows, uint32_t)[i];
        cast->text.size = 0;
        cast->more_text.size = 0;
        if (empty_is_null && DC_VALUES(cast->in, dc_slice)[row].size == 0)
            dc_cast_drop_empty(cast, &cast->out, row);
        else
            DC_TRY(cast->convert(cast, row, err));
    }
    *out = &cast->out;
    return DC_OK;
}

void dc_cast_note(dc_cast *cast, size_t row, dc_note_kind kind)
{
    if (!cast->rules.exact) {
        dc_notes_mark(cast->notes, kind, row, cast->column);
        return;
    }
    const char *reason =
        dc_arena_printf(&cast->notes->text, "%s cannot hold the value exactly", cast->to_name);
    if (!reason) cast->notes->lost = true;
    dc_notes_add(cast->notes,
                 (dc_note){DC_NOTE_DIRTY, (uint32_t)row, (uint32_t)cast->column, reason,
                           "Give the column a wider type, or set \"exact\": false."});
}

void dc_cast_drop_empty(dc_cast *cast, dc_column *out, size_t row)
{
    dc_column_set_null(out, row);
    if (!cast->from->untyped) dc_cast_note(cast, row, DC_NOTE_CHANGED);
}

void dc_cast_forward(dc_cast *cast, const dc_note *note, size_t row)
{
    dc_note copy = {note->kind, (uint32_t)row, (uint32_t)cast->column, NULL, note->hint};
    if (note->reason) copy.reason = dc_arena_copy(&cast->notes->text, dc_slice_of(note->reason));
    if (note->reason && !copy.reason) cast->notes->lost = true;
    dc_notes_add(cast->notes, copy);
}

void dc_cast_reject(dc_cast *cast, size_t row, dc_note_kind kind, const char *hint,
                    const char *format, ...)
{
    dc_note note = {kind, (uint32_t)row, (uint32_t)cast->column, .hint = hint};
    va_list args;
    va_start(args, format);
    dc_notes_explain(cast->notes, note, format, args);
    va_end(args);
    dc_column_set_null(&cast->out, row);
}

const dc_type *dc_cast_declared_type(const dc_type *stored, const dc_type *declared)
{
    if (!declared) return stored;
    bool says_no_more = dc_type_equal(stored, declared);
    if (declared->kind == DC_NUMERIC)
        says_no_more = declared->whole ? dc_type_is_whole(stored) : dc_kind_is_number(stored->kind);
    if (declared->any_date) says_no_more = dc_kind_is_temporal(stored->kind);
    if (declared->kind == DC_STRING) says_no_more = dc_kind_is_text(stored->kind);
    return says_no_more ? stored : declared;
}
