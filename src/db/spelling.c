#include "db/spelling.h"

#include <strings.h>
#include <xxhash.h>

#include "types/datetime.h"
#include "types/number.h"
#include "types/scan.h"

static bool is_among(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

/* Moves past the characters that are in the set, or past those that are not. */
static dc_slice take_while(dc_cursor *text, bool among, const char *set)
{
    size_t size = 0;
    while (size < text->left && is_among(text->at[size], set) == among) size++;
    return dc_cursor_take(text, size);
}

/* The same for 1.50 and 15e-1. */
static uint64_t hash_number(dc_slice text)
{
    dc_number number;
    if (!dc_number_scan(text, &number)) return 0;
    int64_t count = dc_number_digit_count(&number);
    while (count > 0 && dc_number_digit(&number, count - 1) == 0) count--;
    uint64_t hash = count > 0 ? (uint64_t)number.point * 2 + number.negative : 0;
    for (int64_t i = 0; i < count; i++)
        hash = XXH3_64bits_withSeed(&hash, sizeof hash, (uint64_t)dc_number_digit(&number, i));
    return hash;
}

typedef struct json_digest {
    size_t members;
    uint64_t numbers; /* a sum, so that their order does not count */
} json_digest;

static json_digest digest_json(dc_slice json)
{
    json_digest digest = {0};
    for (dc_cursor text = dc_cursor_over(json); text.left > 0;) {
        if (*text.at == '-' || dc_is_digit(*text.at)) {
            digest.numbers += hash_number(take_while(&text, true, "+-.0123456789Ee"));
        } else if (dc_take_char(&text, '"')) {
            while (text.left > 0 && !dc_take_char(&text, '"'))
                if (dc_cursor_byte(&text) == '\\') (void)dc_cursor_byte(&text);
        } else {
            digest.members += dc_cursor_byte(&text) == ':';
        }
    }
    return digest;
}

bool dc_spelling_keeps_json(dc_slice sent, dc_slice stored)
{
    json_digest before = digest_json(sent), after = digest_json(stored);
    return before.members == after.members && before.numbers == after.numbers;
}

/* Empty at the end. */
static dc_slice take_field(dc_cursor *text)
{
    take_while(text, true, "()[]{}<>,\"'\\ ");
    return take_while(text, false, "()[]{}<>,\"'\\");
}

static dc_slice shorten_truth(dc_slice text)
{
    bool is_word = (text.size == 4 && strncasecmp(text.data, "true", 4) == 0) ||
                   (text.size == 5 && strncasecmp(text.data, "false", 5) == 0);
    return is_word ? dc_slice_of(text.size == 4 ? "t" : "f") : text;
}

static bool is_same_moment(dc_slice a, dc_slice b)
{
    dc_moment one, other;
    if (!dc_moment_parse(a, &one) || !dc_moment_parse(b, &other)) return false;
    dc_timestamp first = dc_moment_timestamp(&one), second = dc_moment_timestamp(&other);
    return !one.cut && one.has_date == other.has_date && one.has_offset == other.has_offset &&
           first.seconds == second.seconds && first.nanos == second.nanos;
}

static bool is_same_field(dc_slice a, dc_slice b)
{
    if (dc_slice_equal(shorten_truth(a), shorten_truth(b))) return true;
    dc_number one, other;
    if (dc_number_scan(a, &one) && dc_number_scan(b, &other))
        return dc_number_compare(&one, &other) == 0;
    return is_same_moment(a, b);
}

bool dc_spelling_keeps_fields(dc_slice sent, dc_slice stored)
{
    dc_cursor before = dc_cursor_over(sent), after = dc_cursor_over(stored);
    while (before.left > 0 || after.left > 0)
        if (!is_same_field(take_field(&before), take_field(&after))) return false;
    return true;
}
