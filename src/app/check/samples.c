#include "app/check/samples.h"

#include <inttypes.h>

#include "types/cast.h"
#include "types/zone.h"

enum {
    NANOSECOND_DIGITS = 9,
    LONG_TEXT = 70000,  /* past MySQL's TEXT, and Hive's longest varchar */
    LONG_NUMBER = 1001, /* past PostgreSQL's largest precision */
};

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Samples are first spelt as text. */
typedef struct speller {
    const dc_sample_request *request;
    dc_arena *arena;
    dc_buf *texts; /* of dc_slice */
} speller;

static dc_status add_bytes(const speller *s, dc_slice bytes, dc_error *err)
{
    dc_slice kept = {bytes.data ? dc_arena_copy(s->arena, bytes) : NULL, bytes.size};
    return kept.data ? dc_buf_append(s->texts, &kept, sizeof kept, err) : dc_fail_memory(err);
}

/* NULL means that memory ran out. */
static dc_status add(const speller *s, const char *text, dc_error *err)
{
    return add_bytes(s, text ? dc_slice_of(text) : (dc_slice){0}, err);
}

static dc_status add_all(const speller *s, const char *const *texts, dc_error *err)
{
    for (; *texts; texts++) DC_TRY(add(s, *texts, err));
    return DC_OK;
}

static const char *repeat(dc_arena *arena, const char *piece, size_t times)
{
    size_t size = strlen(piece);
    char *text = dc_arena_alloc(arena, size * times + 1, 1);
    if (!text || times == 0) return text;
    memcpy(text, piece, size);
    for (size_t done = size; done < size * times; done *= 2)
        memcpy(text + done, text, DC_MIN(done, size * times - done));
    return text;
}

static dc_status add_integers(const speller *s, const dc_type *type, dc_error *err)
{
    if (type->meaning == DC_MEANS_YEAR) return add_all(s, TEXTS("1901", "2155", "0"), err);
    unsigned bits = (8U << (type->kind - DC_INT8)) - 1;
    if (type->meaning == DC_MEANS_BITS && type->digits > 0) bits = DC_MIN(type->digits, bits);
    int64_t largest = (int64_t)((UINT64_C(1) << bits) - 1);
    DC_TRY(add_all(s, TEXTS("0", "1"), err));
    DC_TRY(add(s, dc_arena_printf(s->arena, "%" PRId64, largest), err));
    if (type->meaning == DC_MEANS_BITS) return DC_OK;
    return add(s, dc_arena_printf(s->arena, "%" PRId64, -largest - 1), err);
}

/* A negative scale stands for zeros before the point. */
static dc_status add_extremes(const speller *s, int precision, int scale, dc_error *err)
{
    const char *nines = repeat(s->arena, "9", (size_t)precision);
    if (!nines) return dc_fail_memory(err);
    if (scale > 0 && precision > scale) DC_TRY(add(s, "1.5", err));
    DC_TRY(add(s, dc_arena_printf(s->arena, "1e%d", -scale), err));
    DC_TRY(add(s, dc_arena_printf(s->arena, "%se%d", nines, -scale), err));
    return add(s, dc_arena_printf(s->arena, "-%se%d", nines, -scale), err);
}

static dc_status add_numerics(const speller *s, const dc_type *type, const dc_db_column *bounds,
                              dc_error *err)
{
    if (bounds && bounds->precision > 0)
        return add_extremes(s, bounds->precision, bounds->scale, err);
    DC_TRY(add_all(s, TEXTS("2", "-123456789012345678901"), err));
    DC_TRY(add_extremes(s, LONG_NUMBER, 0, err));
    if (type->whole) return DC_OK;
    return add_all(s, TEXTS("1.5", "0.1234567890123456789", "1e-1000", "NaN", "Infinity"), err);
}

static dc_status add_moments(const speller *s, const dc_type *type, const dc_db_column *bounds,
                             dc_error *err)
{
    const char *const *days =
        type->kind == DC_TIME
            ? TEXTS("")
            : TEXTS("2031-07-09 ", "1969-12-31 ", "1582-10-10 ", "0001-01-01 ", "9999-12-31 ");
    int digits = bounds ? bounds->fraction_digits : NANOSECOND_DIGITS;
    for (; *days; days++) {
        if (type->kind == DC_DATE) {
            DC_TRY(add_bytes(s, (dc_slice){*days, strlen(*days) - 1}, err));
            continue;
        }
        DC_TRY(add(s, dc_arena_printf(s->arena, "%s00:00:00", *days), err));
        DC_TRY(add(s,
                   dc_arena_printf(s->arena, "%s23:59:59%.*s", *days, digits > 0 ? digits + 1 : 0,
                                   ".999999999"),
                   err));
    }
    return DC_OK;
}

static dc_status add_texts(const speller *s, const dc_type *type, dc_error *err)
{
    size_t longest = type->length > 0 ? DC_MIN(type->length, (size_t)LONG_TEXT) : LONG_TEXT;
    const char *const *texts =
        TEXTS("a", "", "1", "-1", "1.5", "0.1234567890123456789", "123456789012345678901234567890",
              "2031-07-09 23:59:59.999999999", "a ", " a", "\n", ",|;\t\x01", "\\N", "null", "=1");
    for (; *texts; texts++)
        if (strlen(*texts) <= longest && (type->kind != DC_CHAR || strcmp(*texts, "a ") != 0))
            DC_TRY(add(s, *texts, err));
    if (!s->request->without_nul) DC_TRY(add_bytes(s, (dc_slice){"\0", 1}, err));
    DC_TRY(add(s, repeat(s->arena, "a", longest), err));
    return add(s, repeat(s->arena, "\xF0\x9F\x92\xB0", longest), err); /* four bytes each */
}

static dc_status add_binaries(const speller *s, const dc_type *type, dc_error *err)
{
    DC_TRY(add(s, repeat(s->arena, "\xFF", 16), err));
    if (type->meaning == DC_MEANS_UUID) return DC_OK;
    DC_TRY(add_all(s, TEXTS("a", "", "\n"), err));
    DC_TRY(add_bytes(s, (dc_slice){"\0", 1}, err));
    return add(s, repeat(s->arena, "a", LONG_TEXT), err);
}

static dc_status spell(const speller *s, const dc_type *type, const dc_db_column *bounds,
                       dc_error *err);

/* Adds each sample of `type` between two texts, in double quotes unless it is nested itself. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DC_TYPE_MAX_DEPTH.
static dc_status add_within(const speller *s, const char *before, const dc_type *type,
                            const char *after, dc_error *err)
{
    dc_buf inner = {0};
    const char *quote = dc_kind_is_nested(type->kind) ? "" : "\"";
    dc_code st = spell(&(speller){s->request, s->arena, &inner}, type, NULL, err);
    for (size_t i = 0; st == DC_OK && i < DC_BUF_COUNT(&inner, dc_slice); i++) {
        dc_slice text = DC_BUF_ITEMS(&inner, dc_slice)[i];
        bool needs_escapes = strcspn(text.data, "\"\\\n\t\x01\xFF") < text.size;
        if (!*quote || !needs_escapes)
            st = add(
                s, dc_arena_printf(s->arena, "%s%s%s%s%s", before, quote, text.data, quote, after),
                err);
    }
    dc_buf_release(&inner);
    return st;
}

// NOLINTNEXTLINE(misc-no-recursion)
static dc_status add_nested(const speller *s, const dc_type *type, dc_error *err)
{
    const dc_field *parts = type->children.fields;
    if (type->kind == DC_ARRAY) {
        DC_TRY(add_all(s, TEXTS("[]", "[null]"), err));
        return add_within(s, "[", parts[0].type, "]", err);
    }
    if (type->kind == DC_MAP) {
        bool is_day = dc_kind_is_temporal(parts[0].type->kind);
        DC_TRY(add_within(s, "{", parts[0].type, ":null}", err));
        return add_within(s, is_day ? "{\"2031-07-09\":" : "{\"1\":", parts[1].type, "}", err);
    }
    for (size_t i = 0; i < type->children.count; i++) {
        const char *key = dc_arena_printf(s->arena, "{\"%s\":", parts[i].name ? parts[i].name : "");
        DC_TRY(key ? add_within(s, key, parts[i].type, "}", err) : dc_fail_memory(err));
    }
    return DC_OK;
}

/* Text that a server gives for a type of its own. */
// NOLINTNEXTLINE(misc-no-recursion)
static dc_status add_meant(const speller *s, const dc_type *type, const dc_db_column *bounds,
                           dc_error *err)
{
    switch (type->meaning) {
    case DC_MEANS_BITS:
        DC_TRY(add(s, repeat(s->arena, "1", type->digits ? type->digits : LONG_NUMBER), err));
        return type->digits ? DC_OK : add_all(s, TEXTS("1", "01", ""), err);
    case DC_MEANS_UUID: return add(s, "ffffffff-ffff-4fff-bfff-ffffffffffff", err);
    case DC_MEANS_JSON:
        DC_TRY(
            add_all(s, TEXTS("1.5", "\"a\"", "[1.5, null, \"a\"]", "{\"a\": 1, \"a\": 2}"), err));
        DC_TRY(add_all(s, TEXTS("\"\\u0000\"", "0.1234567890123456789012", "[\n]"), err));
        return add_within(s, "", dc_type_simple(DC_STRING), "", err);
    case DC_MEANS_ARRAY:
        DC_TRY(add_all(s, TEXTS("{}", "{NULL}", "{{NULL},{NULL}}", "[0:0]={NULL}"), err));
        return add_within(s, "{", type->element ? type->element : dc_type_simple(DC_STRING), "}",
                          err);
    case DC_MEANS_HOURS:
        DC_TRY(add_moments(s, dc_type_simple(DC_TIME), bounds, err));
        return add_all(s, TEXTS("25:00:00", "-838:59:59"), err);
    case DC_MEANS_INTERVAL:
        return add_all(s, TEXTS("01:02:03.000004", "-9999:00:00", "1 mon 2 days"), err);
    case DC_MEANS_ZONED_TIME:
        return add_all(s, TEXTS("23:59:59.999999+08", "23:59:59.999999-15:59"), err);
    default: return add_texts(s, type, err);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static dc_status spell(const speller *s, const dc_type *type, const dc_db_column *bounds,
                       dc_error *err)
{
    if (dc_kind_is_integer(type->kind)) return add_integers(s, type, err);
    if (dc_kind_is_text(type->kind)) return add_meant(s, type, bounds, err);
    if (dc_kind_is_temporal(type->kind)) return add_moments(s, type, bounds, err);
    if (dc_kind_is_nested(type->kind)) return add_nested(s, type, err);
    switch (type->kind) {
    case DC_BOOLEAN: return add_all(s, TEXTS("true", "false"), err);
    case DC_DECIMAL: return add_extremes(s, type->precision, type->scale, err);
    case DC_NUMERIC: return add_numerics(s, type, bounds, err);
    case DC_BINARY: return add_binaries(s, type, err);
    default:
        DC_TRY(add_all(s, TEXTS("1.5", "0.1", "-3.4028235e38", "1.4e-45"), err));
        DC_TRY(add_all(s, TEXTS("-0.0", "NaN", "-Infinity"), err));
        if (type->kind == DC_FLOAT) return DC_OK;
        return add_all(s, TEXTS("0.30000000000000004", "1.7976931348623157e308", "4.9e-324"), err);
    }
}

static dc_status fill(const dc_buf *texts, dc_column *column, dc_error *err)
{
    DC_TRY(dc_column_start(column, DC_BUF_COUNT(texts, dc_slice), err));
    memcpy(column->values.data, texts->data, texts->size);
    return DC_OK;
}

/* Slices of a cast's result point into the cast. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DC_TYPE_MAX_DEPTH.
static dc_status keep_slices(dc_column *column, dc_arena *arena, dc_error *err)
{
    for (size_t row = 0; dc_kind_has_slices(column->type->kind) && row < column->rows; row++) {
        dc_slice *bytes = &DC_VALUES(column, dc_slice)[row];
        if (!dc_column_is_null(column, row) && !(bytes->data = dc_arena_copy(arena, *bytes)))
            return dc_fail_memory(err);
    }
    for (size_t i = 0; i < column->type->children.count; i++)
        DC_TRY(keep_slices(&column->children[i], arena, err));
    return DC_OK;
}

static dc_status keep_values(const dc_column *parsed, dc_arena *arena, dc_column *out,
                             dc_error *err)
{
    uint32_t *rows = dc_arena_alloc(arena, parsed->rows, sizeof *rows);
    if (!rows) return dc_fail_memory(err);
    for (uint32_t row = 0; row < parsed->rows; row++) rows[row] = row;
    DC_TRY(dc_column_gather(parsed, rows, parsed->rows, out, err));
    return keep_slices(out, arena, err);
}

/* A text that the type cannot hold becomes NULL. */
static dc_status parse(const dc_buf *texts, dc_arena *arena, dc_column *out, dc_error *err)
{
    dc_type plain = *out->type;
    plain.meaning = DC_MEANS_KIND;
    dc_cast_rules rules = {0};
    DC_TRY(dc_zone_load("UTC", arena, &rules.zone, err));
    dc_column spelt = {0};
    dc_cast *cast = NULL;
    dc_notes notes = {0};
    const dc_column *parsed;
    dc_code st = dc_column_init(&spelt, dc_type_simple(DC_STRING), err);
    if (st == DC_OK) st = fill(texts, &spelt, err);
    if (st == DC_OK) st = dc_cast_new(spelt.type, &plain, &rules, &cast, err);
    if (st == DC_OK) st = dc_cast_run(cast, &spelt, 0, &notes, &parsed, err);
    if (st == DC_OK) st = keep_values(parsed, arena, out, err);
    dc_notes_release(&notes);
    dc_cast_free(cast);
    dc_column_release(&spelt);
    return st;
}

dc_status dc_samples_make(const dc_sample_request *request, dc_arena *arena, dc_column *out,
                          dc_error *err)
{
    const dc_type *type = request->type;
    bool is_bytes = dc_kind_is_text(type->kind) || type->kind == DC_BINARY;
    dc_buf texts = {0};
    DC_TRY(dc_column_init(out, type, err));
    dc_code st = spell(&(speller){request, arena, &texts}, type, request->bounds, err);
    if (st == DC_OK) st = is_bytes ? fill(&texts, out, err) : parse(&texts, arena, out, err);
    dc_buf_release(&texts);
    return st;
}
