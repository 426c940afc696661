/* Two casts in a row. Text that a kernel can take straight to the last type skips the middle one;
 * the rows that it leaves go through both, so the shortcut never shows. */
#include "types/cast/internal.h"

static dc_status run_both(dc_cast *cast, const dc_column *in, dc_notes *notes,
                          const dc_column **out, dc_error *err)
{
    const dc_column *middle;
    DC_TRY(dc_cast_run(cast->parts[0], in, cast->column, notes, &middle, err));
    return dc_cast_run(cast->parts[1], middle, cast->column, notes, out, err);
}

static dc_status run_in_turn(dc_cast *cast, const dc_column **out, dc_error *err)
{
    return run_both(cast, cast->in, cast->notes, out, err);
}

static dc_status run_with_shortcut(dc_cast *cast, const dc_column **out, dc_error *err)
{
    size_t left;
    DC_TRY(dc_cast_run_kernel(cast, &left, err));
    *out = &cast->out;
    if (left == 0) return DC_OK;

    const uint32_t *rows = DC_BUF_ITEMS(&cast->rows, uint32_t);
    const dc_column *done;
    dc_notes_clear(&cast->part_notes);
    DC_TRY(dc_column_gather(cast->in, rows, left, &cast->stage, err));
    DC_TRY(run_both(cast, &cast->stage, &cast->part_notes, &done, err));
    if (cast->part_notes.lost) return dc_fail_memory(err);

    size_t width = dc_type_width(cast->to);
    for (size_t i = 0; i < left; i++) {
        memcpy(cast->out.values.data + rows[i] * width, done->values.data + i * width, width);
        if (dc_column_is_null(done, i)) dc_column_set_null(&cast->out, rows[i]);
    }
    const dc_note *notes = DC_BUF_ITEMS(&cast->part_notes.items, dc_note);
    for (size_t i = 0; i < dc_notes_count(&cast->part_notes); i++)
        dc_cast_forward(cast, &notes[i], rows[notes[i].row]);
    return DC_OK;
}

/* Whether all that a kernel gives for `to` would also have passed through `via` untouched. */
static bool holds_all_of(const dc_type *via, const dc_type *to)
{
    if (to->meaning != DC_MEANS_KIND) return false;
    if (via->kind == DC_TIMESTAMP) return to->kind == DC_DATE;
    if (via->kind == DC_INT64 || via->whole) return dc_kind_is_integer(to->kind);
    return via->kind == DC_NUMERIC && dc_kind_is_number(to->kind) && to->kind != DC_NUMERIC;
}

static dc_status plan(dc_cast *cast, const dc_type *via, const dc_cast_rules *to_rules,
                      dc_error *err)
{
    /* Text with an offset is an instant, and must not reach one by way of a wall clock. */
    if (via->any_date && dc_kind_is_text(cast->from->kind)) {
        if (cast->to->kind == DC_INSTANT) via = cast->to;
        if (dc_kind_is_number(cast->to->kind)) via = dc_type_simple(DC_INSTANT);
    }
    DC_TRY(dc_cast_alloc_parts(cast, 2, err));
    DC_TRY(dc_cast_new(cast->from, via, &cast->rules, &cast->parts[0], err));
    DC_TRY(dc_cast_new(via, cast->to, to_rules, &cast->parts[1], err));
    if (dc_kind_is_text(cast->from->kind) && holds_all_of(via, cast->to))
        cast->kernel = dc_parse_kernel(cast->from, cast->to, &cast->rules);
    cast->run = cast->kernel.run ? run_with_shortcut : run_in_turn;
    return dc_column_init(&cast->stage, cast->from, err);
}

dc_status dc_cast_new_via(const dc_type *stored, const dc_type *via, const dc_cast_rules *via_rules,
                          const dc_type *to, const dc_cast_rules *to_rules, dc_cast **out,
                          dc_error *err)
{
    dc_cast *cast;
    dc_code st = dc_cast_alloc(stored, to, via_rules, &cast, err);
    if (st == DC_OK) st = plan(cast, via, to_rules, err);
    if (st != DC_OK) dc_cast_free(cast);
    *out = st == DC_OK ? cast : NULL;
    return st;
}
