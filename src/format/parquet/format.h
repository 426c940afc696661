/* Parquet's reader and writer. */
#ifndef DC_FORMAT_PARQUET_FORMAT_H
#define DC_FORMAT_PARQUET_FORMAT_H

#include "format/format.h"

extern const dc_format_reader dc_parquet_reader;
extern const dc_format_writer dc_parquet_writer;
extern const dc_option dc_parquet_reader_options[];
extern const dc_option dc_parquet_writer_options[];

#endif
