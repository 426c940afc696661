#include "format/sequence/format.h"

#include "format/descriptor.h"
#include "format/text/format.h"

/* The version is also one of Hive's separators, so the letters and the version are not enough. */
static bool recognises_sequence(const dc_file_sample *sample)
{
    return dc_sample_starts_with(sample, "SEQ\x06") && dc_sample_is_binary(sample);
}

static bool recognises_rc(const dc_file_sample *sample)
{
    return dc_sample_starts_with(sample, "RCF\x01") && dc_sample_is_binary(sample);
}

static const dc_hive_format sequence_in_hive = {
    .stored_as = "SEQUENCEFILE",
    .output_format = "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
    .classes =
        (const dc_hive_classes[]){
            {"org.apache.hadoop.mapred.SequenceFileInputFormat", DC_HIVE_TEXT_SERDE},
            {0},
        },
};

static const dc_hive_format rc_in_hive = {
    .stored_as = "RCFILE",
    .output_format = "org.apache.hadoop.hive.ql.io.RCFileOutputFormat",
    .classes =
        (const dc_hive_classes[]){
            {"org.apache.hadoop.hive.ql.io.RCFileInputFormat",
             "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe"},
            {0},
        },
};

DC_DEFINE_FORMAT(sequence, "seq", DC_CONTENT_PACKED_TEXT, ".seq", recognises_sequence,
                 &dc_sequence_reader, .hive = &sequence_in_hive,
                 .suggest_reading = dc_hive_text_suggest_reading);

DC_DEFINE_FORMAT(rc, "rc", DC_CONTENT_PACKED_TEXT, ".rc", recognises_rc, &dc_sequence_reader,
                 .hive = &rc_in_hive, .suggest_reading = dc_hive_text_suggest_reading);
