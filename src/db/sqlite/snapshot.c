/* Read transactions that start with no commit between them see the same rows. */
#include "db/sqlite/client.h"

enum {
    UNLOCKED_ROUNDS = 3,
    LOCK_WAIT_MS = 1000,
};

/* A transaction takes its snapshot when it first reads. */
dc_status dc_sqlite_begin_snapshot(dc_db *db, dc_strings tables, dc_error *err)
{
    return db->driver->execute(db, "BEGIN; SELECT 1 FROM sqlite_master LIMIT 1", err);
}

/* Without a write-ahead log, a writer waits for our first connection and our second for the writer.
 * So the second does not wait. */
static dc_status begin_all(dc_db *const *connections, size_t count, dc_error *err)
{
    for (size_t i = 0; i < count; i++) {
        dc_sqlite *lite = dc_sqlite_of(connections[i]);
        int own_ms = lite->busy_timeout_ms;
        if (i > 0) lite->busy_timeout_ms = 0;
        dc_code st = dc_sqlite_begin_snapshot(connections[i], (dc_strings){0}, err);
        lite->busy_timeout_ms = own_ms;
        DC_TRY(st);
    }
    return DC_OK;
}

/* data_version changes when another connection has committed. */
static dc_status begin_unlocked(dc_db *guard, dc_db *const *connections, size_t count,
                                dc_arena *arena, dc_error *err)
{
    dc_db_rows before, after;
    DC_TRY(dc_db_select(guard, "PRAGMA data_version", arena, &before, err));
    DC_TRY(begin_all(connections, count, err));
    DC_TRY(dc_db_select(guard, "PRAGMA data_version", arena, &after, err));
    if (before.count == 1 && after.count == 1 && strcmp(before.cells[0], after.cells[0]) == 0)
        return DC_OK;
    return dc_fail(err, DC_ERR_TRANSIENT, "the file keeps changing");
}

dc_status dc_sqlite_begin_snapshots(dc_db *guard, dc_db *const *connections, size_t count,
                                    dc_strings tables, dc_error *err)
{
    dc_sqlite_of(guard)->busy_timeout_ms = LOCK_WAIT_MS;
    for (int round = 0; round < UNLOCKED_ROUNDS; round++) {
        dc_arena arena = {0};
        dc_code st = begin_unlocked(guard, connections, count, &arena, err);
        dc_arena_release(&arena);
        if (st != DC_ERR_TRANSIENT) return st;
        for (size_t i = 0; i < count; i++) DC_TRY(guard->driver->rollback(connections[i], err));
    }
    dc_code st = guard->driver->begin(guard, err); /* takes the writers' lock */
    if (st == DC_ERR_DENIED)
        return dc_error_hint(err, "More connections need the right to lock the file for writing.");
    DC_TRY(st);
    return begin_all(connections, count, err);
}
