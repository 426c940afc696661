/* Members of the dialect that need no client library, and so serve ODBC too. */
#ifndef DC_DB_POSTGRES_CATALOGUE_H
#define DC_DB_POSTGRES_CATALOGUE_H

#include "db/dialect.h"

dc_status dc_pg_identify_server(dc_db *db, dc_arena *arena, const char **out, dc_error *err);
dc_status dc_pg_identify_table(dc_db *db, const char *table, const dc_table_name *name,
                               dc_arena *arena, const char **out, dc_error *err);
dc_status dc_pg_name_zone(dc_db *db, dc_arena *arena, const char **out, dc_error *err);

#endif
