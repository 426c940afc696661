/* Casts to string, char, varchar and binary. */
#include "base/charset_name.h"
#include "base/utf8.h"
#include "types/cast/converters.h"

enum {
    MAX_RECODED_GROWTH = 4 /* bytes out for each byte in */
};

static dc_status copy_text(dc_cast *cast, size_t row, dc_error *err)
{
    DC_VALUES(&cast->out, dc_slice)[row] = DC_VALUES(cast->in, dc_slice)[row];
    return DC_OK;
}

static dc_status print_plain(dc_cast *cast, size_t row, dc_error *err)
{
    DC_TRY(dc_value_print(cast->in, row, &cast->text, err));
    return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err);
}

static const char *encoding(const dc_cast *cast)
{
    return cast->rules.encoding ? cast->rules.encoding : "UTF-8";
}

static void reject_encoding(dc_cast *cast, size_t row)
{
    dc_cast_reject(
        cast, row, DC_NOTE_DIRTY, "Set common.column.encoding, or keep the column's type.",
        cast->to->kind == DC_BINARY ? "text that %s cannot hold" : "bytes that are not %s text",
        encoding(cast));
}

static dc_status check_utf8(dc_cast *cast, size_t row, dc_error *err)
{
    if (!dc_utf8_valid(DC_VALUES(cast->in, dc_slice)[row])) reject_encoding(cast, row);
    return copy_text(cast, row, err);
}

static dc_status recode(dc_cast *cast, size_t row, dc_error *err)
{
    dc_slice bytes = DC_VALUES(cast->in, dc_slice)[row];
    size_t room = (bytes.size + 2) * MAX_RECODED_GROWTH;
    DC_TRY(dc_buf_reserve(&cast->text, room, err));
    char *in = (char *)bytes.data;
    char *out = cast->text.data;
    bool recoded = bytes.size == 0 || iconv(cast->charset, &in, &bytes.size, &out, &room) == 0;
    iconv(cast->charset, NULL, NULL, &out, &room);

    dc_slice result = {cast->text.data, (size_t)(out - cast->text.data)};
    if (recoded) return dc_column_set_bytes(&cast->out, row, result, err);
    reject_encoding(cast, row);
    return DC_OK;
}

static dc_status plan_recoding(dc_cast *cast, const char *from, const char *to, dc_error *err)
{
    iconv_t charset = iconv_open(dc_iconv_name(to), dc_iconv_name(from));
    if (charset == (iconv_t)-1)
        return dc_fail(err, DC_ERR_CONFIG, "cannot convert text from %s to %s", from, to);
    cast->charset = charset;
    cast->convert = recode;
    return DC_OK;
}

static size_t size_of_characters(dc_slice text, size_t count)
{
    if (text.size <= count) return text.size;
    for (size_t size = 0; size < text.size; size++)
        if ((text.data[size] & 0xC0) != 0x80 && count-- == 0) return size;
    return text.size;
}

static size_t size_without_padding(dc_slice text)
{
    while (text.size > 0 && text.data[text.size - 1] == ' ') text.size--;
    return text.size;
}

static dc_status run_bounded(dc_cast *cast, const dc_column **out, dc_error *err)
{
    DC_TRY(dc_cast_values(cast, out, err));
    bool is_char = cast->to->kind == DC_CHAR;
    for (size_t row = 0; row < cast->out.rows; row++) {
        if (dc_column_is_null(&cast->out, row)) continue;
        dc_slice *text = &DC_VALUES(&cast->out, dc_slice)[row];
        size_t whole = is_char ? size_without_padding(*text) : text->size;
        text->size = size_of_characters(*text, cast->to->length);
        if (text->size < whole) dc_cast_note(cast, row, DC_NOTE_CHANGED);
        if (is_char) text->size = size_without_padding(*text);
    }
    return DC_OK;
}

static dc_status plan_binary(dc_cast *cast, dc_error *err)
{
    if (cast->from->kind == DC_BINARY) cast->run = dc_cast_relabel;
    if (!dc_kind_is_text(cast->from->kind)) return DC_OK;
    cast->run = cast->rules.encoding ? dc_cast_values : dc_cast_relabel;
    return cast->rules.encoding ? plan_recoding(cast, "UTF-8", encoding(cast), err) : DC_OK;
}

dc_status dc_cast_plan_text(dc_cast *cast, dc_error *err)
{
    if (cast->to->kind == DC_BINARY) return plan_binary(cast, err);
    dc_kind from = cast->from->kind;
    bool bounded = cast->to->kind != DC_STRING;
    cast->run = bounded ? run_bounded : dc_cast_values;
    cast->kernel = dc_print_kernel(cast->from, cast->to, &cast->rules);
    cast->convert = print_plain;

    if (from == DC_BINARY && cast->rules.encoding)
        return plan_recoding(cast, encoding(cast), "UTF-8", err);
    if (from == DC_BINARY) cast->convert = check_utf8;
    if (dc_kind_is_temporal(from)) return dc_cast_plan_time_text(cast, err);
    if (cast->rules.decimal_format && from >= DC_FLOAT && from <= DC_NUMERIC && !cast->from->whole)
        return dc_cast_plan_number_text(cast, err);
    if (cast->from->meaning == DC_MEANS_FIXED_POINT) {
        cast->kernel = (dc_kernel){0};
        cast->convert = dc_convert_from_fixed_point;
    }
    if (dc_kind_is_text(from) || from == DC_NUMERIC) {
        cast->convert = copy_text;
        if (!bounded) cast->run = dc_cast_relabel;
    }
    return DC_OK;
}
