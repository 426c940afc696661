/* What only Oracle's data dictionary tells of a table. A system that imitates Oracle may lack the
 * views, and then nothing is found. */
#ifndef DC_DB_ORACLE_DICTIONARY_H
#define DC_DB_ORACLE_DICTIONARY_H

#include "db/dialect.h"

/* Parts that are absent or unknown are NULL. */
typedef struct dc_oracle_table {
    const char *owner, *name;
    const char *link; /* the database link behind which it lies, as SQL */
} dc_oracle_table;

/* The table that a job's SQL means, through synonyms, and without any PARTITION clause. */
dc_status dc_oracle_find_table(dc_db *db, const char *table, dc_arena *arena, dc_oracle_table *out,
                               dc_error *err);

/* Sets `bits` to the precision of each of the load's columns that is a FLOAT. The driver does not
 * tell those from a NUMBER. */
dc_status dc_oracle_find_floats(dc_db *db, const dc_db_load *load, dc_arena *arena,
                                const char **bits, dc_error *err);

/* The member of dc_odbc_sampling. */
dc_status dc_oracle_estimate_rows(dc_db *db, const char *table, dc_arena *arena, dc_db_rows *out,
                                  dc_error *err);

#endif
