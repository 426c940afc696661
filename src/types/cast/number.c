/* Casts to numbers and booleans, and from numbers to formatted text. Every source is first spelt
 * as text, so that there is one exact way in and one rounding. */
#include <ctype.h>
#include <strings.h>

#include "types/cast/converters.h"
#include "types/decimal.h"
#include "types/real.h"
#include "types/scan.h"

enum {
    GROUP_DIGITS = 3
};

static bool take_text(dc_cursor *text, const char *wanted)
{
    size_t size = strlen(wanted);
    if (size > text->left || memcmp(text->at, wanted, size) != 0) return false;
    (void)dc_cursor_take(text, size);
    return true;
}

static bool take_group_separator(dc_cursor *text, const char *separator)
{
    if (!separator) return false;
    return take_text(text, separator) || (strcmp(separator, " ") == 0 &&
                                          (take_text(text, "\u00A0") || take_text(text, "\u202F")));
}

static size_t copy_digits(dc_cursor *text, dc_buf *out)
{
    size_t count = 0;
    for (; text->left > 0 && dc_is_digit(*text->at); count++)
        out->data[out->size++] = (char)dc_cursor_byte(text);
    return count;
}

/* Rewrites 1.234,5 as 1234.5 into room that `out` has. Groups must have their usual sizes (India's
 * too), since 1,5 is no 15. */
static bool respell(dc_slice written, const dc_cast_rules *rules, dc_buf *out)
{
    dc_cursor text = dc_cursor_over(written);
    if (dc_take_char(&text, '-') || dc_take_char(&text, '+'))
        out->data[out->size++] = *written.data;
    const char *first = text.at;
    size_t count = copy_digits(&text, out);
    bool grouped = false;
    while (take_group_separator(&text, rules->thousands_separator)) {
        if (count < 1U + grouped || count > GROUP_DIGITS || *first == '0') return false;
        grouped = true;
        count = copy_digits(&text, out);
    }
    if (grouped && count != GROUP_DIGITS) return false;

    if (dc_take_char(&text, rules->decimal_separator ? ',' : '.')) out->data[out->size++] = '.';
    while (text.left > 0 && *text.at != '.') out->data[out->size++] = (char)dc_cursor_byte(&text);
    return text.left == 0;
}

static dc_slice print_real(char text[DC_REAL_TEXT_SIZE], double value, bool narrow)
{
    char *end = narrow ? dc_float_print(text, (float)value) : dc_double_print(text, value);
    return (dc_slice){text, (size_t)(end - text)};
}

static bool parse_real(dc_slice text, bool narrow, double *out)
{
    float single = 0;
    if (!narrow) return dc_double_parse(text.data, text.size, out);
    bool parsed = dc_float_parse(text.data, text.size, &single);
    *out = single;
    return parsed;
}

/* Fills `out` with the number as its server shows it. That can have more digits than the shortest
 * text of a float: 2000000.25, and not 2000000.2. A computed value, such as an average, may have
 * more decimals than its type says, and keeps them. */
static dc_status print_fixed_point(double value, const dc_type *type, dc_buf *out, dc_error *err)
{
    char shortest[DC_REAL_TEXT_SIZE];
    bool narrow = type->kind == DC_FLOAT;
    dc_number number;
    double back;
    out->size = 0;
    if (dc_number_scan(print_real(shortest, value, false), &number) &&
        number.form == DC_NUMBER_FINITE) {
        DC_TRY(dc_number_print(&number, type->digits, DC_ROUND_HALF_EVEN, out, err));
        if (parse_real(dc_buf_slice(out), narrow, &back) && back == value) return DC_OK;
        out->size = 0;
    }
    dc_slice text = print_real(shortest, value, narrow);
    return dc_buf_append(out, text.data, text.size, err);
}

static double real_at(const dc_column *column, size_t row)
{
    return column->type->kind == DC_FLOAT ? DC_VALUES(column, float)[row]
                                          : DC_VALUES(column, double)[row];
}

dc_status dc_convert_from_fixed_point(dc_cast *cast, size_t row, dc_error *err)
{
    DC_TRY(print_fixed_point(real_at(cast->in, row), cast->from, &cast->text, err));
    return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err);
}

/* Empty if the value is no number. */
static dc_status spell(dc_cast *cast, size_t row, dc_slice *out, dc_error *err)
{
    dc_kind kind = cast->from->kind;
    const dc_cast_rules *rules = &cast->rules;
    if (kind == DC_NUMERIC || dc_kind_is_text(kind)) {
        *out = DC_VALUES(cast->in, dc_slice)[row];
        if (kind == DC_NUMERIC || (!rules->decimal_separator && !rules->thousands_separator))
            return DC_OK;
        DC_TRY(dc_buf_reserve(&cast->text, out->size, err));
        if (!respell(*out, rules, &cast->text)) cast->text.size = 0;
    } else if (cast->from->meaning == DC_MEANS_FIXED_POINT) {
        DC_TRY(print_fixed_point(real_at(cast->in, row), cast->from, &cast->text, err));
    } else if (kind == DC_BOOLEAN) {
        DC_TRY(dc_buf_append_text(&cast->text, DC_VALUES(cast->in, uint8_t)[row] ? "1" : "0", err));
    } else if (dc_kind_is_temporal(kind)) {
        int64_t ms;
        if (!dc_cast_epoch_ms(cast, row, &ms)) dc_cast_note(cast, row, DC_NOTE_CHANGED);
        DC_TRY(dc_buf_printf(&cast->text, err, "%lld", (long long)ms));
    } else {
        DC_TRY(dc_value_print(cast->in, row, &cast->text, err));
    }
    *out = dc_buf_slice(&cast->text);
    return DC_OK;
}

static const char *spelling_hint(dc_slice text)
{
    if (text.size == 0) return "If an empty field means NULL, set \"nullFormat\" to \"\".";
    if (dc_slice_equal(text, dc_slice_of("\\N")))
        return "If it means NULL, set \"nullFormat\" to \"\\\\N\".";
    if (text.data[0] == ' ' || text.data[text.size - 1] == ' ')
        return "Spaces around a number must be trimmed.";
    bool has_digit = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        has_digit = has_digit || dc_is_digit(c);
        if (!dc_is_digit(c) && isascii(c) && !strchr("+-,.' ", c)) return NULL;
    }
    return has_digit ? "For numbers such as 1,234.5 or 1.234,5 set \"thousandsSeparator\" and "
                       "\"decimalSeparator\"."
                     : NULL;
}

static void reject(dc_cast *cast, size_t row, const char *needed)
{
    dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL, "not a %s number, which %s needs", needed,
                   cast->to_name);
}

static void overflow(dc_cast *cast, size_t row)
{
    dc_kind kind = cast->to->kind;
    if (cast->rules.on_overflow == DC_OVERFLOW_NULL) {
        dc_column_set_null(&cast->out, row);
        dc_cast_note(cast, row, DC_NOTE_CHANGED);
    } else if (kind == DC_DECIMAL) {
        dc_cast_reject(cast, row, DC_NOTE_DIRTY,
                       "Raise the precision, or set \"onOverflow\" to \"null\".",
                       "too many whole digits for %s", cast->to_name);
    } else {
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL, "out of range for %s", cast->to_name);
    }
}

static void note_rounding(dc_cast *cast, size_t row, const char *target)
{
    if (cast->rules.rounding == DC_ROUND_UNNECESSARY)
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL,
                       "too many fraction digits for %s, and roundingMode is UNNECESSARY", target);
    else
        dc_cast_note(cast, row, DC_NOTE_ROUNDED);
}

static void put_decimal(dc_cast *cast, size_t row, const dc_number *number)
{
    const dc_type *to = cast->to;
    dc_int128 value = 0;
    dc_fit fit =
        dc_decimal_from_number(number, to->precision, to->scale, cast->rules.rounding, &value);
    dc_decimal_set(&cast->out, row, value);
    if (fit == DC_FIT_EXACT) return;
    if (to->bare)
        dc_cast_reject(cast, row, DC_NOTE_FATAL,
                       "Write the type with a precision and scale, such as decimal(18,2).",
                       "a decimal with no precision and scale is %s, which cannot hold the value",
                       cast->to_name);
    else if (fit == DC_FIT_ROUNDED)
        note_rounding(cast, row, cast->to_name);
    else
        overflow(cast, row);
}

/* As in DataX, only a bigint drops a fraction. */
static void put_integer(dc_cast *cast, size_t row, const dc_number *number)
{
    dc_int128 limit = (dc_int128)1 << ((8 << (cast->to->kind - DC_INT8)) - 1);
    dc_int128 value = 0;
    dc_fit fit = dc_decimal_from_number(number, DC_DECIMAL_MAX_DIGITS, 0, DC_ROUND_DOWN, &value);
    DC_VALUES(&cast->out, int64_t)[row] = (int64_t)value;
    if (fit == DC_FIT_OVERFLOW || value < -limit || value >= limit)
        overflow(cast, row);
    else if (fit == DC_FIT_ROUNDED && cast->to->kind != DC_INT64)
        reject(cast, row, "whole");
    else if (fit == DC_FIT_ROUNDED)
        dc_cast_note(cast, row, DC_NOTE_CHANGED);
}

static dc_status put_numeric(dc_cast *cast, size_t row, const dc_number *number, dc_error *err)
{
    if (!dc_number_is_printable(number)) {
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL, "an exponent that adds more than %d zeros",
                       DC_NUMBER_MAX_ZEROS);
        return DC_OK;
    }
    int64_t scale = cast->to->whole ? 0 : dc_number_scale(number);
    if (dc_number_remainder(number, scale) != DC_REMAINDER_ZERO)
        dc_cast_note(cast, row, DC_NOTE_CHANGED);
    /* It may be on its way to a double, where zero has a sign. */
    if (!cast->to->whole && number->negative && number->form == DC_NUMBER_FINITE &&
        dc_number_digit_count(number) == 0)
        DC_TRY(dc_buf_append_text(&cast->more_text, "-", err));
    DC_TRY(dc_number_print(number, scale, DC_ROUND_DOWN, &cast->more_text, err));
    return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->more_text), err);
}

static bool reads_as(dc_slice text, const dc_number *number)
{
    dc_number read;
    return dc_number_scan(text, &read) && dc_number_compare(&read, number) == 0;
}

/* False if it overflows. */
static bool set_real(dc_cast *cast, size_t row, dc_slice text)
{
    bool narrow = cast->to->kind == DC_FLOAT;
    double value;
    if (!parse_real(text, narrow, &value)) {
        overflow(cast, row);
        return false;
    }
    if (narrow)
        DC_VALUES(&cast->out, float)[row] = (float)value;
    else
        DC_VALUES(&cast->out, double)[row] = value;
    return true;
}

/* A value is unchanged if its shortest text, as a float or as a double, is the same number. */
static void put_real(dc_cast *cast, size_t row, dc_slice text, const dc_number *number)
{
    if (!set_real(cast, row, text)) return;
    char back[DC_REAL_TEXT_SIZE];
    double value = real_at(&cast->out, row);
    if (cast->to->kind == DC_FLOAT && reads_as(print_real(back, value, true), number)) return;
    if (!reads_as(print_real(back, value, false), number)) dc_cast_note(cast, row, DC_NOTE_CHANGED);
}

/* Rounds by the job's rule, before the server can by its own. */
static dc_status put_fixed_point(dc_cast *cast, size_t row, const dc_number *number, dc_error *err)
{
    int64_t scale = cast->to->digits;
    if (!dc_number_is_printable(number)) {
        overflow(cast, row);
        return DC_OK;
    }
    /* Now, since the number's digits may be in `cast->text`, which is used again below. */
    bool rounds = dc_number_remainder(number, scale) != DC_REMAINDER_ZERO;
    DC_TRY(dc_number_print(number, scale, cast->rules.rounding, &cast->more_text, err));
    if (!set_real(cast, row, dc_buf_slice(&cast->more_text))) return DC_OK;
    DC_TRY(print_fixed_point(real_at(&cast->out, row), cast->to, &cast->text, err));
    bool is_held = dc_slice_equal(dc_buf_slice(&cast->text), dc_buf_slice(&cast->more_text));
    if (rounds && (is_held || cast->rules.rounding == DC_ROUND_UNNECESSARY))
        note_rounding(cast, row, cast->to_name);
    else if (!is_held)
        dc_cast_note(cast, row, DC_NOTE_CHANGED);
    return DC_OK;
}

static void put_boolean(dc_cast *cast, size_t row, const dc_number *number)
{
    static const dc_number one = {.whole = {"1", 1}, .point = 1};
    bool value = dc_number_digit_count(number) > 0;
    DC_VALUES(&cast->out, uint8_t)[row] = value;
    if (value && dc_number_compare(number, &one) != 0) dc_cast_note(cast, row, DC_NOTE_CHANGED);
}

static dc_status convert_number(dc_cast *cast, size_t row, dc_error *err)
{
    dc_slice text;
    dc_number number;
    DC_TRY(spell(cast, row, &text, err));
    dc_kind kind = cast->to->kind;
    if (!dc_number_scan(text, &number))
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, spelling_hint(DC_VALUES(cast->in, dc_slice)[row]),
                       "not a number, which %s needs", cast->to_name);
    else if (cast->to->meaning == DC_MEANS_FIXED_POINT && number.form == DC_NUMBER_FINITE)
        return put_fixed_point(cast, row, &number, err);
    else if (dc_kind_is_real(kind))
        put_real(cast, row, text, &number);
    else if (number.form != DC_NUMBER_FINITE && (kind != DC_NUMERIC || cast->to->whole))
        reject(cast, row, "finite");
    else if (kind == DC_NUMERIC)
        return put_numeric(cast, row, &number, err);
    else if (kind == DC_DECIMAL)
        put_decimal(cast, row, &number);
    else if (kind == DC_BOOLEAN)
        put_boolean(cast, row, &number);
    else
        put_integer(cast, row, &number);
    return DC_OK;
}

static bool is_word(dc_slice text, const char *word)
{
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

static dc_status convert_boolean_text(dc_cast *cast, size_t row, dc_error *err)
{
    dc_slice text = DC_VALUES(cast->in, dc_slice)[row];
    bool value = is_word(text, "true") || is_word(text, "t") || is_word(text, "1");
    DC_VALUES(&cast->out, uint8_t)[row] = value;
    if (!value && !is_word(text, "false") && !is_word(text, "f") && !is_word(text, "0"))
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL,
                       "neither true nor false, which boolean needs");
    return DC_OK;
}

static bool has_same_values(const dc_type *from, const dc_type *to)
{
    if (dc_kind_is_integer(from->kind) && dc_kind_is_integer(to->kind))
        return from->kind <= to->kind;
    if (from->kind != to->kind || dc_type_width(from) != dc_type_width(to)) return false;
    return from->whole || (from->kind == DC_DECIMAL && from->scale == to->scale &&
                           from->precision <= to->precision);
}

static bool can_convert(const dc_type *from, const dc_type *to)
{
    if (dc_kind_is_text(from->kind)) return true;
    if (to->kind == DC_BOOLEAN) return dc_type_is_whole(from);
    if (dc_kind_is_temporal(from->kind)) return dc_kind_is_integer(to->kind) || to->whole;
    return from->kind == DC_BOOLEAN || dc_kind_is_number(from->kind);
}

dc_status dc_cast_plan_number(dc_cast *cast, dc_error *err)
{
    const dc_type *from = cast->from;
    const dc_type *to = cast->to;
    if (!can_convert(from, to)) return DC_OK;
    bool is_text = dc_kind_is_text(from->kind);
    cast->run = has_same_values(from, to) ? dc_cast_relabel : dc_cast_values;
    cast->convert = is_text && to->kind == DC_BOOLEAN ? convert_boolean_text : convert_number;
    if (from->meaning == DC_MEANS_FIXED_POINT || to->meaning == DC_MEANS_FIXED_POINT) return DC_OK;
    if (is_text || from->kind == DC_NUMERIC)
        cast->kernel = dc_parse_kernel(from, to, &cast->rules);
    else if (to->kind == DC_NUMERIC)
        cast->kernel = dc_print_kernel(from, to, &cast->rules);
    else
        cast->kernel = dc_scale_kernel(from, to);
    return DC_OK;
}

static dc_status format_number(dc_cast *cast, size_t row, dc_error *err)
{
    dc_slice text;
    dc_number number;
    DC_TRY(spell(cast, row, &text, err));
    if (!dc_number_scan(text, &number) || number.form != DC_NUMBER_FINITE)
        return dc_column_set_bytes(&cast->out, row, text, err);

    int64_t scale = (int64_t)cast->decimal_format.max_fraction;
    if (dc_number_remainder(&number, scale) != DC_REMAINDER_ZERO)
        note_rounding(cast, row, "decimalFormat");
    DC_TRY(dc_number_print(&number, scale, cast->rules.rounding, &cast->more_text, err));
    cast->text.size = 0;
    DC_TRY(dc_decimal_format_print(&cast->decimal_format, dc_buf_slice(&cast->more_text),
                                   &cast->text, err));
    return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err);
}

dc_status dc_cast_plan_number_text(dc_cast *cast, dc_error *err)
{
    cast->convert = format_number;
    return dc_decimal_format_compile(cast->rules.decimal_format, &cast->decimal_format, err);
}
