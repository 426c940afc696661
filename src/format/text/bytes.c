#include "format/text/bytes.h"

#include "base/utf8.h"
#include "types/base64.h"

const char *const dc_byte_encoding_names[] = {"auto", "text", "base64", "hex", NULL};

/* In PostgreSQL's input for bytea, a backslash starts an escape. */
static bool is_plain_text(dc_slice value)
{
    return value.size == 0 || (!memchr(value.data, '\\', value.size) &&
                               !memchr(value.data, '\0', value.size) && dc_utf8_valid(value));
}

static void encode_hex(dc_slice value, char *out)
{
    static const char digits[] = "0123456789abcdef";
    *out++ = '\\';
    *out++ = 'x';
    for (size_t i = 0; i < value.size; i++) {
        *out++ = digits[(uint8_t)value.data[i] >> 4];
        *out++ = digits[value.data[i] & 0x0F];
    }
}

dc_status dc_bytes_encode(dc_byte_encoding encoding, dc_slice *value, dc_buf *scratch,
                          dc_error *err)
{
    if (encoding == DC_BYTES_TEXT || (encoding == DC_BYTES_AUTO && is_plain_text(*value)))
        return DC_OK;
    if (encoding == DC_BYTES_BASE64) {
        DC_TRY(dc_buf_resize(scratch, dc_base64_size(value->size), 1, err));
        dc_base64_encode(*value, scratch->data);
    } else {
        DC_TRY(dc_buf_resize(scratch, value->size + 1, 2, err));
        encode_hex(*value, scratch->data);
    }
    *value = dc_buf_slice(scratch);
    return DC_OK;
}

static bool decode_hex(dc_slice text, char *out, size_t *size)
{
    if (text.size < 2 || text.size % 2 != 0 || memcmp(text.data, "\\x", 2) != 0) return false;
    *size = text.size / 2 - 1;
    for (size_t i = 0; i < *size; i++) {
        int high = dc_hex_digit_value(text.data[2 * i + 2]);
        int low = dc_hex_digit_value(text.data[2 * i + 3]);
        if ((high | low) > 15) return false;
        out[i] = (char)(high << 4 | low);
    }
    return true;
}

bool dc_bytes_decode(dc_byte_encoding encoding, dc_slice *text, char *room)
{
    if (encoding == DC_BYTES_TEXT) return true;
    size_t size;
    bool decoded = encoding == DC_BYTES_BASE64 ? dc_base64_decode(*text, room, &size)
                                               : decode_hex(*text, room, &size);
    if (decoded) *text = (dc_slice){room, size};
    return decoded || encoding == DC_BYTES_AUTO;
}
