/* What stream_codec_open.c chooses among. */
#ifndef DC_IO_STREAM_CODEC_PARTS_H
#define DC_IO_STREAM_CODEC_PARTS_H

#include "io/stream_codec.h"

/* Codecs whose libraries stream: gzip, deflate, bzip2, zstd and LZ4 frames. `consumed` is what has
 * been read of `source` already. */
dc_status dc_pump_reader_new(dc_stream_codec codec, dc_slice consumed, dc_stream *source,
                             dc_stream **out, dc_error *err);

/* Containers of blocks: Hadoop's, lzop's and Snappy's. */
dc_status dc_blocks_reader_new(dc_stream_codec codec, dc_stream *source, dc_stream **out,
                               dc_error *err);

/* Writes every codec. For zip, the output is raw deflate. */
dc_status dc_ring_writer_new(const dc_compression *how, dc_output *target, dc_output **out,
                             dc_error *err);
dc_status dc_zip_writer_new(const dc_compression *how, dc_output *target, dc_output **out,
                            dc_error *err);

#endif
