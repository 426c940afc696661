/* Giving up a run that has not committed. */
#include "commit/journal.h"
#include "commit/lock.h"
#include "commit/run.h"
#include "fs/path.h"

/* The commit may have been made by another process. When that cannot be learnt, the staging waits
 * for its lease to lapse. */
static bool journal_may_need(dc_store *store, json_object *state)
{
    dc_error ignored;
    json_object *journal = NULL;
    bool needed = dc_journal_read(store, &journal, &ignored) != DC_OK ||
                  dc_document_has(journal, "run", dc_json_text(state, "run"));
    json_object_put(journal);
    return needed;
}

/* An empty partition folder would tell those who wait for it that the data has come. */
static void remove_folders_made(dc_store *store, json_object *state)
{
    dc_error ignored;
    const char *folder = store->target;
    for (int64_t left = dc_json_int(state, "foldersMade"); left > 0; left--) {
        if (dc_store_remove(store, folder, false, &ignored) != DC_OK) break;
        folder = dc_path_parent(&store->arena, folder);
    }
}

void dc_commit_abort(dc_commit *commit, const dc_context *ctx, json_object *state)
{
    dc_store *store = &commit->store;
    store->ctx = ctx;
    dc_heartbeat_stop(commit->heartbeat);
    commit->heartbeat = NULL;
    if (commit->phase == DC_PHASE_IN_DOUBT || commit->phase == DC_PHASE_COMMITTED ||
        json_object_get_boolean(dc_json_member(state, "keep")))
        return;

    const char *staging = dc_json_text(state, "staging");
    if (staging) {
        if (journal_may_need(store, state)) return;
        dc_store_tidy(store, staging);
        if (commit->spec.staging_path)
            dc_store_tidy(store, dc_store_path(store, store->target, "%s", dc_path_name(staging)));
    }
    remove_folders_made(store, state);
}

static dc_status discard_locked(dc_lock *lock, const char *run, const char *staging, dc_error *err)
{
    dc_store *store = lock->store;
    json_object *journal = NULL;
    DC_TRY(dc_journal_read(store, &journal, err));
    bool committed = dc_document_has(journal, "run", run);
    json_object_put(journal);
    if (!committed) return dc_lock_discard(lock, staging, err);
    dc_error_set(err, DC_ERR_EXISTS, "the run is past its commit point, and cannot be given up");
    return dc_error_hint(err, "Finish it: decant recover %s%s", store->fs->url, store->target);
}

dc_status dc_commit_discard(dc_commit *commit, json_object *state, dc_error *err)
{
    dc_store *store = &commit->store;
    const char *staging = NULL;
    DC_TRY(dc_commit_staging_of(state, &staging, err));
    dc_heartbeat_stop(commit->heartbeat);
    commit->heartbeat = NULL;
    if (dc_store_is_missing(store, store->target))
        return dc_store_remove(store, staging, true, err);

    /* Under the lock, since another process may be committing this very run. */
    dc_lock lock;
    DC_TRY(dc_lock_acquire(store, commit->spec.ctx, &lock, err));
    dc_code st = discard_locked(&lock, dc_json_text(state, "run"), staging, err);
    dc_lock_release(&lock);
    if (st == DC_OK) remove_folders_made(store, state);
    return st;
}
