#include "app/check/trial.h"

#include <stdarg.h>
#include <stdio.h>

#include "engine/conversion.h"
#include "types/cast.h"

enum {
    MAX_PHRASE_BYTES = 200,
    MAX_EXAMPLE_BYTES = 40,
};

dc_status dc_risks_add(dc_risks *risks, dc_error *err, const char *format, ...)
{
    char phrase[MAX_PHRASE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < DC_BUF_COUNT(&risks->phrases, const char *); i++)
        if (strcmp(DC_BUF_ITEMS(&risks->phrases, const char *)[i], phrase) == 0) return DC_OK;
    const char *kept = dc_arena_copy(&risks->text, dc_slice_of(phrase));
    if (!kept) return dc_fail_memory(err);
    return dc_buf_append(&risks->phrases, (const void *)&kept, sizeof kept, err);
}

void dc_risks_release(dc_risks *risks)
{
    dc_buf_release(&risks->phrases);
    dc_arena_release(&risks->text);
}

typedef struct lane {
    dc_column samples;
    dc_column converted; /* a view, under the type that the sink takes */
    bool changes[2];     /* values may change: to other values, and to NULL */
    bool shown[2];       /* with an example */
} lane;

typedef struct trial {
    const dc_copy *copy;
    dc_trial_column *columns;
    size_t width, rows;
    lane *lanes;
    const dc_column **given, **written;
    dc_conversion *conversion;
    dc_attempt rehearsal;
    dc_sink *sink; /* NULL for a writer that prints its rows */
    dc_notes notes;
    dc_buf before, after;
    dc_arena arena;
} trial;

static dc_status tell_change(trial *t, const dc_note *note, const dc_column *written, dc_error *err)
{
    lane *l = &t->lanes[note->column];
    bool to_null = dc_column_is_null(written, note->row);
    l->changes[to_null] = true;
    if (l->shown[to_null]) return DC_OK;
    t->before.size = t->after.size = 0;
    DC_TRY(dc_value_print_json(&l->samples, note->row, false, &t->before, err));
    DC_TRY(dc_value_print_json(written, note->row, false, &t->after, err));
    if (DC_MAX(t->before.size, t->after.size) > MAX_EXAMPLE_BYTES ||
        dc_slice_equal(dc_buf_slice(&t->before), dc_buf_slice(&t->after)))
        return DC_OK;
    l->shown[to_null] = true;
    return dc_risks_add(&t->columns[note->column].risks, err, "may change, as %s to %s",
                        dc_buf_text(&t->before), to_null ? "NULL" : dc_buf_text(&t->after));
}

static dc_status tell_rounding(trial *t, size_t column, dc_error *err)
{
    const dc_cast_rules *rules = dc_copy_target_field(t->copy, column).rules;
    const char *mode = dc_rounding_names[rules->rounding];
    dc_risks *risks = &t->columns[column].risks;
    int scale = t->columns[column].scale;
    if (scale < 0) return dc_risks_add(risks, err, "may round (%s)", mode);
    return dc_risks_add(risks, err, "may round to %d decimal%s (%s)", scale, scale == 1 ? "" : "s",
                        mode);
}

static dc_status tell(trial *t, const dc_note *note, const dc_column *written, dc_error *err)
{
    dc_risks *risks = &t->columns[note->column].risks;
    const char *reason = note->reason ? note->reason : "some values";
    switch (note->kind) {
    case DC_NOTE_ROUNDED: return tell_rounding(t, note->column, err);
    case DC_NOTE_CHANGED: return tell_change(t, note, written, err);
    case DC_NOTE_DIRTY: return dc_risks_add(risks, err, "%s: a dirty row", reason);
    case DC_NOTE_FATAL: return dc_risks_add(risks, err, "%s: the job stops", reason);
    default: return DC_OK;
    }
}

static dc_status convert_and_write(trial *t, dc_error *err)
{
    dc_batch batch = {.rows = t->rows, .width = t->width, .columns = t->given};
    dc_notes_clear(&t->notes);
    DC_TRY(dc_conversion_run(t->conversion, &batch, t->written, &t->notes, err));
    for (size_t i = 0; i < t->width; i++) {
        dc_column *view = &t->lanes[i].converted;
        *view = *t->written[i];
        view->type = dc_conversion_schema(t->conversion)->fields[i].type;
        view->rows = t->rows;
        t->written[i] = view;
    }
    batch.columns = t->written;
    dc_code st = t->sink ? t->sink->ops->write(t->sink, &batch, &t->notes, err) : DC_OK;
    /* Samples may pass a limit that the job's rows keep to, such as maxPartitions. */
    if (st == DC_ERR_LIMIT) {
        dc_warn(t->copy->ctx, "what the writer itself does to values could not be tried out");
        dc_sink_free(t->sink);
        t->sink = NULL;
    } else {
        DC_TRY(st);
    }
    return t->notes.lost ? dc_fail_memory(err) : DC_OK;
}

static bool is_about_sample(const trial *t, const dc_note *note)
{
    return note->column < t->width &&
           !dc_column_is_null(&t->lanes[note->column].samples, note->row);
}

/* A sink may give up on a row at its first bad value. So the samples that are refused are taken
 * out, and the others are tried again. */
static dc_status try_samples(trial *t, bool *again, dc_error *err)
{
    DC_TRY(convert_and_write(t, err));
    const dc_column *const *stored = t->sink && t->sink->stored ? t->sink->stored : t->written;
    const dc_note *notes = DC_BUF_ITEMS(&t->notes.items, dc_note);
    *again = false;
    for (const dc_note *note = notes; note < notes + dc_notes_count(&t->notes); note++) {
        if (!is_about_sample(t, note)) continue;
        DC_TRY(tell(t, note, stored[note->column], err));
        if (note->kind != DC_NOTE_DIRTY && note->kind != DC_NOTE_FATAL) continue;
        dc_column_set_null(&t->lanes[note->column].samples, note->row);
        *again = true;
    }
    return DC_OK;
}

/* All columns get as many rows as the one with the most samples. */
static dc_status pad(dc_column *samples, size_t kept, size_t rows, dc_arena *arena, dc_error *err)
{
    uint32_t *picks = dc_arena_alloc(arena, rows, sizeof *picks);
    if (!picks) return dc_fail_memory(err);
    for (uint32_t row = 0; row < kept; row++) picks[row] = row;
    dc_column padded = {0};
    dc_code st = dc_column_init(&padded, samples->type, err);
    if (st == DC_OK) st = dc_column_gather(samples, picks, rows, &padded, err);
    for (size_t row = kept; st == DC_OK && row < rows; row++) dc_column_set_null(&padded, row);
    dc_column_release(samples);
    *samples = padded;
    return st;
}

static bool are_alike(const dc_sample_request *a, const dc_sample_request *b)
{
    return dc_type_equal(a->type, b->type) && a->bounds == b->bounds &&
           a->without_nul == b->without_nul;
}

/* The samples of a text column take most of a megabyte, so like columns share their bytes. */
static dc_status make_text_samples(trial *t, size_t column, size_t *model, dc_error *err)
{
    const dc_sample_request *request = &t->columns[column].samples;
    dc_column *out = &t->lanes[column].samples;
    if (*model >= column || !are_alike(request, &t->columns[*model].samples)) {
        *model = column;
        return dc_samples_make(request, &t->arena, out, err);
    }
    const dc_column *shared = &t->lanes[*model].samples;
    DC_TRY(dc_column_init(out, request->type, err));
    DC_TRY(dc_column_start_like(out, shared, err));
    memcpy(out->values.data, shared->values.data, shared->rows * sizeof(dc_slice));
    return DC_OK;
}

static dc_status make_samples(trial *t, dc_error *err)
{
    t->given = (const dc_column **)dc_arena_alloc(&t->arena, t->width, sizeof *t->given);
    t->written = (const dc_column **)dc_arena_alloc(&t->arena, t->width, sizeof *t->written);
    t->lanes = dc_arena_alloc(&t->arena, t->width, sizeof *t->lanes);
    if (!t->given || !t->written || !t->lanes) return dc_fail_memory(err);
    for (size_t i = 0, model = SIZE_MAX; i < t->width; i++) {
        t->given[i] = &t->lanes[i].samples;
        const dc_sample_request *request = &t->columns[i].samples;
        DC_TRY(dc_kind_is_text(request->type->kind)
                   ? make_text_samples(t, i, &model, err)
                   : dc_samples_make(request, &t->arena, &t->lanes[i].samples, err));
        t->rows = DC_MAX(t->rows, t->given[i]->rows);
    }
    for (size_t i = 0; i < t->width; i++)
        DC_TRY(pad(&t->lanes[i].samples, t->columns[i].untried ? 0 : t->given[i]->rows, t->rows,
                   &t->arena, err));
    return DC_OK;
}

static dc_status run(trial *t, const dc_schema *stored, dc_error *err)
{
    const dc_copy *copy = t->copy;
    DC_TRY(dc_conversion_new(copy, stored, &t->conversion, err));
    DC_TRY(make_samples(t, err));
    t->rehearsal = (dc_attempt){.ctx = copy->ctx, .id = "check", .rehearsal = true};
    if (!copy->target.prints)
        DC_TRY(copy->writer->open(copy->sink.self, &t->rehearsal, &t->sink, err));
    for (bool again = true; again;) DC_TRY(try_samples(t, &again, err));
    for (size_t i = 0; i < t->width; i++)
        for (size_t to_null = 0; to_null < 2; to_null++)
            if (t->lanes[i].changes[to_null] && !t->lanes[i].shown[to_null])
                DC_TRY(dc_risks_add(&t->columns[i].risks, err,
                                    to_null ? "may become NULL" : "may be cut or changed"));
    return DC_OK;
}

dc_status dc_trial_run(const dc_copy *copy, const dc_schema *stored, dc_trial_column *columns,
                       dc_error *err)
{
    trial t = {.copy = copy, .columns = columns, .width = stored->count};
    dc_code st = run(&t, stored, err);
    dc_sink_free(t.sink);
    dc_conversion_free(t.conversion);
    for (size_t i = 0; t.lanes && i < t.width; i++) dc_column_release(&t.lanes[i].samples);
    dc_notes_release(&t.notes);
    dc_buf_release(&t.before);
    dc_buf_release(&t.after);
    dc_arena_release(&t.arena);
    return st;
}
