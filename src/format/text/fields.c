#include "format/text/fields.h"

dc_slice dc_text_trim(dc_slice text)
{
    while (text.size > 0 && dc_text_is_blank(text.data[text.size - 1])) text.size--;
    while (text.size > 0 && dc_text_is_blank(text.data[0]))
        text = (dc_slice){text.data + 1, text.size - 1};
    return text;
}

bool dc_text_unquote(const dc_text_dialect *dialect, dc_slice *field)
{
    dc_slice text = dc_text_trim(*field);
    if (!dialect->quote || text.size < 2 || text.data[0] != dialect->quote ||
        text.data[text.size - 1] != dialect->quote || (!dialect->trim && text.data != field->data))
        return false;
    *field = (dc_slice){text.data + 1, text.size - 2};
    return true;
}

dc_slice dc_text_bare_field(const dc_text_dialect *dialect, const dc_text_index *index,
                            const dc_text_row *row, size_t field)
{
    dc_slice text = dc_text_trim(dc_text_field(dialect, index, row, field));
    (void)dc_text_unquote(dialect, &text);
    return text;
}

/* Reads up to `most` digits at `*at` as a code point, and writes it. NULL if there is none. */
static char *put_numbered(const char **at, const char *end, int base, int most, char *out)
{
    const char *start = *at;
    uint32_t code = 0;
    for (; *at < end && *at - start < most && dc_hex_digit_value(**at) < base; ++*at)
        code = code * (uint32_t)base + (uint32_t)dc_hex_digit_value(**at);
    if (*at == start) return NULL;
    if (code >= 0x800) *out++ = (char)(0xE0 | code >> 12);
    if (code >= 0x80) *out++ = (char)((code >= 0x800 ? 0x80 : 0xC0) | (code >> 6 & 0x3F));
    *out++ = (char)(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
    return out;
}

/* Writes what the text at `*at`, after a backslash, stands for in DataX's CSV library. */
static char *put_escaped(const char **at, const char *end, char *out)
{
    static const char letters[] = "nrtbfeva";
    if (**at >= '0' && **at <= '7') return put_numbered(at, end, 8, 3, out);
    char letter = *(*at)++;
    char *next = NULL;
    switch (letter | 0x20) {
    case 'u': next = put_numbered(at, end, 16, 4, out); break;
    case 'x': next = put_numbered(at, end, 16, 2, out); break;
    case 'o': next = put_numbered(at, end, 8, 3, out); break;
    case 'd': next = put_numbered(at, end, 10, 3, out); break;
    default: break;
    }
    if (next) return next;
    const char *known = memchr(letters, letter, sizeof letters - 1);
    *out = known ? "\n\r\t\b\f\x1B\v\a"[known - letters] : letter;
    return out + 1;
}

/* The first quote or escape from `at`, or `end`. */
static const char *next_mark(const dc_text_dialect *dialect, const char *at, const char *end)
{
    if (dialect->quote && dialect->escape) {
        while (at < end && *at != dialect->quote && *at != dialect->escape) at++;
        return at;
    }
    const char *mark = memchr(at, dialect->quote | dialect->escape, (size_t)(end - at));
    return mark ? mark : end;
}

dc_status dc_text_unescape(const dc_text_dialect *dialect, dc_arena *arena, dc_slice *value,
                           dc_error *err)
{
    const char *at = value->data;
    const char *end = at + value->size;
    const char *mark = dialect->quote || dialect->escape ? next_mark(dialect, at, end) : end;
    if (mark == end) return DC_OK;
    char *copy = dc_arena_bytes(arena, value->size);
    if (!copy) return dc_fail_memory(err);

    char *out = copy;
    for (; end - mark > 1; mark = next_mark(dialect, at, end)) {
        out = mempcpy(out, at, (size_t)(mark - at));
        at = mark + 1;
        if (*mark == dialect->quote) {
            *out++ = *at++;
        } else if (dialect->escapes == DC_ESCAPES_HIVE) {
            char byte = *at++;
            *out++ = (char)(byte == 'n' ? '\n' : byte == 'r' ? '\r' : byte);
        } else {
            out = put_escaped(&at, end, out);
        }
    }
    out = mempcpy(out, at, (size_t)(end - at));
    *value = (dc_slice){copy, (size_t)(out - copy)};
    return DC_OK;
}

dc_status dc_text_column_refine(const dc_text_read_settings *settings, unsigned found,
                                dc_text_column *column, size_t position, dc_notes *notes,
                                dc_error *err)
{
    if (found == 0) return DC_OK;
    const dc_text_dialect *dialect = &settings->dialect;
    const bool blanks_matter = !column->declared || dc_kind_is_text(column->declared->kind);
    const bool nested = column->decoded.type && column->decoded.type->kind != DC_BINARY;
    const bool quotes_protect = settings->quotes_protect_text &&
                                dc_text_may_be_empty(column->declared) &&
                                dc_text_may_be_empty(column->target);
    dc_column *text = &column->text;
    for (size_t row = 0; row < text->rows; row++) {
        if (dc_column_is_null(text, row)) continue;
        dc_slice *value = &DC_VALUES(text, dc_slice)[row];
        size_t size = value->size;
        bool quoted = dc_text_unquote(dialect, value);
        if (!quoted && dialect->trim) *value = dc_text_trim(*value);
        if (dc_text_is_null(settings, *value) && !(quoted && quotes_protect)) {
            dc_column_set_null(text, row);
            continue;
        }
        if (!quoted && value->size != size && blanks_matter)
            dc_notes_mark(notes, DC_NOTE_CHANGED, row, position);
        if (!(found & DC_FOUND_ESCAPES) || nested || (dialect->quote && !quoted)) continue;
        DC_TRY(dc_text_unescape(dialect, &text->heap, value, err));
    }
    return DC_OK;
}
