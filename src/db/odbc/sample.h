/* Keys for splitting a table, found without sorting it, where the server allows. */
#ifndef DC_DB_ODBC_SAMPLE_H
#define DC_DB_ODBC_SAMPLE_H

#include "db/dialect.h"

typedef struct dc_odbc_sampling {
    /* One cell with the table's rows by its statistics. No row, or NULL, if it cannot be sampled.
     */
    dc_status (*estimate_rows)(dc_db *db, const char *table, dc_arena *arena, dc_db_rows *out,
                               dc_error *err);
    /* What follows a table's name to take a percentage of its blocks. */
    const char *before_percent, *after_percent;
    const char *from_nothing; /* ends a SELECT that reads no table */
} dc_odbc_sampling;

/* A sample_keys. It samples the blocks of a table that is known to be large. For any other, it
 * spreads numbers evenly between the ends of the key's index, and sorts only keys of other types.
 */
dc_status dc_odbc_sample_keys(dc_db *db, const dc_odbc_sampling *sampling, const dc_db_scan *scan,
                              size_t wanted, dc_buf *sql, dc_error *err);

#endif
