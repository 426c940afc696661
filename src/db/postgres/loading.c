#include "db/loading.h"

const dc_db_loading dc_postgres_loading = {
    .savepoint = "SAVEPOINT decant",
    .rollback_to_savepoint = "ROLLBACK TO SAVEPOINT decant",
    .release_savepoint = "RELEASE SAVEPOINT decant",
};
