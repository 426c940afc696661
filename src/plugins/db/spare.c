/* A login costs five round trips or more, so one connection serves the checks and then the rows. */
#include "base/system.h"
#include "db/properties.h"
#include "plugins/db/reader.h"

enum {
    /* A job can wait long for its turn at the target, and an idle connection may not last. */
    MAX_IDLE_MS = 10000
};

/* The job's own SQL may have begun a transaction, which would keep locks and an early snapshot. */
static bool is_untouched(const dc_db_reader *reader, const dc_db *db)
{
    return db->driver->may_idle && reader->endpoint.session.count == 0 &&
           reader->options.checks.count == 0 &&
           !dc_db_url_property(&dc_db_reader_login(reader, 0)->url, "sessionVariables");
}

void dc_db_reader_put_back(const dc_db_reader *reader, dc_db *db)
{
    if (db && reader->endpoint.count == 1 && is_untouched(reader, db)) {
        reader->links->spare_since_ms = dc_clock_ms();
        db = atomic_exchange(&reader->links->spare, db);
    }
    dc_db_close(db);
}

dc_db *dc_db_reader_take_spare(const dc_db_reader *reader)
{
    dc_db *db = atomic_exchange(&reader->links->spare, NULL);
    if (!db || dc_clock_ms() - reader->links->spare_since_ms <= MAX_IDLE_MS) return db;
    dc_db_close(db);
    return NULL;
}
