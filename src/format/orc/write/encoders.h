/* What each kind of column does with its values. */
#ifndef DC_FORMAT_ORC_WRITE_ENCODERS_H
#define DC_FORMAT_ORC_WRITE_ENCODERS_H

#include "base/error.h"

typedef struct dc_orc_column_writer dc_orc_column_writer;
typedef struct dc_orc_rows dc_orc_rows;

/* Adds the values of `rows` to the streams, the group's statistics and its bloom filter. There is
 * at least one, none is NULL, and `values` holds them side by side. */
typedef dc_code dc_orc_encoder(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                               const void *values, dc_error *err);

DC_MUST_CHECK dc_orc_encoder dc_orc_encode_booleans, dc_orc_encode_integers, dc_orc_encode_floats,
    dc_orc_encode_doubles, dc_orc_encode_decimals;
DC_MUST_CHECK dc_orc_encoder dc_orc_encode_dates, dc_orc_encode_timestamps;
DC_MUST_CHECK dc_orc_encoder dc_orc_encode_strings, dc_orc_encode_chars, dc_orc_encode_binaries;
DC_MUST_CHECK dc_orc_encoder dc_orc_encode_collections, dc_orc_encode_structs;

/* Writes out a column that is still DICTIONARY_V2 at the end of its stripe, in that encoding or,
 * if it does not pay, directly. */
dc_status dc_orc_choose_dictionary(dc_orc_column_writer *writer, dc_error *err);

#endif
