/* Chooses the family of implementations that serves a codec. */
#include "io/stream_codec_parts.h"

dc_status dc_stream_decompress(dc_stream_codec codec, dc_stream *source, dc_stream **out,
                               dc_error *err)
{
    if (codec >= DC_STREAM_HADOOP_SNAPPY) return dc_blocks_reader_new(codec, source, out, err);
    return dc_pump_reader_new(codec, dc_slice_of(""), source, out, err);
}

dc_status dc_output_compress(dc_stream_codec codec, dc_output *target, dc_output **out,
                             dc_error *err)
{
    if (codec == DC_STREAM_ZIP) return dc_zip_writer_new(target, out, err);
    if (codec >= DC_STREAM_HADOOP_SNAPPY) return dc_blocks_writer_new(codec, target, out, err);
    return dc_pump_writer_new(codec, target, out, err);
}
