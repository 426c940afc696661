#include "format/orc/format.h"

#include "format/descriptor.h"
#include "format/orc/spec.h"

/* A file ends with its postscript, whose last field is the magic, and one byte for its length. */
static bool recognises(const dc_file_sample *sample)
{
    static const char field[] = "\x03" DC_ORC_MAGIC;
    dc_slice end = sample->end;
    bool ends_so = end.size >= sizeof field &&
                   memcmp(end.data + end.size - sizeof field, field, sizeof field - 1) == 0;
    return dc_sample_starts_with(sample, DC_ORC_MAGIC) && (ends_so || dc_sample_is_binary(sample));
}

static dc_status suggest_writing(const dc_schema *columns, json_object *options, dc_error *err)
{
    return dc_json_set_text(options, "compress", "SNAPPY", err);
}

static const dc_hive_format in_hive = {
    .stored_as = "ORC",
    .output_format = "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat",
    .classes =
        (const dc_hive_classes[]){
            {"org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
             "org.apache.hadoop.hive.ql.io.orc.OrcSerde"},
            {0},
        },
    .defaults =
        (const dc_hive_default[]){
            {"compress", "orc.compress", "ZLIB"},
            {"bloomColumns", "orc.bloom.filter.columns"},
            {"bloomFpp", "orc.bloom.filter.fpp"},
            {0},
        },
};

DC_DEFINE_FORMAT(orc, "orc", DC_CONTENT_TYPED, ".orc", recognises, &dc_orc_reader,
                 .writer = &dc_orc_writer, .hive = &in_hive, .suggest_writing = suggest_writing);
