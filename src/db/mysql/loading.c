#include "db/loading.h"

const dc_db_loading dc_mysql_loading = {
    .ddl_commits = true,
    .savepoint = "SAVEPOINT decant",
    .rollback_to_savepoint = "ROLLBACK TO SAVEPOINT decant",
};
