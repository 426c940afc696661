/* Columns that the server computes, and for which it takes no value. */
#ifndef DC_DB_GENERATED_H
#define DC_DB_GENERATED_H

#include "db/db.h"

/* Their names, unquoted. There are none if the dialect cannot tell. `table` is SQL. */
dc_status dc_db_list_generated_columns(dc_db *db, const char *table, dc_arena *arena,
                                       dc_strings *out, dc_error *err);

#endif
