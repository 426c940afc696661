#include "io/stream_codec_pack.h"

#include <bzlib.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "base/cursor.h"

enum {
    BLOCK_BYTES = 256 << 10,
    /* With its overhead, a block must fit the 256 KiB buffer of Hadoop's decompressors. */
    HADOOP_BLOCK_BYTES = 128 << 10,

    DEFLATE_LEVEL = 2, /* level 3 takes over twice as long, to save 1% */
    NEAR_WINDOW_BITS = 12,
    FAR_WINDOW_BITS = 15,
    SAMPLE_BYTES = 128 << 10,
    DEFLATE_SPARE_BYTES = 1 << 10,

    BZIP2_LEVEL = 9,
    /* bzip2's first pass may add a quarter, and the result must fit one block of 900,000 bytes. */
    BZIP2_BLOCK_BYTES = 700 << 10,
    BZIP2_HEADER_BYTES = 4,
    BZIP2_MARK_BYTES = 6,
    BZIP2_END_BYTES = BZIP2_MARK_BYTES + 4,
};

#define BZIP2_END_MARK UINT64_C(0x177245385090)

typedef struct dc_deflater {
    struct isal_zstream stream;
    uint8_t workspace[ISAL_DEF_LVL2_DEFAULT];
} dc_deflater;

size_t dc_packer_block_bytes(dc_stream_codec codec)
{
    if (codec == DC_STREAM_BZIP2) return BZIP2_BLOCK_BYTES;
    return codec >= DC_STREAM_HADOOP_SNAPPY ? HADOOP_BLOCK_BYTES : BLOCK_BYTES;
}

/* The blocks of a Zstandard frame depend on each other. */
bool dc_packer_is_parallel(dc_stream_codec codec)
{
    return codec != DC_STREAM_PLAIN && codec != DC_STREAM_ZSTD;
}

static dc_status cannot_compress(const dc_packer *packer, dc_error *err)
{
    return dc_fail(err, DC_ERR_IO, "could not compress \"%s\"", packer->target->name);
}

/* Packs the first `size` bytes. A flush ends them on a whole byte, where any block can follow. */
static dc_status pack_deflate(const dc_packer *packer, dc_block *block, size_t size,
                              uint16_t window_bits, dc_error *err)
{
    if (!block->deflater) block->deflater = calloc(1, sizeof *block->deflater);
    if (!block->deflater) return dc_fail_memory(err);
    struct isal_zstream *stream = &block->deflater->stream;
    isal_deflate_init(stream);
    stream->level = DEFLATE_LEVEL;
    stream->level_buf = block->deflater->workspace;
    stream->level_buf_size = sizeof block->deflater->workspace;
    stream->hist_bits = window_bits;
    stream->flush = SYNC_FLUSH;
    stream->next_in = (uint8_t *)block->text.data;
    stream->avail_in = (uint32_t)size;

    dc_buf *packed = &block->packed;
    packed->size = 0;
    do {
        DC_TRY(dc_buf_reserve(packed, size + DEFLATE_SPARE_BYTES, err));
        stream->next_out = (uint8_t *)packed->data + packed->size;
        stream->avail_out = (uint32_t)(packed->capacity - packed->size);
        if (isal_deflate(stream) != COMP_OK) return cannot_compress(packer, err);
        packed->size = packed->capacity - stream->avail_out;
    } while (stream->avail_in > 0 || stream->internal_state.state != ZSTATE_NEW_HDR);
    return DC_OK;
}

/* ISA-L takes any match that it finds. Among digits, a far match is mostly chance and costs more
 * than it saves, while words do repeat from afar. So a sample decides how far to look back. */
static dc_status choose_window(dc_packer *packer, dc_block *first, dc_error *err)
{
    size_t size = DC_MIN(first->text.size, (size_t)SAMPLE_BYTES);
    packer->window_bits = NEAR_WINDOW_BITS;
    if (size <= (size_t)1 << NEAR_WINDOW_BITS) return DC_OK;
    DC_TRY(pack_deflate(packer, first, size, NEAR_WINDOW_BITS, err));
    size_t near_size = first->packed.size;
    DC_TRY(pack_deflate(packer, first, size, FAR_WINDOW_BITS, err));
    if (first->packed.size < near_size) packer->window_bits = FAR_WINDOW_BITS;
    return DC_OK;
}

/* Makes a whole stream of one block, whose checksum follows its mark. */
static dc_status pack_bzip2(const dc_packer *packer, dc_block *block, dc_error *err)
{
    size_t size = block->text.size;
    unsigned room = (unsigned)(size + size / 100 + 600); /* the bound in bzip2's manual */
    DC_TRY(dc_buf_resize(&block->packed, room, 1, err));
    int code = BZ2_bzBuffToBuffCompress(block->packed.data, &room, block->text.data, (unsigned)size,
                                        BZIP2_LEVEL, 0, 0);
    if (code == BZ_MEM_ERROR) return dc_fail_memory(err);
    if (code != BZ_OK) return cannot_compress(packer, err);
    block->packed.size = room;
    block->checksum =
        (uint32_t)dc_load_be(block->packed.data + BZIP2_HEADER_BYTES + BZIP2_MARK_BYTES, 4);
    return DC_OK;
}

/* The size of the text, and one chunk after its own size. */
static dc_status pack_hadoop(const dc_packer *packer, dc_block *block, dc_error *err)
{
    dc_codec_kind kind = packer->codec == DC_STREAM_LZ4 ? DC_CODEC_LZ4 : DC_CODEC_SNAPPY;
    if (!block->codec) DC_TRY(dc_codec_new(kind, &block->codec, err));
    DC_TRY(dc_buf_resize(&block->packed, 8, 1, err));
    DC_TRY(dc_codec_compress(block->codec, dc_buf_slice(&block->text), &block->packed, err));
    dc_store_be(block->packed.data, block->text.size, 4);
    dc_store_be(block->packed.data + 4, block->packed.size - 8, 4);
    return DC_OK;
}

dc_status dc_packer_pack(const dc_packer *packer, dc_block *block, dc_error *err)
{
    const uint8_t *text = (const uint8_t *)block->text.data;
    switch (packer->codec) {
    case DC_STREAM_PLAIN:
    case DC_STREAM_ZSTD: return DC_OK;
    case DC_STREAM_BZIP2: return pack_bzip2(packer, block, err);
    case DC_STREAM_GZIP: block->checksum = crc32_gzip_refl(0, text, block->text.size); break;
    case DC_STREAM_DEFLATE: block->checksum = isal_adler32(1, text, block->text.size); break;
    case DC_STREAM_ZIP: break;
    default: return pack_hadoop(packer, block, err);
    }
    return pack_deflate(packer, block, block->text.size, packer->window_bits, err);
}

dc_status dc_packer_start(dc_packer *packer, dc_block *first, dc_error *err)
{
    switch (packer->codec) {
    case DC_STREAM_GZIP:
        DC_TRY(dc_output_write(packer->target, "\x1F\x8B\x08\0\0\0\0\0\0\x03", 10, err));
        return choose_window(packer, first, err);
    case DC_STREAM_DEFLATE:
        packer->checksum = 1;
        DC_TRY(dc_output_write(packer->target, "\x78\x9C", 2, err));
        return choose_window(packer, first, err);
    case DC_STREAM_ZIP: return choose_window(packer, first, err);
    case DC_STREAM_BZIP2: return dc_output_write(packer->target, "BZh9", BZIP2_HEADER_BYTES, err);
    case DC_STREAM_ZSTD:
        packer->zstd = ZSTD_createCCtx();
        if (!packer->zstd) return dc_fail_memory(err);
        (void)ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
        return DC_OK;
    default: return DC_OK;
    }
}

/* Writes the loose bits and then the first `count` bits of `bits`, as far as they fill bytes. They
 * are shifted in place, and the byte after them must exist. */
static dc_status put_bits(dc_packer *packer, uint8_t *bits, size_t count, dc_error *err)
{
    const unsigned shift = packer->loose_count;
    const size_t whole = (shift + count) / 8;
    uint8_t carried = packer->loose_bits;
    for (size_t i = 0; i <= whole; i++) {
        uint8_t byte = bits[i];
        bits[i] = (uint8_t)(carried | byte >> shift);
        carried = (uint8_t)(byte << (8 - shift));
    }
    packer->loose_count = (shift + count) % 8;
    packer->loose_bits = (uint8_t)(bits[whole] & 0xFF00 >> packer->loose_count);
    return dc_output_write(packer->target, bits, whole, err);
}

/* The block lies between its stream's header and end, which up to seven bits of padding follow. */
static dc_status put_bzip2(dc_packer *packer, dc_block *block, dc_error *err)
{
    const dc_buf *packed = &block->packed;
    const char *last = packed->data + packed->size - BZIP2_END_BYTES - 1;
    for (unsigned padding = 0; padding < 8; padding++) {
        uint64_t mark = dc_load_be(last, BZIP2_MARK_BYTES + 1) >> padding & UINT64_MAX >> 16;
        uint32_t checksum = (uint32_t)(dc_load_be(last + BZIP2_MARK_BYTES, 5) >> padding);
        if (mark != BZIP2_END_MARK || checksum != block->checksum) continue;
        packer->checksum = (packer->checksum << 1 | packer->checksum >> 31) ^ checksum;
        return put_bits(packer, (uint8_t *)packed->data + BZIP2_HEADER_BYTES,
                        (packed->size - BZIP2_HEADER_BYTES - BZIP2_END_BYTES) * 8 - padding, err);
    }
    return cannot_compress(packer, err);
}

static dc_status finish_bzip2(dc_packer *packer, dc_error *err)
{
    char end[BZIP2_END_BYTES + 1] = {0};
    dc_store_be(end, BZIP2_END_MARK, BZIP2_MARK_BYTES);
    dc_store_be(end + BZIP2_MARK_BYTES, packer->checksum, 4);
    DC_TRY(put_bits(packer, (uint8_t *)end, (size_t)BZIP2_END_BYTES * 8, err));
    return dc_output_write(packer->target, &packer->loose_bits, packer->loose_count > 0, err);
}

static dc_status put_zstd(dc_packer *packer, dc_slice text, ZSTD_EndDirective directive,
                          dc_buf *scratch, dc_error *err)
{
    DC_TRY(dc_buf_resize(scratch, ZSTD_CStreamOutSize(), 1, err));
    ZSTD_inBuffer in = {text.data, text.size, 0};
    size_t unwritten;
    do {
        ZSTD_outBuffer out = {scratch->data, scratch->size, 0};
        unwritten = ZSTD_compressStream2(packer->zstd, &out, &in, directive);
        if (ZSTD_isError(unwritten)) return cannot_compress(packer, err);
        DC_TRY(dc_output_write(packer->target, scratch->data, out.pos, err));
    } while (directive == ZSTD_e_end ? unwritten > 0 : in.pos < in.size);
    return DC_OK;
}

dc_status dc_packer_put(dc_packer *packer, dc_block *block, dc_error *err)
{
    dc_slice text = dc_buf_slice(&block->text);
    packer->text_bytes += text.size;
    switch (packer->codec) {
    case DC_STREAM_PLAIN: return dc_output_write(packer->target, text.data, text.size, err);
    case DC_STREAM_ZSTD: return put_zstd(packer, text, ZSTD_e_continue, &block->packed, err);
    case DC_STREAM_BZIP2: return put_bzip2(packer, block, err);
    case DC_STREAM_GZIP:
        packer->checksum =
            (uint32_t)crc32_combine(packer->checksum, block->checksum, (z_off_t)text.size);
        break;
    case DC_STREAM_DEFLATE:
        packer->checksum =
            (uint32_t)adler32_combine(packer->checksum, block->checksum, (z_off_t)text.size);
        break;
    default: break;
    }
    return dc_output_write(packer->target, block->packed.data, block->packed.size, err);
}

dc_status dc_packer_finish(dc_packer *packer, dc_error *err)
{
    char end[10] = {0x03, 0x00}; /* deflate's last block, which is empty */
    switch (packer->codec) {
    case DC_STREAM_GZIP:
        dc_store_le(end + 2, packer->checksum, 4);
        dc_store_le(end + 6, packer->text_bytes, 4);
        return dc_output_write(packer->target, end, 10, err);
    case DC_STREAM_DEFLATE:
        dc_store_be(end + 2, packer->checksum, 4);
        return dc_output_write(packer->target, end, 6, err);
    case DC_STREAM_ZIP: return dc_output_write(packer->target, end, 2, err);
    case DC_STREAM_BZIP2: return finish_bzip2(packer, err);
    case DC_STREAM_ZSTD: {
        dc_buf scratch = {0};
        dc_code st = put_zstd(packer, dc_slice_of(""), ZSTD_e_end, &scratch, err);
        dc_buf_release(&scratch);
        return st;
    }
    default: return DC_OK;
    }
}

void dc_packer_release(dc_packer *packer)
{
    ZSTD_freeCCtx(packer->zstd);
}

void dc_block_release(dc_block *block)
{
    dc_buf_release(&block->text);
    dc_buf_release(&block->packed);
    dc_codec_free(block->codec);
    free(block->deflater);
}
