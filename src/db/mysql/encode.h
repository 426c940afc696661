/* Rows as the server reads them. */
#ifndef DC_DB_MYSQL_ENCODE_H
#define DC_DB_MYSQL_ENCODE_H

#include "db/mysql/client.h"

typedef enum dc_mysql_form {
    DC_MYSQL_TUPLE, /* of an INSERT: (1,'a',NULL) */
    DC_MYSQL_LINE,  /* of LOAD DATA: tabs, backslash escapes, and binary values in hexadecimal */
} dc_mysql_form;

dc_status dc_mysql_encode_row(dc_mysql *my, dc_db_columns columns, const dc_batch *batch,
                              size_t row, dc_mysql_form form, dc_buf *out, dc_error *err);

/* Notes each NULL that the server would replace, by a counter's next value or the current time. */
void dc_mysql_audit(dc_db_columns columns, const dc_batch *batch, dc_notes *notes);

#endif
