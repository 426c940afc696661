/* What differs between systems in how a load is made all or nothing. */
#ifndef DC_DB_LOADING_H
#define DC_DB_LOADING_H

#include "db/db.h"

typedef struct dc_db_loading {
    bool ddl_commits;     /* TRUNCATE and the like end a transaction */
    bool bare_statements; /* statements need no semicolon between them */
    /* Statements on one savepoint. The last is optional. */
    const char *savepoint, *rollback_to_savepoint, *release_savepoint;
} dc_db_loading;

extern const dc_db_loading dc_postgres_loading, dc_mysql_loading, dc_sqlite_loading;
extern const dc_db_loading dc_oracle_loading, dc_sqlserver_loading, dc_standard_loading;

#endif
