/* Between a UUID's text and its 16 bytes, which are in the order of the text. */
#include "types/cast/converters.h"

enum {
    UUID_BYTES = 16,
    UUID_DIGITS = 32,
    UUID_CHARACTERS = 36,
};

/* Servers take either case, braces, and hyphens in other places or none. */
static bool parse(dc_slice text, uint8_t bytes[UUID_BYTES])
{
    if (text.size > 2 && text.data[0] == '{' && text.data[text.size - 1] == '}')
        text = (dc_slice){text.data + 1, text.size - 2};
    size_t digits = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '-' && digits > 0 && digits < UUID_DIGITS) continue;
        int digit = dc_hex_digit(text.data[i]);
        if (digit < 0 || digits == UUID_DIGITS) return false;
        bytes[digits / 2] = (uint8_t)(digits % 2 ? bytes[digits / 2] | digit : digit << 4);
        digits++;
    }
    return digits == UUID_DIGITS;
}

static bool read_uuid(dc_cast *cast, size_t row, uint8_t bytes[UUID_BYTES])
{
    dc_slice given = dc_cast_text_at(cast, row);
    if (cast->from->kind == DC_BINARY && given.size == UUID_BYTES) {
        memcpy(bytes, given.data, UUID_BYTES);
        return true;
    }
    if (parse(given, bytes)) return true;
    if (!dc_cast_drops_empty(cast, row))
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL, "not a UUID");
    return false;
}

dc_status dc_convert_to_uuid(dc_cast *cast, size_t row, dc_error *err)
{
    uint8_t bytes[UUID_BYTES];
    if (!read_uuid(cast, row, bytes)) return DC_OK;
    char text[UUID_CHARACTERS], *at = text;
    for (size_t i = 0; i < UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10) *at++ = '-';
        *at++ = "0123456789abcdef"[bytes[i] >> 4];
        *at++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return dc_column_set_bytes(&cast->out, row, (dc_slice){text, sizeof text}, err);
}

dc_status dc_convert_from_uuid(dc_cast *cast, size_t row, dc_error *err)
{
    uint8_t bytes[UUID_BYTES];
    if (!read_uuid(cast, row, bytes)) return DC_OK;
    return dc_column_set_bytes(&cast->out, row, (dc_slice){(char *)bytes, sizeof bytes}, err);
}
