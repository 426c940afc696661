/* dx_substr, dx_replace and dx_pad. As in Java, positions count UTF-16 units, so a character past
 * U+FFFF counts twice. Java would cut one in half and write "?"; here the row is dirty. */
#include "transform/internal.h"

enum {
    MAX_PAD_UNITS = 65535
};

typedef struct span_settings {
    int64_t start;
    int64_t length;
    dc_slice text; /* the replacement; or the pad, repeated to at least `length` */
    int on_right;
} span_settings;

typedef struct halves {
    dc_slice head;
    dc_slice tail;
    int64_t missing; /* units that the head lacks; -1 if it has half a character too many */
} halves;

static halves split(dc_slice text, int64_t units)
{
    size_t size = 0;
    while (units > 0 && size < text.size) {
        units -= (unsigned char)text.data[size++] >= 0xF0 ? 2 : 1;
        while (size < text.size && (text.data[size] & 0xC0) == 0x80) size++;
    }
    return (halves){{text.data, size}, {text.data + size, text.size - size}, units};
}

static void reject_half_character(dc_transform *transform, size_t row)
{
    const dc_transformer *transformer = transform->transformer;
    dc_notes_dirty(transform->notes, row, transformer->column, "%s would cut a character in half",
                   transformer->kind->name);
    dc_column_set_null(&transform->out, row);
}

static dc_status append(dc_buf *out, dc_slice text, dc_error *err)
{
    return dc_buf_append(out, text.data, text.size, err);
}

static dc_status read_span(dc_transformer *transformer, const dc_strings *paras, dc_arena *arena,
                           dc_error *err)
{
    span_settings *span = dc_arena_alloc(arena, 1, sizeof *span);
    if (!span) return dc_fail_memory(err);
    transformer->settings = span;
    if (paras->count > 2) span->text = dc_slice_of(paras->items[2]);
    DC_TRY(dc_para_int("start", paras->items[0], INT32_MAX, &span->start, err));
    return dc_para_int("length", paras->items[1], INT32_MAX, &span->length, err);
}

/* Splits off what comes before the span, and then the span. False if the row is dirty. */
static bool find_span(dc_transform *transform, size_t row, dc_slice text, halves *before,
                      halves *span)
{
    const dc_transformer *transformer = transform->transformer;
    const span_settings *settings = transformer->settings;
    *before = split(text, settings->start);
    *span = split(before->tail, settings->length);
    if (before->missing > 0) {
        dc_notes_dirty(transform->notes, row, transformer->column,
                       "%s starts at %lld, past the end of the value", transformer->kind->name,
                       (long long)settings->start);
        dc_column_set_null(&transform->out, row);
    } else if (before->missing < 0 || span->missing < 0) {
        reject_half_character(transform, row);
    }
    return before->missing == 0 && span->missing >= 0;
}

static dc_status substr(dc_transform *transform, size_t row, dc_slice text, dc_buf *out,
                        dc_error *err)
{
    halves before;
    halves span;
    return find_span(transform, row, text, &before, &span) ? append(out, span.head, err) : DC_OK;
}

static dc_status replace(dc_transform *transform, size_t row, dc_slice text, dc_buf *out,
                         dc_error *err)
{
    const span_settings *settings = transform->transformer->settings;
    halves before;
    halves span;
    if (!find_span(transform, row, text, &before, &span)) return DC_OK;
    DC_TRY(append(out, before.head, err));
    DC_TRY(append(out, settings->text, err));
    return append(out, span.tail, err);
}

static dc_status read_pad(dc_transformer *transformer, const dc_strings *paras, dc_arena *arena,
                          dc_error *err)
{
    static const char *const sides[] = {"l", "r", NULL};
    span_settings *settings = dc_arena_alloc(arena, 1, sizeof *settings);
    if (!settings) return dc_fail_memory(err);
    transformer->settings = settings;
    DC_TRY(dc_para_choice("side", paras->items[0], sides, &settings->on_right, err));
    DC_TRY(dc_para_int("length", paras->items[1], MAX_PAD_UNITS, &settings->length, err));
    dc_slice pad = dc_slice_of(paras->items[2]);
    if (pad.size == 0) return dc_fail(err, DC_ERR_CONFIG, "the pad is empty");

    int64_t pad_units = INT64_MAX - split(pad, INT64_MAX).missing;
    size_t copies = (size_t)(settings->length / pad_units + 1);
    char *repeated = dc_arena_alloc(arena, copies, pad.size);
    if (!repeated) return dc_fail_memory(err);
    for (size_t i = 0; i < copies; i++) memcpy(repeated + i * pad.size, pad.data, pad.size);
    settings->text = (dc_slice){repeated, copies * pad.size};
    return DC_OK;
}

static dc_status pad(dc_transform *transform, size_t row, dc_slice text, dc_buf *out, dc_error *err)
{
    const span_settings *settings = transform->transformer->settings;
    halves kept = split(text, settings->length);
    halves filling = split(settings->text, kept.missing);
    if (filling.missing < 0) {
        reject_half_character(transform, row);
        return DC_OK;
    }
    DC_TRY(append(out, settings->on_right ? kept.head : filling.head, err));
    return append(out, settings->on_right ? filling.head : kept.head, err);
}

const dc_transformer_kind dc_substr_transformer = {
    .name = "dx_substr",
    .usage = "start, length",
    .min_paras = 2,
    .max_paras = 2,
    .read = read_span,
    .edit = substr,
    .conceals = true,
};

const dc_transformer_kind dc_replace_transformer = {
    .name = "dx_replace",
    .usage = "start, length, text",
    .min_paras = 3,
    .max_paras = 3,
    .read = read_span,
    .edit = replace,
    .conceals = true,
};

const dc_transformer_kind dc_pad_transformer = {
    .name = "dx_pad",
    .usage = "l or r, length, pad",
    .min_paras = 3,
    .max_paras = 3,
    .read = read_pad,
    .edit = pad,
    .edits_null = true,
};
