/* Rows of a batch as arrays of a statement's parameters. */
#ifndef DC_DB_ODBC_PARAMETERS_H
#define DC_DB_ODBC_PARAMETERS_H

#include "db/odbc/client.h"

typedef struct dc_odbc_parameter dc_odbc_parameter;

typedef struct dc_odbc_parameters {
    dc_odbc *odbc;
    dc_db_columns columns;
    dc_odbc_parameter *items;
    size_t rows; /* in the arrays */
} dc_odbc_parameters;

dc_status dc_odbc_parameters_init(dc_odbc_parameters *self, dc_odbc *odbc, dc_db_columns columns,
                                  dc_error *err);
void dc_odbc_parameters_release(dc_odbc_parameters *self);

/* The bytes of a text or binary value, and 0 for any other. */
size_t dc_odbc_value_bytes(const dc_column *column, size_t row);

/* Takes the first of these rows, and as many more as fit. Each value of an array takes the room of
 * its column's longest. */
dc_status dc_odbc_parameters_fill(dc_odbc_parameters *self, const dc_batch *batch,
                                  const uint32_t *rows, size_t count, dc_error *err);
/* Binds the chosen columns, in their order, after the `*bound` parameters that the statement has.
 */
dc_status dc_odbc_parameters_bind(dc_odbc_parameters *self, SQLHSTMT statement,
                                  dc_sql_choice choice, size_t *bound, dc_error *err);

#endif
