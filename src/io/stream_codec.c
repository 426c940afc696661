#include "io/stream_codec.h"

#include <strings.h>

static const struct {
    const char *name;
    const char *alias;
    const char *suffix;
    const char *magic;
} codecs[] = {
    [DC_STREAM_PLAIN] = {"none", ""},
    [DC_STREAM_GZIP] = {"gzip", "gz", ".gz", "\x1F\x8B\x08"},
    [DC_STREAM_BZIP2] = {"bzip2", "bz2", ".bz2"},
    [DC_STREAM_ZIP] = {"zip", NULL, ".zip", "PK\x03\x04"},
    [DC_STREAM_DEFLATE] = {"deflate", "zlib", ".deflate", "\x78\x9C"},
    [DC_STREAM_ZSTD] = {"zstd", NULL, ".zst", "\x28\xB5\x2F\xFD"},
    [DC_STREAM_HADOOP_SNAPPY] = {"hadoop-snappy", "snappy", ".snappy"},
    [DC_STREAM_LZ4] = {"lz4", NULL, ".lz4", "\x04\x22\x4D\x18"},
    [DC_STREAM_FRAMED_SNAPPY] = {"framing-snappy", NULL, ".sz", "\xFF\x06"},
    [DC_STREAM_LZOP] = {"lzo", "lzop", ".lzo", "\x89LZO"},
    [DC_STREAM_HADOOP_LZO] = {"lzo_deflate", NULL, ".lzo_deflate"},
};

dc_status dc_stream_codec_named(const char *name, bool writing, dc_stream_codec *out, dc_error *err)
{
    size_t count = writing ? DC_STREAM_FRAMED_SNAPPY : DC_COUNT(codecs);
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(name, codecs[i].name) == 0 ||
            (codecs[i].alias && strcasecmp(name, codecs[i].alias) == 0)) {
            *out = (dc_stream_codec)i;
            return DC_OK;
        }
    }
    dc_error_set(err, DC_ERR_CONFIG, "text cannot be %s with \"compress\": \"%s\"",
                 writing ? "written" : "read", name);
    return dc_error_hint(err, "Use none, gzip, bzip2, zip, deflate, zstd, %s.",
                         writing ? "lz4 or hadoop-snappy"
                                 : "lz4, hadoop-snappy, framing-snappy, lzo or lzo_deflate");
}

const char *dc_stream_codec_name(dc_stream_codec codec)
{
    return codecs[codec].name;
}

const char *dc_stream_codec_suffix(dc_stream_codec codec)
{
    return codecs[codec].suffix;
}

dc_stream_codec dc_stream_codec_of_path(const char *path)
{
    const char *suffix = strrchr(path, '.');
    for (size_t i = DC_STREAM_GZIP; suffix && i < DC_COUNT(codecs); i++)
        if (strcmp(suffix, codecs[i].suffix) == 0) return (dc_stream_codec)i;
    return DC_STREAM_PLAIN;
}

static bool has_at(dc_slice bytes, size_t offset, const char *magic)
{
    size_t size = strlen(magic);
    return bytes.size >= offset + size && memcmp(bytes.data + offset, magic, size) == 0;
}

dc_stream_codec dc_stream_codec_of_magic(dc_slice start)
{
    /* "BZh" alone could be text, so look for the first block's mark as well. */
    if (has_at(start, 0, "BZh") && has_at(start, 4, "1AY&SY")) return DC_STREAM_BZIP2;
    for (size_t i = 0; i < DC_COUNT(codecs); i++)
        if (codecs[i].magic && has_at(start, 0, codecs[i].magic)) return (dc_stream_codec)i;
    return DC_STREAM_PLAIN;
}

dc_status dc_stream_codec_damaged(dc_stream_codec codec, const char *cause, dc_error *err)
{
    dc_error_set(err, DC_ERR_CORRUPT, "the %s data %s", codecs[codec].name, cause);
    return dc_error_hint(err, "Check \"compress\", and that the whole file has arrived.");
}
