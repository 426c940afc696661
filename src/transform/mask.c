/* dx_mask. It counts characters, and never lets a whole value through. */
#include "transform/internal.h"

typedef struct mask_settings {
    int64_t first;
    int64_t last;
    const char *cover; /* one character */
} mask_settings;

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

static int64_t count_characters(dc_slice text)
{
    int64_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += starts_character(text.data[i]);
    return count;
}

static dc_status read_mask(dc_transformer *transformer, const dc_strings *paras, dc_arena *arena,
                           dc_error *err)
{
    mask_settings *settings = dc_arena_alloc(arena, 1, sizeof *settings);
    if (!settings) return dc_fail_memory(err);
    transformer->settings = settings;
    settings->cover = paras->count > 2 ? paras->items[2] : "*";
    if (count_characters(dc_slice_of(settings->cover)) != 1)
        return dc_fail(err, DC_ERR_CONFIG, "the mask must be one character");
    DC_TRY(dc_para_int("first count", paras->items[0], INT32_MAX, &settings->first, err));
    return dc_para_int("last count", paras->items[1], INT32_MAX, &settings->last, err);
}

static dc_status mask(dc_transform *transform, size_t row, dc_slice text, dc_buf *out,
                      dc_error *err)
{
    const mask_settings *settings = transform->transformer->settings;
    int64_t count = count_characters(text), position = -1;
    bool too_short = count <= settings->first + settings->last;
    for (size_t i = 0; i < text.size; i++) {
        position += starts_character(text.data[i]);
        if (!too_short && (position < settings->first || position >= count - settings->last))
            DC_TRY(dc_buf_append(out, text.data + i, 1, err));
        else if (starts_character(text.data[i]))
            DC_TRY(dc_buf_append_text(out, settings->cover, err));
    }
    return DC_OK;
}

const dc_transformer_kind dc_mask_transformer = {
    .name = "dx_mask",
    .usage = "how many characters to keep at the start, how many at the end, and perhaps the mask",
    .min_paras = 2,
    .max_paras = 3,
    .read = read_mask,
    .edit = mask,
    .conceals = true,
};
