/* Reads containers of blocks: Hadoop's BlockCompressorStream, lzop, and Snappy's framing. */
#include <isa-l/crc.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/cursor.h"
#include "io/codec.h"
#include "io/stream_codec_parts.h"

enum {
    BLOCK_MAX_BYTES = 64 << 20,
    LZ4_FRAME_MAGIC = 0x04224D18,

    SNAPPY_COMPRESSED = 0x00,
    SNAPPY_STORED = 0x01,
    SNAPPY_SKIPPABLE = 0x80,
    SNAPPY_IDENTIFIER = 0xFF,
    SNAPPY_BLOCK_BYTES = 64 << 10,

    LZOP_LONG_HEADER_VERSION = 0x0940,
    LZOP_ADLER_OF_TEXT = 0x0001,
    LZOP_ADLER_OF_BLOCK = 0x0002,
    LZOP_EXTRA_FIELD = 0x0040,
    LZOP_CRC_OF_TEXT = 0x0100,
    LZOP_CRC_OF_BLOCK = 0x0200,
    LZOP_FILTER = 0x0800,
};

static dc_codec_kind block_codec(dc_stream_codec codec)
{
    if (codec == DC_STREAM_LZ4) return DC_CODEC_LZ4;
    return codec == DC_STREAM_LZOP || codec == DC_STREAM_HADOOP_LZO ? DC_CODEC_LZO
                                                                    : DC_CODEC_SNAPPY;
}

typedef struct block_reader {
    dc_stream base;
    dc_stream_codec container;
    dc_stream *source;
    dc_stream *frames; /* takes over if an LZ4 file turns out to be the lz4 program's */
    dc_codec *codec;
    dc_buf raw;
    dc_buf text;
    size_t text_taken;
    bool ended;
    bool started;
    size_t block_left; /* Hadoop: what the block's further chunks must hold */
    uint64_t lzop_flags;
} block_reader;

static dc_status damaged(const block_reader *self, dc_error *err)
{
    return dc_stream_codec_damaged(self->container, "is damaged", err);
}

/* Reads `size` bytes into `raw`. With `may_end`, there may be none at all. */
static dc_status take(block_reader *self, uint64_t size, bool may_end, dc_error *err)
{
    if (size > BLOCK_MAX_BYTES)
        return dc_stream_codec_damaged(self->container, "has a block of over 64 MiB", err);
    DC_TRY(dc_buf_resize(&self->raw, size, 1, err));
    for (size_t filled = 0, got; filled < size; filled += got) {
        DC_TRY(dc_stream_read(self->source, self->raw.data + filled, size - filled, &got, err));
        if (got > 0) continue;
        self->ended = may_end && filled == 0;
        return self->ended ? DC_OK : dc_stream_codec_damaged(self->container, "is cut off", err);
    }
    return DC_OK;
}

static dc_status take_number(block_reader *self, size_t width, uint64_t *out, dc_error *err)
{
    DC_TRY(take(self, width, false, err));
    *out = dc_load_be(self->raw.data, width);
    return DC_OK;
}

static dc_status expand(block_reader *self, dc_slice block, size_t capacity, dc_error *err)
{
    if (capacity > BLOCK_MAX_BYTES)
        return dc_stream_codec_damaged(self->container, "has a block of over 64 MiB", err);
    DC_TRY(dc_buf_reserve(&self->text, capacity, err));
    dc_code st =
        dc_codec_decompress(self->codec, block, self->text.data, capacity, &self->text.size, err);
    return st == DC_ERR_CORRUPT ? damaged(self, err) : st;
}

/* A block is the size of its text, then chunks, each after its own size. */
static dc_status next_hadoop_chunk(block_reader *self, dc_error *err)
{
    if (self->block_left == 0) {
        DC_TRY(take(self, 4, true, err));
        if (self->ended) return DC_OK;
        self->block_left = dc_load_be(self->raw.data, 4);
        bool framed = self->container == DC_STREAM_LZ4 && self->block_left == LZ4_FRAME_MAGIC;
        if (framed)
            return dc_pump_reader_new(DC_STREAM_LZ4, dc_buf_slice(&self->raw), self->source,
                                      &self->frames, err);
        if (self->block_left == 0) return DC_OK;
    }
    uint64_t size;
    DC_TRY(take_number(self, 4, &size, err));
    DC_TRY(take(self, size, false, err));
    DC_TRY(expand(self, dc_buf_slice(&self->raw), self->block_left, err));
    self->block_left -= self->text.size;
    return DC_OK;
}

static uint32_t masked_crc32c(const dc_buf *text)
{
    uint32_t crc = ~crc32_iscsi((unsigned char *)text->data, (int)text->size, UINT32_MAX);
    return ((crc >> 15) | (crc << 17)) + 0xA282EAD8;
}

static dc_status next_snappy_chunk(block_reader *self, dc_error *err)
{
    DC_TRY(take(self, 4, true, err));
    if (self->ended) return DC_OK;
    uint8_t type = (uint8_t)self->raw.data[0];
    if (!self->started && type != SNAPPY_IDENTIFIER) return damaged(self, err);
    self->started = true;
    DC_TRY(take(self, dc_load_le(self->raw.data + 1, 3), false, err));
    if (type >= SNAPPY_SKIPPABLE) return DC_OK;
    if (type > SNAPPY_STORED || self->raw.size < 4) return damaged(self, err);

    dc_slice body = {self->raw.data + 4, self->raw.size - 4};
    DC_TRY(type == SNAPPY_COMPRESSED ? expand(self, body, SNAPPY_BLOCK_BYTES, err)
                                     : dc_buf_append(&self->text, body.data, body.size, err));
    return masked_crc32c(&self->text) == dc_load_le(self->raw.data, 4) ? DC_OK : damaged(self, err);
}

static dc_status read_lzop_header(block_reader *self, dc_error *err)
{
    static const char magic[] = "\x89LZO\0\r\n\x1A\n";
    DC_TRY(take(self, sizeof magic - 1, true, err));
    if (self->ended) return DC_OK;
    if (memcmp(self->raw.data, magic, sizeof magic - 1) != 0) return damaged(self, err);

    uint64_t version, size;
    DC_TRY(take_number(self, 2, &version, err));
    bool long_header = version >= LZOP_LONG_HEADER_VERSION;
    DC_TRY(take(self, long_header ? 6 : 3, false, err)); /* versions, method and level */
    DC_TRY(take_number(self, 4, &self->lzop_flags, err));
    if (self->lzop_flags & LZOP_FILTER)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "lzop files with a filter are not supported");
    DC_TRY(take(self, long_header ? 12 : 8, false, err)); /* mode and time */
    DC_TRY(take_number(self, 1, &size, err));
    DC_TRY(take(self, size + 4, false, err)); /* name and checksum */
    if (self->lzop_flags & LZOP_EXTRA_FIELD) {
        DC_TRY(take_number(self, 4, &size, err));
        DC_TRY(take(self, size + 4, false, err));
    }
    self->started = true;
    return DC_OK;
}

static dc_status next_lzop_block(block_reader *self, dc_error *err)
{
    if (!self->started) return read_lzop_header(self, err);
    uint64_t text_size, size, adler = 0, crc = 0;
    DC_TRY(take_number(self, 4, &text_size, err));
    self->started = text_size > 0;
    if (!self->started) return DC_OK;

    uint64_t flags = self->lzop_flags;
    DC_TRY(take_number(self, 4, &size, err));
    if (flags & LZOP_ADLER_OF_TEXT) DC_TRY(take_number(self, 4, &adler, err));
    if (flags & LZOP_CRC_OF_TEXT) DC_TRY(take_number(self, 4, &crc, err));
    bool stored = size == text_size;
    if (!stored && (flags & LZOP_ADLER_OF_BLOCK)) DC_TRY(take(self, 4, false, err));
    if (!stored && (flags & LZOP_CRC_OF_BLOCK)) DC_TRY(take(self, 4, false, err));
    DC_TRY(take(self, size, false, err));
    DC_TRY(stored ? dc_buf_append(&self->text, self->raw.data, size, err)
                  : expand(self, dc_buf_slice(&self->raw), text_size, err));

    const Bytef *text = (const Bytef *)self->text.data;
    bool sound = self->text.size == text_size &&
                 (!(flags & LZOP_ADLER_OF_TEXT) || adler32(1, text, (uInt)text_size) == adler) &&
                 (!(flags & LZOP_CRC_OF_TEXT) || crc32(0, text, (uInt)text_size) == crc);
    return sound ? DC_OK : damaged(self, err);
}

static dc_status reader_read(dc_stream *stream, void *out, size_t size, size_t *got, dc_error *err)
{
    block_reader *self = (block_reader *)stream;
    while (self->text_taken == self->text.size && !self->ended && !self->frames) {
        self->text_taken = self->text.size = 0;
        switch (self->container) {
        case DC_STREAM_LZOP: DC_TRY(next_lzop_block(self, err)); break;
        case DC_STREAM_FRAMED_SNAPPY: DC_TRY(next_snappy_chunk(self, err)); break;
        default: DC_TRY(next_hadoop_chunk(self, err));
        }
    }
    if (self->frames) return dc_stream_read(self->frames, out, size, got, err);
    *got = DC_MIN(size, self->text.size - self->text_taken);
    if (*got > 0) memcpy(out, self->text.data + self->text_taken, *got);
    self->text_taken += *got;
    return DC_OK;
}

static void reader_free(dc_stream *stream)
{
    block_reader *self = (block_reader *)stream;
    dc_stream_free(self->frames);
    dc_codec_free(self->codec);
    dc_buf_release(&self->raw);
    dc_buf_release(&self->text);
    free(self);
}

dc_status dc_blocks_reader_new(dc_stream_codec codec, dc_stream *source, dc_stream **out,
                               dc_error *err)
{
    static const dc_stream_ops ops = {.read = reader_read, .free = reader_free};
    block_reader *self = malloc(sizeof *self);
    if (!self) return dc_fail_memory(err);
    *self = (block_reader){.base = {&ops}, .container = codec, .source = source};
    dc_code st = dc_codec_new(block_codec(codec), &self->codec, err);
    if (st == DC_OK)
        *out = &self->base;
    else
        free(self);
    return st;
}
