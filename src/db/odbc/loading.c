#include "db/odbc/standard.h"

const dc_db_loading dc_standard_loading = {
    .ddl_commits = true,
    .savepoint = "SAVEPOINT decant",
    .rollback_to_savepoint = "ROLLBACK TO SAVEPOINT decant",
    .too_large = (const char *const[]){"SQLSTATE 57011", NULL},
    .merges = true,
    .on_conflict = dc_standard_merge_actions,
};
