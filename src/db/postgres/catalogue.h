/* Members of the dialect that need no client library, and so serve ODBC too. */
#ifndef DC_DB_POSTGRES_CATALOGUE_H
#define DC_DB_POSTGRES_CATALOGUE_H

#include "db/dialect.h"

dc_status dc_pg_identify_server(dc_db *db, dc_arena *arena, const char **out, dc_error *err);
dc_status dc_pg_identify_table(dc_db *db, const char *table, const dc_table_name *name,
                               dc_arena *arena, const char **out, dc_error *err);
dc_status dc_pg_name_zone(dc_db *db, dc_arena *arena, const char **out, dc_error *err);

/* The dialect's generated_columns. */
#define DC_PG_GENERATED_COLUMNS                                                                    \
    "SELECT attname FROM pg_catalog.pg_attribute a WHERE attrelid = CAST(@sql AS regclass) "       \
    "AND pg_catalog.row_to_json(a) ->> 'attgenerated' <> ''"

#endif
