#include "app/verify/report.h"

#include <inttypes.h>

#include "engine/balance.h"
#include "engine/row_hash.h"

typedef struct line {
    const char *cells[3];
    bool differs;
} line;

typedef struct table {
    dc_buf lines;
    dc_arena arena;
    dc_buf text;
} table;

static dc_status add_line(table *t, line added, dc_error *err)
{
    for (size_t i = 0; i < DC_COUNT(added.cells); i++)
        if (!added.cells[i]) return dc_fail_memory(err);
    return dc_buf_append(&t->lines, &added, sizeof added, err);
}

static dc_status print_sum(table *t, dc_sum *sum, const char **out, dc_error *err)
{
    t->text.size = 0;
    DC_TRY(dc_sum_print(sum, &t->text, err));
    *out = dc_arena_copy(&t->arena, dc_buf_slice(&t->text));
    return *out ? DC_OK : dc_fail_memory(err);
}

static size_t width_of(const dc_side *side)
{
    return DC_BUF_COUNT(&side->tally.columns, dc_column_tally);
}

static const char *print_count(table *t, int64_t count)
{
    return dc_arena_printf(&t->arena, "%" PRId64, count);
}

/* A figure of the source, what the job takes from it, and what the target has of the rest. */
typedef struct figure {
    const char *label, *source, *expected, *found;
    const char *parts[DC_BALANCE_PARTS];
    bool differs;
} figure;

static bool has_gap(const figure *f)
{
    for (size_t part = 0; part < DC_BALANCE_PARTS; part++)
        if (f->parts[part]) return true;
    return false;
}

static dc_status add_figure(table *t, const figure *f, dc_error *err)
{
    static const char *const labels[DC_BALANCE_PARTS] = {
        [DC_BALANCE_DIRTY] = "  less dirty rows",
        [DC_BALANCE_FILTERED] = "  less filtered rows",
        [DC_BALANCE_ROUNDING] = "  less rounding",
        [DC_BALANCE_CHANGED] = "  less other changes",
    };
    if (!has_gap(f)) return add_line(t, (line){{f->label, f->expected, f->found}, f->differs}, err);
    DC_TRY(add_line(t, (line){{f->label, f->source, f->found}}, err));
    for (size_t part = 0; part < DC_BALANCE_PARTS; part++)
        if (f->parts[part]) DC_TRY(add_line(t, (line){{labels[part], f->parts[part], ""}}, err));
    return add_line(t, (line){{"  leaves", f->expected, f->found}, f->differs}, err);
}

static dc_status add_rows(table *t, const dc_side sides[2], dc_error *err)
{
    const dc_row_counts *left = &sides[0].tally.rows, *right = &sides[1].tally.rows;
    figure rows = {"rows", print_count(t, left->read), print_count(t, left->written),
                   print_count(t, right->written), .differs = left->written != right->written};
    if (left->dirty > 0) rows.parts[DC_BALANCE_DIRTY] = print_count(t, left->dirty);
    if (left->filtered > 0) rows.parts[DC_BALANCE_FILTERED] = print_count(t, left->filtered);
    return add_figure(t, &rows, err);
}

/* Plain text has no types, and so `right` may have no sum. A total of integers, such as ids, is
 * shown only if it has something to say. */
static dc_status add_total(table *t, const dc_column_tally *left, const dc_column_tally *right,
                           dc_error *err)
{
    figure total = {dc_arena_printf(&t->arena, "total of %s", left->name), .found = ""};
    DC_TRY(dc_balance_source_total(left, &t->arena, &total.source, err));
    DC_TRY(print_sum(t, left->sum, &total.expected, err));
    for (size_t part = 0; part < DC_BALANCE_PARTS; part++) {
        DC_TRY(print_sum(t, left->balance[part], &total.parts[part], err));
        bool cancels = (part == DC_BALANCE_ROUNDING && left->rounded > 0);
        if (dc_totals_agree(total.parts[part], "0") && !cancels) total.parts[part] = NULL;
    }
    if (right && right->sum) {
        DC_TRY(print_sum(t, right->sum, &total.found, err));
        total.differs = !dc_totals_agree(total.expected, total.found);
    }
    bool is_amount = strstr(left->type, "decimal") || strchr(total.source, '.');
    bool shown = total.differs ||
                 (is_amount ? *total.found || has_gap(&total) : left->rounded + left->changed > 0);
    return shown ? add_figure(t, &total, err) : DC_OK;
}

static dc_status add_hashes(table *t, const char *label, dc_uint128 left, dc_uint128 right,
                            dc_error *err)
{
    line hashes = {{label}, left != right};
    for (size_t i = 0; i < 2; i++) {
        char hash[DC_ROW_HASH_TEXT_SIZE];
        dc_row_hash_print(i == 0 ? left : right, hash);
        hashes.cells[i + 1] = dc_arena_copy(&t->arena, dc_slice_of(hash));
    }
    return add_line(t, hashes, err);
}

/* Only the tables that differ, since there may be thousands. */
static dc_status add_destinations(table *t, const dc_side sides[2], dc_error *err)
{
    if (!sides[0].destinations || !sides[1].destinations) return DC_OK;
    for (size_t i = 0; i < sides[1].copy->target.destinations; i++) {
        const dc_destination_tally *left = &sides[0].destinations[i];
        const dc_destination_tally *right = &sides[1].destinations[i];
        if (left->rows == right->rows && left->row_hash == right->row_hash) continue;
        const char *label = dc_arena_printf(&t->arena, "rows of %s", right->table);
        line rows = {{label, print_count(t, left->rows), print_count(t, right->rows)},
                     left->rows != right->rows};
        DC_TRY(add_line(t, rows, err));
        DC_TRY(add_hashes(t, "  their hash", left->row_hash, right->row_hash, err));
    }
    return DC_OK;
}

static dc_status fill_table(table *t, const dc_side sides[2], dc_error *err)
{
    DC_TRY(add_line(t, (line){{"", sides[0].label, sides[1].label}}, err));
    DC_TRY(add_rows(t, sides, err));
    const dc_job *job = sides[0].copy ? sides[0].copy->job : NULL;
    for (size_t i = 0; i < width_of(&sides[0]); i++) {
        const dc_column_tally *left = dc_tally_column(&sides[0].tally, i);
        const dc_column_tally *right =
            i < width_of(&sides[1]) ? dc_tally_column(&sides[1].tally, i) : NULL;
        if (left->sum && !dc_job_conceals(job, i)) DC_TRY(add_total(t, left, right, err));
    }
    DC_TRY(add_hashes(t, "hash of rows", sides[0].tally.row_hash, sides[1].tally.row_hash, err));
    return add_destinations(t, sides, err);
}

static bool print_table(const table *t, FILE *out)
{
    const line *lines = DC_BUF_ITEMS(&t->lines, line);
    size_t count = DC_BUF_COUNT(&t->lines, line);
    int widths[3] = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t cell = 0; cell < DC_COUNT(widths); cell++)
            widths[cell] = DC_MAX(widths[cell], (int)strlen(lines[i].cells[cell]));

    bool equal = true;
    for (size_t i = 0; i < count; i++) {
        const char *const *cells = lines[i].cells;
        fprintf(out, "%-*s  %*s", widths[0], cells[0], widths[1], cells[1]);
        if (*cells[2]) fprintf(out, "  %*s", widths[2], cells[2]);
        fputs(lines[i].differs ? "  differs\n" : "\n", out);
        equal &= !lines[i].differs;
    }
    return equal;
}

static bool print_loss(const dc_side *side, int64_t count, const char *what, const char *column,
                       FILE *out)
{
    if (count == 0) return false;
    if (side->as_stored)
        fprintf(out, "the %s does not fit the job's types: ", side->label);
    else
        fputs("by the job, not a difference: ", out);
    fprintf(out, "%" PRId64 " %s%s %s%s%s\n", count, column ? "value" : "row",
            count == 1 ? "" : "s", what, column ? " in " : "", column ? column : "");
    return true;
}

/* False if there were none. */
static bool print_losses(const dc_side *side, FILE *out)
{
    bool lost = print_loss(side, side->tally.rows.dirty, "dirty", NULL, out);
    lost |= print_loss(side, side->tally.rows.filtered, "filtered", NULL, out);
    for (size_t i = 0; i < width_of(side); i++) {
        const dc_column_tally *column = dc_tally_column(&side->tally, i);
        lost |= print_loss(side, column->rounded, "rounded", column->name, out);
        lost |= print_loss(side, column->changed, "changed", column->name, out);
    }
    return lost;
}

dc_status dc_report_tallies(const dc_side sides[2], FILE *out, dc_outcome *outcome, dc_error *err)
{
    table t = {0};
    dc_code st = fill_table(&t, sides, err);
    *outcome = (dc_outcome){.agree = st == DC_OK && print_table(&t, out), .exact = true};
    for (size_t i = 0; st == DC_OK && i < 2; i++) {
        if (!print_losses(&sides[i], out)) continue;
        outcome->exact = false;
        if (sides[i].as_stored) outcome->agree = false;
    }
    dc_buf_release(&t.lines);
    dc_buf_release(&t.text);
    dc_arena_release(&t.arena);
    return st;
}

void dc_report_odd_rows(const dc_side sides[2], const dc_odd_rows *rows, FILE *out)
{
    size_t shown = DC_BUF_COUNT(&rows->shown, dc_odd_row);
    int width = (int)DC_MAX(strlen(sides[0].label), strlen(sides[1].label));
    for (size_t i = 0; i < shown; i++) {
        const dc_odd_row *row = &DC_BUF_ITEMS(&rows->shown, dc_odd_row)[i];
        fprintf(out, "only in the %-*s  %s\n", width, sides[row->side].label, row->text);
    }
    uint64_t more = rows->counts[0] + rows->counts[1] - shown;
    if (shown > 0 && more > 0)
        fprintf(out, "and %" PRIu64 " more; --rows shows more of them\n", more);
}
