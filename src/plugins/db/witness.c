#include "plugins/db/witness.h"

#include <strings.h>

#include "plugins/db/endpoint.h"

/* The few values that the server cannot add exactly are read once more, and added here. */
static dc_status add_rest(dc_db_witness *self, size_t column, dc_sum *sum, dc_error *err)
{
    dc_db *db = self->db;
    dc_db_query query;
    dc_source *values = NULL;
    DC_TRY(dc_db_totals_rest(&self->work, column, &query, err));
    DC_TRY(db->driver->query(db, &query, &values, err));
    dc_notes notes = {0};
    dc_batch batch = {0};
    dc_code st;
    do {
        dc_notes_clear(&notes);
        st = values->ops->next(values, DC_BATCH_ROWS, &batch, &notes, err);
        if (st == DC_OK && batch.rows > 0)
            st = dc_total_add(DC_TOTAL_EXACT, batch.columns[0], sum, err);
    } while (st == DC_OK && batch.rows > 0);
    dc_notes_release(&notes);
    dc_source_free(values);
    return st;
}

static dc_status keep_total(dc_db_witness *self, size_t column, const dc_db_column_total *total,
                            dc_error *err)
{
    dc_sum *sum;
    dc_buf text = {0};
    DC_TRY(dc_sum_new(&sum, err));
    dc_code st = total->has_rest ? add_rest(self, column, sum, err) : DC_OK;
    for (size_t i = 0; st == DC_OK && i < DC_DB_MAX_TERMS && total->terms[i]; i++)
        st = dc_sum_add_text(sum, dc_slice_of(total->terms[i]), false, err);
    if (st == DC_OK) st = dc_sum_print(sum, &text, err);
    const char **kept = &self->testimony->columns[column].total;
    if (st == DC_OK) *kept = dc_arena_copy(self->work.arena, dc_buf_slice(&text));
    dc_buf_release(&text);
    dc_sum_free(sum);
    return st == DC_OK && !*kept ? dc_fail_memory(err) : st;
}

static dc_status ask_figures(dc_db_witness *self, dc_error *err)
{
    dc_testimony *testimony = self->testimony;
    dc_db_column_total *totals = dc_arena_alloc(self->work.arena, testimony->width, sizeof *totals);
    if (!totals) return dc_fail_memory(err);
    dc_code st = dc_db_totals_ask(&self->work, &testimony->rows, totals, err);
    if (dc_db_totals_refused(st)) {
        testimony->refusal = dc_arena_copy(self->work.arena, dc_slice_of(err->message));
        if (!testimony->refusal) return dc_fail_memory(err);
        st = dc_db_totals_ask(&self->work, &testimony->rows, NULL, err);
    }
    if (st != DC_OK) return dc_db_totals_refused(st) ? DC_OK : st;
    testimony->counted = true;
    for (size_t i = 0; !testimony->refusal && i < testimony->width; i++)
        if (totals[i].terms[0]) DC_TRY(keep_total(self, i, &totals[i], err));
    return DC_OK;
}

static bool is_read(const dc_testimony *testimony, const char *name)
{
    for (size_t i = 0; i < testimony->width; i++)
        if (strcasecmp(testimony->columns[i].name, name) == 0) return true;
    return false;
}

/* A login that may read only some columns cannot name the others. */
static dc_status list_other_columns(dc_db_witness *self, dc_error *err)
{
    dc_db_columns all;
    dc_arena *arena = self->work.arena;
    dc_code st = dc_db_describe_table(self->db, "*", self->table, arena, &all, err);
    if (st != DC_OK) return dc_db_totals_refused(st) ? DC_OK : st;
    dc_strings *others = &self->testimony->other_columns;
    others->items = (const char **)dc_arena_alloc(arena, all.count, sizeof *others->items);
    if (!others->items) return dc_fail_memory(err);
    for (size_t i = 0; i < all.count; i++)
        if (!is_read(self->testimony, all.items[i].name))
            others->items[others->count++] = all.items[i].name;
    return DC_OK;
}

dc_status dc_db_witness_ask(dc_db_witness *witness, dc_error *err)
{
    if (ask_figures(witness, err) != DC_OK) return dc_error_context(err, "the server's own totals");
    return witness->table ? list_other_columns(witness, err) : DC_OK;
}

dc_status dc_db_witness_begin(dc_db_witness *witness, const char *subject, dc_error *err)
{
    dc_testimony *testimony = witness->testimony;
    dc_db_columns columns = witness->query.columns;
    dc_arena *arena = &testimony->arena;
    dc_db_formula *formulas = dc_arena_alloc(arena, columns.count, sizeof *formulas);
    testimony->witness = witness->db->dialect->name;
    testimony->subject = dc_arena_copy(arena, dc_slice_of(subject));
    testimony->columns = dc_arena_alloc(arena, columns.count, sizeof *testimony->columns);
    if (!formulas || !testimony->subject || !testimony->columns) return dc_fail_memory(err);
    testimony->width = columns.count;
    for (size_t i = 0; i < columns.count; i++) {
        dc_testified_column *column = &testimony->columns[i];
        DC_TRY(dc_db_formula_of(witness->db, &columns.items[i], arena, &formulas[i], err));
        column->name = dc_arena_copy(arena, dc_slice_of(columns.items[i].name));
        if (!column->name) return dc_fail_memory(err);
        if (formulas[i].terms[0].sql)
            column->kind = formulas[i].millionths ? DC_TOTAL_MILLIONTHS : DC_TOTAL_EXACT;
    }
    witness->work = (dc_db_totalling){witness->db, &witness->query, formulas, arena};
    return DC_OK;
}
