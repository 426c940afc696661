/* Chooses the family of implementations that serves a codec. */
#include "io/stream_codec_parts.h"

dc_status dc_stream_decompress(dc_stream_codec codec, dc_stream *source, dc_stream **out,
                               dc_error *err)
{
    if (codec >= DC_STREAM_HADOOP_SNAPPY) return dc_blocks_reader_new(codec, source, out, err);
    return dc_pump_reader_new(codec, dc_slice_of(""), source, out, err);
}

dc_status dc_output_compress(const dc_compression *how, dc_output *target, dc_output **out,
                             dc_error *err)
{
    if (how->codec == DC_STREAM_ZIP) return dc_zip_writer_new(how, target, out, err);
    return dc_ring_writer_new(how, target, out, err);
}
