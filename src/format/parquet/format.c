#include "format/parquet/format.h"

#include "format/descriptor.h"
#include "format/parquet/spec.h"

/* An encrypted file counts, so that the reader can refuse it by name. The header of the first page
 * or the length of the footer makes every start binary. */
static bool recognises(const dc_file_sample *sample)
{
    return (dc_sample_starts_with(sample, DC_PARQUET_MAGIC) ||
            dc_sample_starts_with(sample, DC_PARQUET_ENCRYPTED_MAGIC)) &&
           dc_sample_is_binary(sample);
}

static dc_status suggest_writing(const dc_schema *columns, json_object *options, dc_error *err)
{
    return dc_json_set_text(options, "compress", "SNAPPY", err);
}

static const dc_hive_format in_hive = {
    .stored_as = "PARQUET",
    .output_format = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
    .classes =
        (const dc_hive_classes[]){
            {"org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
             "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"},
            {0},
        },
    .defaults =
        (const dc_hive_default[]){
            {"compress", "parquet.compression", "SNAPPY"},
            /* Every Hive counts the days of an INT96 in this calendar. */
            {"parquetCalendar", NULL, "hybrid"},
            {0},
        },
};

DC_DEFINE_FORMAT(parquet, "parquet", DC_CONTENT_TYPED, ".parquet", recognises, &dc_parquet_reader,
                 .writer = &dc_parquet_writer, .hive = &in_hive,
                 .suggest_writing = suggest_writing);
