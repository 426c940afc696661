#include "format/text/protect.h"

#include "format/text/fields.h"

static const char formula_starts[] = "=+-@\t\r";

/* A job that ends its rows some other way does so in order to keep the line ends in its values. */
static bool line_ends_matter(const dc_text_write_settings *settings)
{
    return settings->style == DC_STYLE_CSV || strpbrk(settings->line_end.data, "\r\n");
}

void dc_text_guard_prepare(dc_text_guard *guard)
{
    const dc_text_write_settings *settings = guard->settings;
    dc_text_prefilter *prefilter = &guard->prefilter;
    *prefilter = (dc_text_prefilter){.lookalike = settings->null_text};
    bool csv = settings->style == DC_STYLE_CSV;

    if (settings->style != DC_STYLE_BARE || settings->on_delimiter != DC_DELIMITER_KEEP) {
        char breaks = line_ends_matter(settings) ? '\n' : 0;
        const char special[] = {settings->delimiter.data[0],
                                settings->line_end.data[0],
                                settings->escape,
                                csv ? settings->quote : 0,
                                breaks,
                                breaks ? '\r' : 0};
        for (size_t i = 0; i < sizeof special; i++)
            if (special[i]) dc_byte_set_add(&prefilter->anywhere, special[i]);
        for (size_t level = 1; level <= guard->levels; level++)
            dc_byte_set_add(&prefilter->anywhere, settings->separators.at[level]);
    }
    prefilter->at_edge[' '] = prefilter->at_edge['\t'] = csv || settings->trim;
    prefilter->at_edge['#'] = csv && guard->first;
    prefilter->at_edge['\\'] = csv && guard->first && guard->last;
    for (const char *start = formula_starts; *start && settings->guard_formulas; start++)
        prefilter->at_edge[(uint8_t)*start] |= guard->free_text;
}

/* Such as -1,234.50 or +4e-3, which a spreadsheet shows as the number that it is. */
static bool is_number(dc_slice text)
{
    bool digits = false;
    for (size_t i = text.data[0] == '+' || text.data[0] == '-'; i < text.size; i++) {
        char byte = text.data[i];
        if ((byte | 0x20) == 'e' && digits && i + 1 < text.size) {
            i += text.data[i + 1] == '+' || text.data[i + 1] == '-';
            digits = false;
        } else if (byte >= '0' && byte <= '9') {
            digits = true;
        } else if (byte != '.' && byte != ',') {
            return false;
        }
    }
    return digits;
}

static bool is_formula(const dc_text_guard *guard, dc_slice value)
{
    return guard->settings->guard_formulas && guard->free_text && value.size > 0 &&
           memchr(formula_starts, value.data[0], sizeof formula_starts - 1) && !is_number(value);
}

/* How much of `rest` a reader would take for `mark`. A value's last bytes can form the mark
 * together with the first bytes of the real one, if that follows. */
static size_t mark_at(dc_slice rest, dc_slice mark, bool mark_follows)
{
    if (mark.size <= rest.size) return dc_text_has_at(rest, 0, mark) ? mark.size : 0;
    bool overlaps = mark_follows && memcmp(rest.data, mark.data, rest.size) == 0 &&
                    memcmp(mark.data + rest.size, mark.data, mark.size - rest.size) == 0;
    return overlaps ? rest.size : 0;
}

/* The size of the delimiter, separator or line end at `at`, or 0. */
static size_t clash_at(const dc_text_guard *guard, dc_slice value, size_t at)
{
    const dc_text_write_settings *settings = guard->settings;
    dc_slice rest = {value.data + at, value.size - at};
    char byte = rest.data[0];
    if (!dc_byte_set_has(&guard->prefilter.anywhere, byte)) return 0;
    if (dc_text_is_line_end(byte) && line_ends_matter(settings))
        return dc_text_has_at(rest, 0, dc_slice_of("\r\n")) ? 2 : 1;
    if (memchr(settings->separators.at + 1, byte, guard->levels)) return 1;
    size_t size = mark_at(rest, settings->delimiter, !guard->last);
    return size > 0 ? size : mark_at(rest, settings->line_end, guard->last);
}

static bool has_clash(const dc_text_guard *guard, dc_slice value)
{
    for (size_t i = 0; i < value.size; i++)
        if (dc_byte_set_has(&guard->prefilter.anywhere, value.data[i]) && clash_at(guard, value, i))
            return true;
    return false;
}

static bool needs_quotes(const dc_text_guard *guard, dc_slice value)
{
    const dc_text_write_settings *settings = guard->settings;
    if (settings->always_quote) return true;
    if (value.size == 0) return guard->first || dc_text_quotes_empty_strings(settings);
    /* Alone on a line, this ends the data of PostgreSQL's COPY. */
    if (guard->first && guard->last && dc_slice_equal(value, dc_slice_of("\\."))) return true;
    return (guard->first && value.data[0] == '#') || dc_text_trim(value).size != value.size ||
           memchr(value.data, settings->quote, value.size) ||
           (settings->delimiter.size == 1 &&
            memchr(value.data, settings->delimiter.data[0], value.size)) ||
           (settings->escape && memchr(value.data, settings->escape, value.size)) ||
           has_clash(guard, value);
}

static char *put_quoted(const dc_text_write_settings *settings, dc_slice value, char *out)
{
    const char *end = value.data + value.size;
    if (settings->escape) {
        char before_quote = settings->style == DC_STYLE_SQL ? settings->quote : settings->escape;
        for (const char *at = value.data; at < end; at++) {
            if (*at == settings->quote) *out++ = before_quote;
            if (*at == settings->escape) *out++ = settings->escape;
            *out++ = *at;
        }
        return out;
    }
    const char *at = value.data;
    for (const char *quote; (quote = memchr(at, settings->quote, (size_t)(end - at)));
         at = quote + 1) {
        out = mempcpy(out, at, (size_t)(quote + 1 - at));
        *out++ = settings->quote;
    }
    return mempcpy(out, at, (size_t)(end - at));
}

static char *put_escaped(const dc_text_guard *guard, dc_slice value, char *out)
{
    for (size_t i = 0; i < value.size; i++) {
        char byte = value.data[i];
        if (dc_byte_set_has(&guard->prefilter.anywhere, byte)) {
            *out++ = guard->settings->escape;
            if (dc_text_is_line_end(byte)) byte = byte == '\n' ? 'n' : 'r';
        }
        *out++ = byte;
    }
    return out;
}

static char *put_replaced(const dc_text_guard *guard, dc_slice value, char *out)
{
    dc_slice replacement = guard->settings->replacement;
    for (size_t i = 0; i < value.size;) {
        size_t clash = clash_at(guard, value, i);
        if (clash > 0)
            out = mempcpy(out, replacement.data, replacement.size);
        else
            *out++ = value.data[i];
        i += DC_MAX(clash, (size_t)1);
    }
    return out;
}

static char *put_bare(const dc_text_guard *guard, dc_slice value, char *out,
                      dc_text_outcome *outcome)
{
    const dc_text_write_settings *settings = guard->settings;
    /* Hive resolves escapes only in strings. */
    if (settings->on_delimiter == DC_DELIMITER_ESCAPE && (guard->free_text || !settings->hive))
        return put_escaped(guard, value, out);
    if (!has_clash(guard, value)) return mempcpy(out, value.data, value.size);
    if (settings->on_delimiter != DC_DELIMITER_REPLACE || !guard->free_text) {
        *outcome = DC_TEXT_UNFIT;
        return out;
    }
    char *end = put_replaced(guard, value, out);
    bool clashes_anew = has_clash(guard, (dc_slice){out, (size_t)(end - out)});
    *outcome = clashes_anew ? DC_TEXT_UNFIT : DC_MAX(*outcome, DC_TEXT_CHANGED);
    return end;
}

dc_status dc_text_protect(const dc_text_guard *guard, dc_slice value, dc_buf *out,
                          dc_text_outcome *outcome, dc_error *err)
{
    const dc_text_write_settings *settings = guard->settings;
    DC_TRY(
        dc_buf_reserve(out, value.size * DC_MAX(settings->replacement.size, (size_t)2) + 4, err));
    size_t size = value.size;
    if (settings->trim) value = dc_text_trim(value);
    bool formula = is_formula(guard, value);
    bool quoted = settings->style != DC_STYLE_BARE && needs_quotes(guard, value);

    char *start = out->data + out->size;
    char *end = start;
    if (quoted) *end++ = settings->quote;
    if (formula) end = quoted ? put_quoted(settings, dc_slice_of("'"), end) : mempcpy(end, "'", 1);
    if (settings->style == DC_STYLE_BARE)
        end = put_bare(guard, value, end, outcome);
    else
        end = quoted ? put_quoted(settings, value, end) : mempcpy(end, value.data, value.size);
    if (quoted) *end++ = settings->quote;
    out->size += (size_t)(end - start);

    dc_slice inside = {start + quoted, (size_t)(end - start) - (quoted ? 2 : 0)};
    bool reads_as_null = settings->style != DC_STYLE_SQL &&
                         !dc_text_quotes_empty_strings(settings) &&
                         dc_slice_equal(inside, settings->null_text);
    if (formula || reads_as_null || value.size != size)
        *outcome = DC_MAX(*outcome, DC_TEXT_CHANGED);
    return DC_OK;
}
