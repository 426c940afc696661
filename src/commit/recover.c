#include "commit/recover.h"

#include "commit/cleanup.h"
#include "fs/path.h"
#include "fs/walk.h"

typedef struct descent {
    const dc_context *ctx;
    dc_fs *fs;
    dc_recovery *recovery;
    size_t failures;
    dc_error first_failure;
} descent;

/* One stuck partition must not keep the others pending. */
static void note_failure(descent *r, const dc_error *err)
{
    if (r->failures++ == 0)
        r->first_failure = *err;
    else if (err->code != DC_ERR_CANCELLED)
        dc_log_failure(r->ctx->log, DC_LOG_WARN, err);
}

static bool holds_own_names(const dc_buf *entries)
{
    for (size_t i = 0; i < DC_BUF_COUNT(entries, dc_file_info); i++)
        if (dc_name_after(DC_BUF_ITEMS(entries, dc_file_info)[i].name, DC_OWN_PREFIX)) return true;
    return false;
}

static void recover_folder(descent *r, const char *folder, size_t depth)
{
    dc_error err;
    dc_store store = {.fs = r->fs, .ctx = r->ctx, .target = folder};
    dc_buf entries = {0};
    dc_code st = depth <= DC_WALK_MAX_DEPTH
                     ? dc_store_list(&store, folder, &entries, &err)
                     : dc_fail(&err, DC_ERR_LIMIT, "\"%s\" lies more than %d folders deep", folder,
                               DC_WALK_MAX_DEPTH);
    dc_cleanup cleanup = {.runner = r->recovery->runner, .gives_up = r->recovery->gives_up};
    if (st == DC_OK && holds_own_names(&entries)) st = dc_cleanup_run(&store, &cleanup, &err);
    r->recovery->finished += cleanup.finished;
    r->recovery->given_up += cleanup.given_up;
    if (st != DC_OK) note_failure(r, &err);

    for (size_t i = 0; i < DC_BUF_COUNT(&entries, dc_file_info); i++) {
        const dc_file_info *entry = &DC_BUF_ITEMS(&entries, dc_file_info)[i];
        if (entry->is_folder && entry->name[0] != '.')
            recover_folder(r, dc_path_join(&store.arena, folder, entry->name), depth + 1);
    }
    dc_buf_release(&entries);
    dc_arena_release(&store.arena);
}

dc_status dc_commit_recover_tree(const dc_context *ctx, dc_fs *fs, const char *path,
                                 dc_recovery *recovery, dc_error *err)
{
    descent r = {.ctx = ctx, .fs = fs, .recovery = recovery};
    dc_store store = {.fs = fs, .ctx = ctx};
    const char *root = dc_path_clean(&store.arena, path);
    dc_file_info info;
    dc_code st = dc_store_stat(&store, root, &info, err);
    if (st == DC_OK && !info.is_folder)
        st = dc_fail(err, DC_ERR_CONFIG, "\"%s%s\" is not a folder", fs->url, root);
    if (st == DC_OK) recover_folder(&r, root, 0);
    dc_arena_release(&store.arena);

    if (r.failures == 0) return st;
    *err = r.first_failure;
    return dc_error_hint(err, "Remove the cause and recover again, or add --give-up.");
}
