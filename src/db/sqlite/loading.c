#include "db/loading.h"

const dc_db_loading dc_sqlite_loading = {
    .savepoint = "SAVEPOINT decant",
    .rollback_to_savepoint = "ROLLBACK TO decant",
    .release_savepoint = "RELEASE decant",
};
