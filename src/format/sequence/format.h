/* One reader serves SequenceFile and RCFile, since a file's header tells which it is. */
#ifndef DC_FORMAT_SEQUENCE_FORMAT_H
#define DC_FORMAT_SEQUENCE_FORMAT_H

#include "format/format.h"

extern const dc_format_reader dc_sequence_reader;

#endif
