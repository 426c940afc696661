#include "types/cast/list.h"

#include <strings.h>

#include "types/cast/converters.h"
#include "types/datetime.h"
#include "types/scan.h"

enum {
    MICROSECOND_NANOS = 1000
};

bool dc_list_has_bounds(dc_slice text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] && strchr("[]:-0123456789", text.data[size])) size++;
    return size > 0 && size < text.size && text.data[size] == '=';
}

static dc_slice take_bounds(dc_cursor *text)
{
    if (!dc_list_has_bounds((dc_slice){text->at, text->left})) return (dc_slice){0};
    const char *end = memchr(text->at, '=', text->left);
    return dc_cursor_take(text, (size_t)(end - text->at) + 1);
}

static bool is_mark(char c)
{
    return c == '{' || c == '}' || c == ',';
}

/* A brace, a comma, or an element with its quotes. `text` is not at its end. */
static dc_slice take_token(dc_cursor *text)
{
    const char *start = text->at;
    size_t size = 1;
    if (*start == '"') {
        while (size < text->left && start[size] != '"') size += start[size] == '\\' ? 2 : 1;
        size++;
    } else if (!is_mark(*start)) {
        while (size < text->left && !is_mark(start[size])) size++;
    }
    return dc_cursor_take(text, size);
}

static dc_status add_element(dc_slice token, dc_arena *heap, dc_buf *parts, dc_error *err)
{
    dc_slice element = token;
    if (token.data[0] == '"') {
        char *text = dc_arena_bytes(heap, token.size);
        if (!text) return dc_fail_memory(err);
        element = (dc_slice){text, 0};
        for (size_t i = 1; i + 1 < token.size; i++) {
            i += token.data[i] == '\\';
            text[element.size++] = token.data[i];
        }
    } else if (token.size == 4 && strncasecmp(token.data, "NULL", 4) == 0) {
        element = (dc_slice){0};
    }
    return dc_buf_append(parts, &element, sizeof element, err);
}

static dc_status split_array(dc_slice text, dc_list_parts which, dc_arena *heap, dc_buf *parts,
                             dc_error *err)
{
    dc_cursor rest = dc_cursor_over(text);
    take_bounds(&rest);
    if (!dc_take_char(&rest, '{')) return DC_ERR_DATA;
    size_t depth = 1;
    dc_slice subarray = {0};
    while (depth > 0 && rest.left > 0) {
        dc_slice token = take_token(&rest);
        if (rest.failed) return DC_ERR_DATA;
        if (*token.data == '{') {
            if (which == DC_LIST_ELEMENTS) return DC_ERR_DATA;
            if (++depth == 2) subarray = token;
        } else if (*token.data == '}') {
            if (--depth != 1 || which != DC_LIST_SUBARRAYS) continue;
            subarray.size = (size_t)(rest.at - subarray.data);
            DC_TRY(dc_buf_append(parts, &subarray, sizeof subarray, err));
        } else if (*token.data != ',' && which != DC_LIST_SUBARRAYS) {
            DC_TRY(add_element(token, heap, parts, err));
        } else if (depth == 1 && *token.data != ',') {
            return DC_ERR_DATA;
        }
    }
    return depth == 0 && rest.left == 0 ? DC_OK : DC_ERR_DATA;
}

static dc_status split_set(dc_slice text, dc_buf *parts, dc_error *err)
{
    for (size_t start = 0; text.size > 0 && start <= text.size;) {
        dc_slice member = {text.data + start, text.size - start};
        const char *comma = memchr(member.data, ',', member.size);
        if (comma) member.size = (size_t)(comma - member.data);
        DC_TRY(dc_buf_append(parts, &member, sizeof member, err));
        start += member.size + 1;
    }
    return DC_OK;
}

dc_status dc_list_split(dc_slice text, dc_list_parts which, dc_arena *heap, dc_buf *parts,
                        dc_error *err)
{
    parts->size = 0;
    return which == DC_LIST_MEMBERS ? split_set(text, parts, err)
                                    : split_array(text, which, heap, parts, err);
}

/* Under bytea_output = escape, a byte is itself, \\, or \ and three octal digits. */
static char take_byte(dc_cursor *text, bool is_hex)
{
    if (!is_hex && !dc_take_char(text, '\\')) return (char)dc_cursor_byte(text);
    if (!is_hex && dc_take_char(text, '\\')) return '\\';
    int base = is_hex ? 16 : 8, byte = 0;
    for (int i = is_hex ? 2 : 3; i > 0; i--) {
        int digit = dc_hex_digit((char)dc_cursor_byte(text));
        if (digit < 0 || digit >= base) dc_cursor_fail(text);
        byte = byte * base + digit;
    }
    return (char)byte;
}

dc_status dc_list_decode_bytes(dc_slice *element, dc_arena *heap, dc_error *err)
{
    dc_cursor text = dc_cursor_over(*element);
    bool is_hex = element->size >= 2 && memcmp(element->data, "\\x", 2) == 0;
    if (is_hex) (void)dc_cursor_take(&text, 2);
    char *bytes = dc_arena_bytes(heap, element->size + 1);
    if (!bytes) return dc_fail_memory(err);
    *element = (dc_slice){bytes, 0};
    while (text.left > 0) bytes[element->size++] = take_byte(&text, is_hex);
    return text.failed ? DC_ERR_DATA : DC_OK;
}

static dc_status print_quoted(dc_slice text, dc_buf *out, dc_error *err)
{
    DC_TRY(dc_buf_reserve(out, 2 * text.size + 2, err));
    out->data[out->size++] = '"';
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\') out->data[out->size++] = '\\';
        out->data[out->size++] = text.data[i];
    }
    out->data[out->size++] = '"';
    return DC_OK;
}

static dc_status print_bytes(dc_slice bytes, dc_buf *out, dc_error *err)
{
    DC_TRY(dc_buf_append_text(out, "\"\\\\x", err));
    DC_TRY(dc_buf_reserve(out, 2 * bytes.size, err));
    for (size_t i = 0; i < bytes.size; i++) {
        out->data[out->size++] = "0123456789abcdef"[(uint8_t)bytes.data[i] >> 4];
        out->data[out->size++] = "0123456789abcdef"[bytes.data[i] & 15];
    }
    return dc_buf_append_text(out, "\"", err);
}

/* The server would round to microseconds, and so could move a value into the next day. */
static dc_status print_clock(dc_cast *cast, const dc_column *elements, size_t at, size_t row,
                             dc_error *err)
{
    dc_kind kind = elements->type->kind;
    dc_timestamp value =
        kind == DC_TIME ? dc_timestamp_from_units(DC_VALUES(elements, int64_t)[at], DC_SECOND_NANOS)
                        : DC_VALUES(elements, dc_timestamp)[at];
    if (value.nanos % MICROSECOND_NANOS) dc_cast_note(cast, row, DC_NOTE_CHANGED);
    value.nanos -= value.nanos % MICROSECOND_NANOS;
    char text[DC_DATETIME_TEXT_SIZE + 1];
    char *end = kind == DC_TIME ? dc_time_print(text, value.seconds * DC_SECOND_NANOS + value.nanos)
                                : dc_timestamp_print(text, value);
    if (kind == DC_INSTANT) *end++ = 'Z';
    return print_quoted((dc_slice){text, (size_t)(end - text)}, &cast->text, err);
}

static dc_status print_element(dc_cast *cast, const dc_column *elements, size_t at, size_t row,
                               dc_error *err)
{
    dc_kind kind = elements->type->kind;
    dc_buf *out = &cast->text;
    if (dc_column_is_null(elements, at)) return dc_buf_append_text(out, "NULL", err);
    if (dc_kind_is_text(kind)) return print_quoted(DC_VALUES(elements, dc_slice)[at], out, err);
    if (kind == DC_BINARY) return print_bytes(DC_VALUES(elements, dc_slice)[at], out, err);
    if (dc_kind_is_temporal(kind) && kind != DC_DATE)
        return print_clock(cast, elements, at, row, err);
    return dc_value_print(elements, at, out, err);
}

/* DC_ERR_DATA for a subarray that is NULL or empty. The server refuses those of unequal lengths. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DC_TYPE_MAX_DEPTH.
static dc_status print_array(dc_cast *cast, const dc_column *arrays, size_t at, size_t row,
                             dc_error *err)
{
    const dc_column *items = &arrays->children[0];
    dc_span span = DC_VALUES(arrays, dc_span)[at];
    DC_TRY(dc_buf_append_text(&cast->text, "{", err));
    for (size_t i = span.start; i < span.start + span.count; i++) {
        if (i > span.start) DC_TRY(dc_buf_append_text(&cast->text, ",", err));
        if (items->type->kind != DC_ARRAY)
            DC_TRY(print_element(cast, items, i, row, err));
        else if (dc_column_is_null(items, i) || DC_VALUES(items, dc_span)[i].count == 0)
            return DC_ERR_DATA;
        else
            DC_TRY(print_array(cast, items, i, row, err));
    }
    return dc_buf_append_text(&cast->text, "}", err);
}

dc_status dc_convert_to_array_text(dc_cast *cast, size_t row, dc_error *err)
{
    dc_code st = print_array(cast, cast->in, row, row, err);
    if (st == DC_OK) return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err);
    if (st != DC_ERR_DATA) return st;
    dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL,
                   "an inner array is NULL or empty, which a PostgreSQL array cannot hold");
    return DC_OK;
}

dc_status dc_list_refill(dc_cast *cast, dc_slice model, const dc_column *arrays, size_t row,
                         dc_error *err)
{
    dc_cursor rest = dc_cursor_over(model);
    dc_slice bounds = take_bounds(&rest);
    DC_TRY(dc_buf_append(&cast->text, bounds.data, bounds.size, err));
    for (size_t at = DC_VALUES(arrays, dc_span)[row].start; rest.left > 0;) {
        dc_slice token = take_token(&rest);
        DC_TRY(is_mark(*token.data) ? dc_buf_append(&cast->text, token.data, token.size, err)
                                    : print_element(cast, &arrays->children[0], at++, row, err));
    }
    return DC_OK;
}

dc_status dc_convert_to_set(dc_cast *cast, size_t row, dc_error *err)
{
    const dc_column *members = &cast->in->children[0];
    dc_span span = DC_VALUES(cast->in, dc_span)[row];
    for (size_t i = span.start; i < span.start + span.count; i++) {
        dc_slice member =
            dc_column_is_null(members, i) ? (dc_slice){0} : DC_VALUES(members, dc_slice)[i];
        if (member.size == 0 || memchr(member.data, ',', member.size)) {
            dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL,
                           "an element is NULL, is empty or has a comma, which a SET cannot hold");
            return DC_OK;
        }
        if (i > span.start) DC_TRY(dc_buf_append_text(&cast->text, ",", err));
        DC_TRY(dc_buf_append(&cast->text, member.data, member.size, err));
    }
    return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err);
}
