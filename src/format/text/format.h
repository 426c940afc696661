/* The readers and writers of delimited text. */
#ifndef DC_FORMAT_TEXT_FORMAT_H
#define DC_FORMAT_TEXT_FORMAT_H

#include "format/format.h"

extern const dc_format_reader dc_csv_reader;
extern const dc_format_reader dc_hive_text_reader;
extern const dc_format_writer dc_plain_text_writer; /* unquoted text, CSV and SQL */
extern const dc_format_writer dc_hive_text_writer;

/* What SequenceFile and RCFile share with Hive's text. */
#define DC_HIVE_TEXT_SERDE "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
extern const dc_option dc_hive_text_reader_options[];
dc_status dc_hive_text_suggest_reading(const char *path, json_object *options, dc_error *err);

#endif
