#include "format/text/reread.h"

#include <stdlib.h>

#include "types/decimal_format.h"

struct dc_text_reread {
    dc_text_read_settings reading;
    dc_text_column column;
    dc_cast_rules rules;
    dc_cast *cast; /* back to the column's type, or NULL */
    dc_decimal_format format;
    dc_column digits; /* has a type if numbers are printed by `format` */
    dc_column typed_text;
    dc_notes ignored;
};

static dc_text_read_settings reading_of(const dc_text_write_settings *settings)
{
    dc_text_read_settings reading = {
        .dialect.escape = settings->escape,
        .hive = settings->hive,
        .bytes = settings->bytes,
        .quotes_protect_text = dc_text_quotes_empty_strings(settings),
        .separators = settings->separators,
    };
    if (settings->style != DC_STYLE_BARE) reading.dialect.quote = settings->quote;
    /* Of all the escapes that a reader knows, a writer makes only those that Hive has too. */
    if (settings->escape) reading.dialect.escapes = DC_ESCAPES_HIVE;
    if (settings->style != DC_STYLE_SQL) reading.null_text = settings->null_text;
    return reading;
}

/* Outside Hive, nobody says how to parse a date or JSON, but numbers have totals. */
static bool is_parsed(const dc_text_write_settings *settings, dc_kind kind)
{
    return !dc_kind_is_text(kind) && (settings->hive || (kind >= DC_INT8 && kind <= DC_NUMERIC));
}

static dc_status prepare(dc_text_reread *reread, const dc_text_write_settings *settings,
                         const dc_type *printed, dc_error *err)
{
    const dc_type *type = reread->column.declared;
    DC_TRY(dc_column_init(&reread->column.text, dc_type_simple(DC_STRING), err));
    if (!is_parsed(settings, type->kind)) return DC_OK;
    if (printed->kind != DC_STRING) DC_TRY(dc_column_init(&reread->column.decoded, printed, err));

    dc_cast_rules *rules = &reread->rules;
    rules->decimal_separator = NULL;
    rules->thousands_separator = rules->decimal_format && reread->column.decoded.type ? "," : NULL;
    rules->shifts_to_utc = false;
    if (rules->decimal_format && type->kind >= DC_FLOAT && type->kind <= DC_NUMERIC &&
        !type->whole) {
        DC_TRY(dc_decimal_format_compile(rules->decimal_format, &reread->format, err));
        DC_TRY(dc_column_init(&reread->digits, printed, err));
    }
    return dc_cast_new(printed, type, rules, &reread->cast, err);
}

dc_status dc_text_reread_new(const dc_text_write_settings *settings, const dc_type *type,
                             const dc_type *printed, const dc_cast_rules *rules,
                             dc_text_reread **out, dc_error *err)
{
    dc_text_reread *reread = malloc(sizeof *reread);
    if (!reread) return dc_fail_memory(err);
    *reread =
        (dc_text_reread){.reading = reading_of(settings), .column.declared = type, .rules = *rules};
    dc_code st = prepare(reread, settings, printed, err);
    if (st == DC_OK)
        *out = reread;
    else
        dc_text_reread_free(reread);
    return st;
}

void dc_text_reread_free(dc_text_reread *reread)
{
    if (!reread) return;
    dc_cast_free(reread->cast);
    dc_column_release(&reread->column.text);
    dc_column_release(&reread->column.decoded);
    dc_column_release(&reread->digits);
    dc_notes_release(&reread->ignored);
    free(reread);
}

/* Takes off what the pattern put around and between the digits. */
static dc_status strip_numbers(dc_text_reread *reread, dc_error *err)
{
    const dc_column *text = &reread->column.text;
    DC_TRY(dc_column_start_like(&reread->digits, text, err));
    for (size_t row = 0; row < text->rows; row++) {
        if (dc_column_is_null(text, row)) continue;
        dc_slice value = DC_VALUES(text, dc_slice)[row];
        char *digits = dc_arena_bytes(&reread->digits.heap, value.size + 1);
        if (!digits) return dc_fail_memory(err);
        size_t size = 0;
        if (dc_text_has_at(value, 0, dc_slice_of("-"))) digits[size++] = '-';
        for (size_t i = size + reread->format.prefix.size;
             i + reread->format.suffix.size < value.size; i++)
            if (value.data[i] != ',') digits[size++] = value.data[i];
        DC_VALUES(&reread->digits, dc_slice)[row] = (dc_slice){digits, size};
    }
    return DC_OK;
}

dc_status dc_text_reread_run(dc_text_reread *reread, const dc_column *written,
                             const dc_column **spelled, const dc_column **stored, dc_error *err)
{
    dc_text_column *column = &reread->column;
    dc_notes *notes = &reread->ignored;
    dc_notes_clear(notes);
    DC_TRY(dc_column_start_like(&column->text, written, err));
    memcpy(column->text.values.data, written->values.data, written->rows * sizeof(dc_slice));
    DC_TRY(dc_text_column_refine(&reread->reading, DC_FOUND_QUOTES | DC_FOUND_ESCAPES, column, 0,
                                 notes, err));
    *spelled = &column->text;

    if (dc_kind_is_text(column->declared->kind)) {
        reread->typed_text = column->text;
        reread->typed_text.type = column->declared;
        *stored = &reread->typed_text;
    }
    if (!reread->cast) return DC_OK;
    const dc_column *text = &column->text;
    if (reread->digits.type) {
        DC_TRY(strip_numbers(reread, err));
        text = &reread->digits;
    } else if (column->decoded.type) {
        DC_TRY(dc_text_column_decode(&reread->reading, column, 0, notes, err));
        text = &column->decoded;
    }
    return dc_cast_run(reread->cast, text, 0, notes, stored, err);
}
