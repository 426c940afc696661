/* Keeps from a server the characters that it would store as question marks. */
#ifndef DC_PLUGINS_DB_CHARSET_CHECK_H
#define DC_PLUGINS_DB_CHARSET_CHECK_H

#include "db/dialect.h"
#include "io/charset.h"

/* The characters that one column holds. It starts as zeros. */
typedef struct dc_db_charset_check {
    bool asked;
    char charset[64];
    dc_encoder *encoder; /* NULL if it holds all */
    dc_buf scratch;
} dc_db_charset_check;

/* Notes as dirty each value that column `index` of the load cannot hold. The server is asked for
 * the character set when the first value that is not ASCII comes. */
dc_status dc_db_charset_check_run(dc_db_charset_check *check, dc_db *db, const dc_db_load *load,
                                  size_t index, const dc_column *values, dc_notes *notes,
                                  dc_error *err);
void dc_db_charset_check_release(dc_db_charset_check *check);

#endif
