/* dx_filter, which drops the rows that match. Numbers are compared digit by digit, dates as
 * milliseconds since 1970, and all else as text. */
#include <stdlib.h>
#include <strings.h>

#include "transform/internal.h"
#include "transform/pattern.h"
#include "types/number.h"

/* How a value stands to the operand. NaN is unordered, and so is text that a pattern misses. */
enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
};

static const char *const operators[] = {"like", "not like", "<",  "<=", "=",
                                        "==",   "!=",       ">=", ">",  NULL};
static const unsigned dropped_by_operator[] = {
    EQUAL,           UNORDERED, LESS, LESS | EQUAL, EQUAL, EQUAL, LESS | GREATER | UNORDERED,
    GREATER | EQUAL, GREATER};

typedef struct filter_settings {
    bool is_pattern;
    unsigned dropped;
    bool drops_null;
    const char *operand;
} filter_settings;

typedef struct filter_state {
    dc_pattern *pattern;
    bool is_numeric;
    bool operand_is_number;
    dc_number number;
    dc_notes cast_notes;
} filter_state;

static bool is_null_word(const char *text)
{
    return strcasecmp(text, "null") == 0;
}

static dc_status read_filter(dc_transformer *transformer, const dc_strings *paras, dc_arena *arena,
                             dc_error *err)
{
    filter_settings *filter = dc_arena_alloc(arena, 1, sizeof *filter);
    if (!filter) return dc_fail_memory(err);
    transformer->settings = filter;
    int index;
    DC_TRY(dc_para_choice("operator", paras->items[0], operators, &index, err));
    filter->is_pattern = strstr(operators[index], "like") != NULL;
    filter->dropped = dropped_by_operator[index];
    filter->operand = paras->items[1];
    if (!*filter->operand) return dc_fail(err, DC_ERR_CONFIG, "the value to compare with is empty");

    bool null_is_equal = !filter->is_pattern && is_null_word(filter->operand);
    filter->drops_null = null_is_equal ? filter->dropped == EQUAL : filter->dropped & UNORDERED;
    if (!filter->is_pattern) return DC_OK;
    dc_pattern *checked;
    DC_TRY(dc_pattern_new(filter->operand, &checked, err));
    dc_pattern_free(checked);
    return DC_OK;
}

static dc_status bind_filter(dc_transform *transform, const dc_type *in, dc_error *err)
{
    static const dc_type epoch_ms = {DC_NUMERIC, .whole = true};
    const filter_settings *filter = transform->transformer->settings;
    filter_state *state = transform->state = calloc(1, sizeof *state);
    if (!state) return dc_fail_memory(err);
    transform->type = in;

    const dc_type *compared = dc_type_simple(DC_STRING);
    dc_cast_rules rules = transform->transformer->rules;
    bool is_date = dc_kind_is_temporal(in->kind);
    if (filter->is_pattern) {
        DC_TRY(dc_pattern_new(filter->operand, &state->pattern, err));
    } else if (is_date || dc_kind_is_number(in->kind)) {
        compared = is_date ? &epoch_ms : dc_type_simple(DC_NUMERIC);
        state->is_numeric = true;
        state->operand_is_number = dc_number_scan(dc_slice_of(filter->operand), &state->number);
        bool tests_null = is_null_word(filter->operand) &&
                          (filter->dropped == EQUAL || filter->dropped & UNORDERED);
        if (!state->operand_is_number && !tests_null)
            return dc_fail(err, DC_ERR_CONFIG,
                           "column %zu is compared %s, and \"%.80s\" is no number",
                           transform->transformer->column,
                           is_date ? "as milliseconds since 1970" : "as a number", filter->operand);
        rules.epoch_unit = DC_EPOCH_MILLIS;
        /* A test for NULL looks at no value, and so needs no zone. */
        if (tests_null) compared = in;
        if (in->any_date && !tests_null) in = dc_type_simple(DC_TIMESTAMP);
    }
    return dc_cast_new(in, compared, &rules, &transform->cast, err);
}

static unsigned standing(int order)
{
    if (order == 0) return EQUAL;
    return order < 0 ? LESS : GREATER;
}

/* Java orders by UTF-16 units, which puts U+E000 to U+FFFF after the characters beyond them. */
static int utf16_rank(unsigned char byte)
{
    return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
}

static unsigned compare_text(dc_slice text, const char *operand)
{
    size_t i = 0;
    while (i < text.size && operand[i] && text.data[i] == operand[i]) i++;
    if (i == text.size || !operand[i]) return standing((i < text.size) - (operand[i] != 0));
    return standing(utf16_rank((unsigned char)text.data[i]) -
                    utf16_rank((unsigned char)operand[i]));
}

static unsigned compare_number(dc_slice text, const filter_state *state)
{
    dc_number number;
    if (!dc_number_scan(text, &number) || number.form == DC_NUMBER_NAN ||
        state->number.form == DC_NUMBER_NAN)
        return UNORDERED;
    return standing(dc_number_compare(&number, &state->number));
}

static dc_status filter_value(dc_transform *transform, const dc_column *compared, size_t row,
                              dc_error *err)
{
    const filter_settings *filter = transform->transformer->settings;
    const filter_state *state = transform->state;
    size_t column = transform->transformer->column;
    const dc_slice *texts = DC_VALUES(compared, dc_slice);
    unsigned result;
    if (state->is_numeric) {
        result = state->operand_is_number ? compare_number(texts[row], state) : UNORDERED;
    } else if (state->pattern) {
        bool matches;
        dc_code st = dc_pattern_match(state->pattern, texts[row], &matches, err);
        if (st == DC_ERR_LIMIT) dc_notes_dirty(transform->notes, row, column, "%s", err->message);
        if (st != DC_OK) return st == DC_ERR_LIMIT ? DC_OK : st;
        result = matches ? EQUAL : UNORDERED;
    } else {
        result = compare_text(texts[row], filter->operand);
    }
    if (result & filter->dropped) dc_notes_mark(transform->notes, DC_NOTE_FILTERED, row, column);
    return DC_OK;
}

static dc_status run_filter(dc_transform *transform, const dc_column *in, const dc_column **out,
                            dc_error *err)
{
    const filter_settings *filter = transform->transformer->settings;
    filter_state *state = transform->state;
    size_t column = transform->transformer->column;
    /* What the cast rounds or cuts is only compared, never written. */
    const dc_column *compared;
    dc_notes_clear(&state->cast_notes);
    DC_TRY(dc_cast_run(transform->cast, in, column, &state->cast_notes, &compared, err));
    for (size_t row = 0; row < in->rows; row++) {
        if (!dc_column_is_null(compared, row))
            DC_TRY(filter_value(transform, compared, row, err));
        else if (!dc_column_is_null(in, row))
            dc_notes_dirty(transform->notes, row, column,
                           "dx_filter cannot read the value as text");
        else if (filter->drops_null)
            dc_notes_mark(transform->notes, DC_NOTE_FILTERED, row, column);
    }
    *out = in;
    return DC_OK;
}

static void release_filter(dc_transform *transform)
{
    filter_state *state = transform->state;
    if (!state) return;
    dc_pattern_free(state->pattern);
    dc_notes_release(&state->cast_notes);
    free(state);
}

const dc_transformer_kind dc_filter_transformer = {
    .name = "dx_filter",
    .usage = "one of like, not like, <, <=, =, ==, !=, >= and >, then a value",
    .min_paras = 2,
    .max_paras = 2,
    .read = read_filter,
    .bind = bind_filter,
    .run = run_filter,
    .release = release_filter,
};
