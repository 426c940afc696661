/* ORC's reader and writer. */
#ifndef DC_FORMAT_ORC_FORMAT_H
#define DC_FORMAT_ORC_FORMAT_H

#include "format/format.h"

extern const dc_format_reader dc_orc_reader;
extern const dc_format_writer dc_orc_writer;
extern const dc_option dc_orc_reader_options[];
extern const dc_option dc_orc_writer_options[];

#endif
