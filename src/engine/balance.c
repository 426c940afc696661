#include "engine/balance.h"

#include "types/number.h"

/* A total has as many digits as its longest value, and goes into the receipt. */
enum {
    MAX_TEXT_BYTES = 2 * DC_NUMBER_MAX_ZEROS,
    MAX_NUMERIC_BYTES = 150000, /* more than PostgreSQL's, whose own totals must agree with ours */
};

typedef struct reckoning {
    dc_buf rows;
    dc_column picked;
    dc_cast *cast;
    dc_notes notes;
    dc_buf text;
} reckoning;

static bool is_too_long(const dc_column *column, size_t row)
{
    dc_kind kind = column->type->kind;
    return dc_kind_has_slices(kind) && !dc_column_is_null(column, row) &&
           DC_VALUES(column, dc_slice)[row].size >
               (kind == DC_NUMERIC ? MAX_NUMERIC_BYTES : MAX_TEXT_BYTES);
}

/* `*out` has a row per entry, and is NULL if no value of the source's type is a number. */
static dc_status read_exactly(reckoning *r, const dc_column *source, const dc_cast_rules *rules,
                              const dc_buf *entries, const dc_column **out, dc_error *err)
{
    size_t count = DC_BUF_COUNT(entries, dc_balance_entry);
    *out = NULL;
    dc_code st = dc_cast_new(source->type, dc_type_simple(DC_NUMERIC), rules, &r->cast, err);
    if (st != DC_OK) return st == DC_ERR_MEMORY ? st : DC_OK;

    DC_TRY(dc_buf_resize(&r->rows, count, sizeof(uint32_t), err));
    uint32_t *rows = DC_BUF_ITEMS(&r->rows, uint32_t);
    for (size_t i = 0; i < count; i++)
        rows[i] = DC_BUF_ITEMS(entries, dc_balance_entry)[i].source_row;
    DC_TRY(dc_column_init(&r->picked, source->type, err));
    DC_TRY(dc_column_gather(source, rows, count, &r->picked, err));
    for (size_t i = 0; i < count; i++)
        if (is_too_long(source, rows[i])) dc_column_set_null(&r->picked, i);
    return dc_cast_run(r->cast, &r->picked, 0, &r->notes, out, err);
}

/* What is not a finite number is in no total. */
static dc_status add_value(reckoning *r, dc_sum *sum, const dc_column *column, size_t row,
                           bool subtract, dc_error *err)
{
    if (!column || row == DC_NOT_WRITTEN || dc_column_is_null(column, row)) return DC_OK;
    r->text.size = 0;
    DC_TRY(dc_value_print(column, row, &r->text, err));
    dc_code st = dc_sum_add_text(sum, dc_buf_slice(&r->text), subtract, err);
    return st == DC_ERR_DATA ? DC_OK : st;
}

dc_status dc_balance_add(dc_column_tally *tally, const dc_column *source,
                         const dc_cast_rules *rules, const dc_column *written,
                         const dc_buf *entries, dc_error *err)
{
    reckoning r = {0};
    const dc_column *exact;
    dc_code st = read_exactly(&r, source, rules, entries, &exact, err);
    for (size_t i = 0; st == DC_OK && i < DC_BUF_COUNT(entries, dc_balance_entry); i++) {
        const dc_balance_entry *entry = &DC_BUF_ITEMS(entries, dc_balance_entry)[i];
        if (entry->part == DC_BALANCE_ROUNDING && is_too_long(source, entry->source_row)) continue;
        dc_sum *sum = tally->balance[entry->part];
        st = add_value(&r, sum, exact, i, false, err);
        if (st == DC_OK) st = add_value(&r, sum, written, entry->written_row, true, err);
    }
    dc_buf_release(&r.text);
    dc_notes_release(&r.notes);
    dc_cast_free(r.cast);
    dc_column_release(&r.picked);
    dc_buf_release(&r.rows);
    return st;
}

static dc_status add_sum(dc_sum *total, dc_sum *sum, dc_buf *text, dc_error *err)
{
    text->size = 0;
    DC_TRY(dc_sum_print(sum, text, err));
    return dc_sum_add_text(total, dc_buf_slice(text), false, err);
}

dc_status dc_balance_source_total(const dc_column_tally *tally, dc_arena *arena, const char **out,
                                  dc_error *err)
{
    dc_sum *total;
    dc_buf text = {0};
    DC_TRY(dc_sum_new(&total, err));
    dc_code st = add_sum(total, tally->sum, &text, err);
    for (size_t part = 0; st == DC_OK && part < DC_BALANCE_PARTS; part++)
        st = add_sum(total, tally->balance[part], &text, err);
    text.size = 0;
    if (st == DC_OK) st = dc_sum_print(total, &text, err);
    *out = st == DC_OK ? dc_arena_copy(arena, dc_buf_slice(&text)) : NULL;
    dc_buf_release(&text);
    dc_sum_free(total);
    return st == DC_OK && !*out ? dc_fail_memory(err) : st;
}

bool dc_totals_agree(const char *a, const char *b)
{
    dc_number left, right;
    return dc_number_scan(dc_slice_of(a), &left) && dc_number_scan(dc_slice_of(b), &right) &&
           dc_number_compare(&left, &right) == 0;
}
