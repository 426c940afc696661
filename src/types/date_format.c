#include "types/date_format.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/system.h"
#include "types/decimal.h"
#include "types/scan.h"

enum {
    MAX_PATTERN_BYTES = 200,
    FRACTION_DIGITS = 9,
    SHORT_NAME_SIZE = 3,
    SHORT_YEAR_LOOKBACK = 80, /* as in Java, yy means one of the 100 years that began so long ago */
};

static const char *const month_names[] = {"January",  "February", "March",  "April",     "May",
                                          "June",     "July",     "August", "September", "October",
                                          "November", "December", NULL};
static const char *const day_names[] = {"Sunday",   "Monday", "Tuesday",  "Wednesday",
                                        "Thursday", "Friday", "Saturday", NULL};
static const char *const half_day_names[] = {"AM", "PM", NULL};

/* A run of one letter, or with a count of 0, one byte that stands for itself. */
typedef struct part {
    char letter;
    uint8_t count;
    bool numeric;
    /* Numbers with nothing between them are told apart by their widths alone. */
    bool packed;   /* it touches a number on either side ... */
    bool followed; /* ... or after it */
} part;

struct dc_date_format {
    part parts[MAX_PATTERN_BYTES];
    size_t count;
    uint8_t widths[128]; /* of each letter; 0 if it is absent */
    int first_short_year;
};

static void add_part(dc_date_format *format, part p)
{
    p.numeric = p.count > 0 && (strchr("ydHhmsS", p.letter) || (p.letter == 'M' && p.count < 3));
    part *last = format->count > 0 ? &format->parts[format->count - 1] : NULL;
    if (p.numeric && last && last->numeric) p.packed = last->packed = last->followed = true;
    format->parts[format->count++] = p;
}

static dc_status read_parts(const char *at, dc_date_format *format, dc_error *err)
{
    bool quoted = false;
    while (*at) {
        part next = {*at++};
        if (next.letter == '\'' && *at != '\'') {
            quoted = !quoted;
            continue;
        }
        if (next.letter == '\'') at++;
        if (!quoted && isascii(next.letter) && isalpha(next.letter)) {
            if (!strchr("yMdHhamsSEZX", next.letter)) {
                dc_error_set(err, DC_ERR_CONFIG, "the letter '%c' is not supported", next.letter);
                return dc_error_hint(err, "Use y, M, d, H, h, a, m, s, S, E, Z and X, and put "
                                          "other letters in single quotes.");
            }
            for (next.count = 1; *at == next.letter; at++) next.count++;
            format->widths[(size_t)next.letter] = next.count;
        }
        add_part(format, next);
    }
    return quoted ? dc_fail(err, DC_ERR_CONFIG, "a quote is not closed") : DC_OK;
}

dc_status dc_date_format_compile(const char *pattern, dc_arena *arena, const dc_date_format **out,
                                 dc_error *err)
{
    if (strlen(pattern) > MAX_PATTERN_BYTES)
        return dc_fail(err, DC_ERR_LIMIT, "a date pattern may have only %d bytes",
                       MAX_PATTERN_BYTES);
    dc_date_format *format = dc_arena_alloc(arena, 1, sizeof *format);
    if (!format) return dc_fail_memory(err);
    if (read_parts(pattern, format, err) != DC_OK)
        return dc_error_context(err, "date pattern \"%s\"", pattern);
    int64_t today = dc_unix_time_ms() / 1000 / DC_DAY_SECONDS;
    format->first_short_year = dc_civil_from_days(today).year - SHORT_YEAR_LOOKBACK;
    *out = format;
    return DC_OK;
}

/* In full, or its first three letters. */
static bool take_name(dc_cursor *text, const char *const *names, int *index)
{
    for (*index = 0; names[*index]; ++*index) {
        size_t size = strlen(names[*index]);
        if (size > text->left || strncasecmp(text->at, names[*index], size) != 0)
            size = DC_MIN(size, (size_t)SHORT_NAME_SIZE);
        if (size > text->left || strncasecmp(text->at, names[*index], size) != 0) continue;
        (void)dc_cursor_take(text, size);
        return true;
    }
    return false;
}

typedef struct fields {
    dc_civil date;
    int hour;
    int minute;
    int second;
    int half_day;
    int weekday;
} fields;

static bool take_year(const dc_date_format *format, part p, dc_cursor *text, int *out)
{
    if (!(p.packed && p.count == 2) && dc_take_number(text, 4, 4, out)) return true;
    if (p.count > 2 || !dc_take_number(text, 2, 2, out)) return false;
    *out = format->first_short_year + (int)dc_floor_mod(*out - format->first_short_year, 100);
    return true;
}

/* In Java's Z, an offset may follow the word GMT, or be that word alone. */
static bool take_zone(dc_cursor *text, part p, int32_t *out)
{
    if (p.letter == 'Z' && text->left >= 3 &&
        (memcmp(text->at, "GMT", 3) == 0 || memcmp(text->at, "UTC", 3) == 0)) {
        (void)dc_cursor_take(text, 3);
        *out = 0;
        if (text->left == 0 || (*text->at != '+' && *text->at != '-')) return true;
    }
    return dc_take_offset(text, out);
}

DC_INLINE bool take_part(const dc_date_format *format, part p, dc_cursor *text, fields *found,
                         dc_moment *out)
{
    if (p.count == 0) return dc_take_char(text, p.letter);

    size_t least = p.packed ? DC_MIN(p.count, FRACTION_DIGITS) : 1;
    size_t most = p.followed ? least : DC_MAX(least, (size_t)2);
    size_t left = text->left;
    switch (p.letter) {
    case 'y': return take_year(format, p, text, &found->date.year);
    case 'M':
        if (p.numeric) return dc_take_number(text, least, most, &found->date.month);
        return take_name(text, month_names, &found->date.month) && ++found->date.month;
    case 'd': return dc_take_number(text, least, most, &found->date.day);
    case 'H':
    case 'h': return dc_take_number(text, least, most, &found->hour);
    case 'm': return dc_take_number(text, least, most, &found->minute);
    case 's': return dc_take_number(text, least, most, &found->second);
    case 'S':
        out->nanos = 0;
        return dc_take_fraction(text, p.followed ? most : SIZE_MAX, out) &&
               left - text->left >= least;
    case 'a': return take_name(text, half_day_names, &found->half_day);
    case 'E': return take_name(text, day_names, &found->weekday);
    default: out->has_offset = true; return take_zone(text, p, &out->offset_seconds);
    }
}

static bool join_fields(const dc_date_format *format, fields found, dc_moment *out)
{
    const uint8_t *widths = format->widths;
    if (widths['h'] && !widths['H']) {
        /* With no AM or PM to go by, hh is all but always a slip for HH. */
        if (widths['a'] && (found.hour < 1 || found.hour > 12)) return false;
        if (widths['a']) found.hour = found.hour % 12 + 12 * found.half_day;
    }
    if (!dc_civil_valid(found.date) || found.hour > 23 || found.minute > 59 || found.second > 59)
        return false;
    out->has_date = widths['y'] || widths['M'] || widths['d'];
    out->has_time = widths['H'] || widths['h'] || widths['m'] || widths['s'] || widths['S'];
    out->day = dc_days_from_civil(found.date);
    out->nanos += (found.hour * 3600 + found.minute * 60 + found.second) * DC_SECOND_NANOS;
    bool whole_date = widths['y'] && widths['M'] && widths['d'];
    return !widths['E'] || !whole_date || found.weekday == dc_weekday(out->day);
}

static bool take_parts(const dc_date_format *format, dc_cursor *text, fields *found, dc_moment *out)
{
    *out = (dc_moment){0};
    *found = (fields){.date = {1970, 1, 1}};
    for (size_t i = 0; i < format->count; i++)
        if (!take_part(format, format->parts[i], text, found, out)) return false;
    return true;
}

bool dc_date_format_parse(const dc_date_format *format, dc_slice text, dc_moment *out)
{
    dc_cursor rest = dc_cursor_over(text);
    fields found;
    if (!take_parts(format, &rest, &found, out)) return false;

    part last = format->parts[DC_MAX(format->count, (size_t)1) - 1];
    if (last.count > 0 && last.letter == 's' && !format->widths['S'] && dc_take_char(&rest, '.') &&
        !dc_take_fraction(&rest, SIZE_MAX, out))
        return false;
    return text.size > 0 && rest.left == 0 && join_fields(format, found, out);
}

static inline char *print_number(char *out, int64_t value, size_t width)
{
    if (width == 2 && value < 100)
        return dc_digits_store(out, dc_digits_split_pairs((uint64_t)value) << 48, 2);
    if (width == 4) return dc_print_padded(out, (uint64_t)value, 4);
    size_t digits = 1;
    while ((uint64_t)value >= dc_pow10_64[digits]) digits++;
    for (; width > digits; width--) *out++ = '0';
    return dc_print_uint(out, (uint64_t)value);
}

static char *print_name(char *out, const char *name, part p)
{
    return mempcpy(out, name,
                   p.count > SHORT_NAME_SIZE ? strlen(name) : strnlen(name, SHORT_NAME_SIZE));
}

static char *print_fraction(char *out, int64_t nanos, size_t width)
{
    memset(out, '0', width);
    dc_print_padded(out, (uint64_t)nanos, FRACTION_DIGITS);
    if (width > FRACTION_DIGITS) memset(out + FRACTION_DIGITS, '0', width - FRACTION_DIGITS);
    return out + width;
}

/* Minutes and seconds that the pattern has no place for are still printed, if there are any. */
static char *print_offset(char *out, int32_t offset, part p)
{
    if (p.letter == 'X' && offset == 0) return mempcpy(out, "Z", 1);
    *out++ = offset < 0 ? '-' : '+';
    offset = abs(offset);
    out = print_number(out, offset / 3600, 2);
    if (p.letter == 'X' && p.count == 1 && offset % 3600 == 0) return out;
    if ((p.letter == 'X' && p.count >= 3) || offset % 60 != 0) *out++ = ':';
    out = print_number(out, offset / 60 % 60, 2);
    if (offset % 60 == 0) return out;
    *out++ = ':';
    return print_number(out, offset % 60, 2);
}

static char *print_part(char *out, part p, const dc_moment *moment, dc_civil date, uint32_t second)
{
    switch (p.letter) {
    case 'y': return print_number(out, p.count == 2 ? date.year % 100 : date.year, p.count);
    case 'M':
        return p.numeric ? print_number(out, date.month, p.count)
                         : print_name(out, month_names[date.month - 1], p);
    case 'd': return print_number(out, date.day, p.count);
    case 'H': return print_number(out, second / 3600, p.count);
    case 'h': return print_number(out, (second / 3600 + 11) % 12 + 1, p.count);
    case 'm': return print_number(out, second / 60 % 60, p.count);
    case 's': return print_number(out, second % 60, p.count);
    case 'S': return print_fraction(out, moment->nanos % DC_SECOND_NANOS, p.count);
    case 'a': return print_name(out, half_day_names[second / 3600 / 12], p);
    case 'E': return print_name(out, day_names[dc_weekday(moment->day)], p);
    default: return print_offset(out, moment->offset_seconds, p);
    }
}

dc_status dc_date_format_print(const dc_date_format *format, const dc_moment *moment, dc_buf *out,
                               dc_error *err)
{
    const size_t longest_part = sizeof "September";
    DC_TRY(dc_buf_reserve(out, MAX_PATTERN_BYTES + format->count * longest_part, err));
    dc_civil date = dc_civil_from_days(moment->day);
    char *end = out->data + out->size;
    uint32_t second = (uint32_t)(moment->nanos / DC_SECOND_NANOS);
    for (const part *p = format->parts; p < format->parts + format->count; p++) {
        if (p->count == 0)
            *end++ = p->letter;
        else
            end = print_part(end, *p, moment, date, second);
    }
    out->size = (size_t)(end - out->data);
    return DC_OK;
}

static bool keeps_date(const dc_date_format *format, int64_t day)
{
    const uint8_t *widths = format->widths;
    if (widths['y'] && widths['y'] != 2 && widths['M'] && widths['d']) return true;
    dc_civil date = dc_civil_from_days(day);
    if (widths['y'] == 2 &&
        (date.year < format->first_short_year || date.year >= format->first_short_year + 100))
        return false;
    return (widths['y'] || date.year == 1970) && (widths['M'] || date.month == 1) &&
           (widths['d'] || date.day == 1);
}

bool dc_date_format_has_offset(const dc_date_format *format)
{
    return format->widths['X'] || format->widths['Z'];
}

bool dc_date_format_keeps(const dc_date_format *format, const dc_moment *moment)
{
    const uint8_t *widths = format->widths;
    int64_t second = moment->nanos / DC_SECOND_NANOS;
    int64_t hour = second / 3600;
    uint64_t unit = dc_pow10_64[FRACTION_DIGITS - DC_MIN(widths['S'], FRACTION_DIGITS)];
    bool keeps_hour =
        widths['H'] || (widths['h'] ? widths['a'] || (hour >= 1 && hour <= 12) : hour == 0);
    return keeps_date(format, moment->day) && keeps_hour &&
           (widths['m'] || second / 60 % 60 == 0) && (widths['s'] || second % 60 == 0) &&
           (uint64_t)moment->nanos % unit == 0;
}
