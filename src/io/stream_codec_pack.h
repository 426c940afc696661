/* Compresses a file block by block, into what readers see as one stream. Many of them stop after
 * the first member of a gzip file or the first stream of a bzip2 file. */
#ifndef DC_IO_STREAM_CODEC_PACK_H
#define DC_IO_STREAM_CODEC_PACK_H

#include "io/codec.h"
#include "io/stream_codec.h"

/* Ready when zeroed, and reused from block to block. */
typedef struct dc_block {
    dc_buf text;
    dc_buf packed;
    uint32_t checksum; /* of the text */
    dc_codec *codec;
    struct dc_deflater *deflater;
} dc_block;

/* Set the first two and zero the rest. For zip, the output is raw deflate. */
typedef struct dc_packer {
    dc_stream_codec codec;
    dc_output *target;

    uint16_t window_bits; /* deflate's */
    uint32_t checksum;    /* of the text so far */
    uint64_t text_bytes;
    uint8_t loose_bits; /* bzip2's blocks end in mid-byte: these high bits await the next block */
    unsigned loose_count;
    struct ZSTD_CCtx_s *zstd;
} dc_packer;

/* The most text that a block may hold. */
size_t dc_packer_block_bytes(dc_stream_codec codec);
/* Whether dc_packer_pack has any work to do. */
bool dc_packer_is_parallel(dc_stream_codec codec);

/* Writes the header. `first` is the first block, with no text if the file has none. */
dc_status dc_packer_start(dc_packer *packer, dc_block *first, dc_error *err);
/* Several threads may pack a block each, while another puts one. A block is not empty. */
dc_status dc_packer_pack(const dc_packer *packer, dc_block *block, dc_error *err);
/* Writes the packed blocks, in order. */
dc_status dc_packer_put(dc_packer *packer, dc_block *block, dc_error *err);
dc_status dc_packer_finish(dc_packer *packer, dc_error *err);

void dc_packer_release(dc_packer *packer);
void dc_block_release(dc_block *block);

#endif
