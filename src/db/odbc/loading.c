#include "db/loading.h"

const dc_db_loading dc_oracle_loading = {
    .ddl_commits = true,
    .savepoint = "SAVEPOINT decant",
    .rollback_to_savepoint = "ROLLBACK TO SAVEPOINT decant",
};

const dc_db_loading dc_sqlserver_loading = {
    .bare_statements = true,
    /* An implicit transaction starts only when a table is read or written. */
    .savepoint = "IF @@TRANCOUNT = 0 SELECT TOP 0 1 FROM sys.objects; SAVE TRANSACTION decant",
    .rollback_to_savepoint = "ROLLBACK TRANSACTION decant",
};

const dc_db_loading dc_standard_loading = {
    .ddl_commits = true,
    .savepoint = "SAVEPOINT decant",
    .rollback_to_savepoint = "ROLLBACK TO SAVEPOINT decant",
};
