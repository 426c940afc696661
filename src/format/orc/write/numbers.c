/* Booleans, integers, floating point and decimals. */
#include "format/orc/write/column.h"
#include "format/orc/write/encoders.h"
#include "types/decimal.h"

enum {
    MAX_DECIMAL_BYTES = 19, /* 128 bits, seven to a byte */
    WORD_BITS = 56,         /* what eight bytes of a varint hold */
};

dc_code dc_orc_encode_booleans(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                               const void *values, dc_error *err)
{
    const uint8_t *flags = values;
    uint32_t trues = 0;
    for (size_t i = 0; i < rows->count; i++) trues += flags[i];
    dc_orc_tally_sum(&writer->group, trues);
    if (dc_orc_bloom_wanted(&writer->bloom)) {
        if (trues > 0) dc_orc_bloom_add_integer(&writer->bloom, 1);
        if (trues < rows->count) dc_orc_bloom_add_integer(&writer->bloom, 0);
    }
    return dc_orc_add_bits(&writer->streams[DC_ORC_SLOT_DATA], flags, rows->count, false, err);
}

dc_code dc_orc_encode_integers(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                               const void *values, dc_error *err)
{
    const int64_t *numbers = values;
    dc_orc_tally_integers(&writer->group, numbers, rows->count);
    for (size_t i = 0; dc_orc_bloom_wanted(&writer->bloom) && i < rows->count; i++)
        dc_orc_bloom_add_integer(&writer->bloom, numbers[i]);

    dc_orc_out_stream *data = &writer->streams[DC_ORC_SLOT_DATA];
    if (data->form == DC_ORC_AS_BYTES) return dc_orc_add_bytes(data, numbers, rows->count, err);
    return dc_orc_add_integers(data, numbers, rows->count, err);
}

static dc_status add_reals(dc_orc_column_writer *writer, const double *numbers, size_t count,
                           dc_slice stored, dc_error *err)
{
    dc_orc_tally_reals(&writer->group, numbers, count);
    for (size_t i = 0; dc_orc_bloom_wanted(&writer->bloom) && i < count; i++)
        dc_orc_bloom_add_double(&writer->bloom, numbers[i]);
    return dc_orc_spool_append(&writer->streams[DC_ORC_SLOT_DATA].spool, stored, err);
}

dc_code dc_orc_encode_floats(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                             const void *values, dc_error *err)
{
    const float *numbers = values;
    double widened[DC_ORC_STEP_ROWS];
    widened[0] = numbers[0];
    for (size_t i = 1; i < rows->count; i++) widened[i] = numbers[i];
    dc_slice stored = {values, rows->count * sizeof(float)};
    return add_reals(writer, widened, rows->count, stored, err);
}

dc_code dc_orc_encode_doubles(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                              const void *values, dc_error *err)
{
    dc_slice stored = {values, rows->count * sizeof(double)};
    return add_reals(writer, values, rows->count, stored, err);
}

/* Moves each seven of the low WORD_BITS bits to a byte of their own. */
static uint64_t spread(uint64_t bits)
{
    bits = (bits & 0x000000000FFFFFFFU) | (bits & 0x00FFFFFFF0000000U) << 4;
    bits = (bits & 0x00003FFF00003FFFU) | (bits & 0x0FFFC0000FFFC000U) << 2;
    return (bits & 0x007F007F007F007FU) | (bits & 0x3F803F803F803F80U) << 1;
}

/* Eight bytes at a time, since a loop over bytes mispredicts its end for most amounts. */
static inline char *put_varint(char *out, dc_uint128 value)
{
    const uint64_t more = 0x8080808080808080U;
    for (; value >> WORD_BITS; value >>= WORD_BITS, out += 8)
        dc_store_le(out, spread((uint64_t)value) | more, 8);

    uint64_t word = spread((uint64_t)value);
    unsigned before_last = (63 - (unsigned)__builtin_clzll(word | 1)) / 8;
    dc_store_le(out, word | (more & ((UINT64_C(1) << 8 * before_last) - 1)), 8);
    return out + before_last + 1;
}

/* Readers look for a decimal as Hive prints it, with no zeros at the end of its fraction. */
static void add_to_bloom(dc_orc_bloom *bloom, dc_int128 unscaled, int scale)
{
    char text[DC_DECIMAL_TEXT_SIZE];
    char *end = dc_decimal_print(text, unscaled, scale);
    while (scale > 0 && end[-1] == '0') end--;
    if (end[-1] == '.') end--;
    dc_orc_bloom_add_bytes(bloom, (dc_slice){text, (size_t)(end - text)});
}

dc_code dc_orc_encode_decimals(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                               const void *values, dc_error *err)
{
    size_t count = rows->count;
    dc_orc_spool *data = &writer->streams[DC_ORC_SLOT_DATA].spool;
    DC_TRY(dc_buf_reserve(&data->open, count * MAX_DECIMAL_BYTES, err));
    char *out = data->open.data + data->open.size;

    if (writer->type->precision <= DC_DECIMAL64_MAX_DIGITS) {
        const int64_t *narrow = values;
        dc_orc_tally_integers(&writer->group, narrow, count);
        for (size_t i = 0; i < count; i++) out = put_varint(out, dc_zigzag(narrow[i]));
    } else {
        const dc_int128 *wide = values;
        dc_orc_tally_wide(&writer->group, wide, count);
        for (size_t i = 0; i < count; i++)
            out = put_varint(out, (dc_uint128)wide[i] << 1 ^ (dc_uint128)(wide[i] >> 127));
    }
    for (size_t i = 0; dc_orc_bloom_wanted(&writer->bloom) && i < count; i++)
        add_to_bloom(&writer->bloom, dc_decimal_get(rows->column, dc_orc_row_at(rows, i)),
                     writer->type->scale);

    data->open.size = (size_t)(out - data->open.data);
    return dc_orc_spool_seal(data, err);
}
