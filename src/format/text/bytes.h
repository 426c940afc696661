/* How binary values are spelt in text. */
#ifndef DC_FORMAT_TEXT_BYTES_H
#define DC_FORMAT_TEXT_BYTES_H

#include "types/rules.h"

typedef enum dc_byte_encoding {
    DC_BYTES_AUTO, /* as text where PostgreSQL would read that as the same bytes, or else in hex */
    DC_BYTES_TEXT,
    DC_BYTES_BASE64,
    DC_BYTES_HEX, /* \x00ff, as PostgreSQL writes it */
} dc_byte_encoding;

/* In that order, and ending with NULL. */
extern const char *const dc_byte_encoding_names[];

/* A job that names the character set of its binary values has said that they are text. */
static inline dc_byte_encoding dc_bytes_for_rules(dc_byte_encoding encoding,
                                                  const dc_cast_rules *rules)
{
    return encoding == DC_BYTES_AUTO && rules && rules->encoding ? DC_BYTES_TEXT : encoding;
}

/* Replaces `*value` with its text, which lies in `scratch` unless it is the value itself. */
dc_status dc_bytes_encode(dc_byte_encoding encoding, dc_slice *value, dc_buf *scratch,
                          dc_error *err);
/* Replaces `*text` with its bytes, in `room` for as many as it has and one more. False, with no
 * change, if it is not in that encoding. */
bool dc_bytes_decode(dc_byte_encoding encoding, dc_slice *text, char *room);

/* 16 if it is no hexadecimal digit. */
static inline int dc_hex_digit_value(char byte)
{
    if (byte >= '0' && byte <= '9') return byte - '0';
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : 16;
}

#endif
