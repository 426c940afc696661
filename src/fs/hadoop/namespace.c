/* Paths, names and times in HDFS, whichever protocol reaches it. */
#include <isa-l/crc64.h>
#include <stdlib.h>

#include "base/system.h"
#include "fs/hadoop/cluster.h"
#include "fs/path.h"

enum {
    CLOCK_TOLERANCE_MS = 5000 /* less than this may only be the time that a reply took */
};

/* HDFS has no links, so ".." is a matter of text. */
static void drop_parent_parts(char *path)
{
    char *at = path;
    while ((at = strstr(at, "/.."))) {
        if (at[3] != '/' && at[3] != '\0') {
            at += 3;
            continue;
        }
        char *parent = memrchr(path, '/', (size_t)(at - path));
        if (!parent) parent = path;
        memmove(parent, at + 3, strlen(at + 3) + 1);
        at = parent;
    }
    if (!*path) memcpy(path, "/", 2);
}

dc_status dc_cluster_resolve(const dc_cluster *cluster, const char *path, dc_arena *arena,
                             char **out, dc_error *err)
{
    if (strlen(path) > DC_PATH_MAX_BYTES)
        return dc_fail(err, DC_ERR_LIMIT, "a path is longer than %d bytes", DC_PATH_MAX_BYTES);
    *out = dc_path_clean(arena, *path == '/' ? path : dc_path_join(arena, cluster->home, path));
    if (!*out) return dc_fail_memory(err);
    drop_parent_parts(*out);
    if (dc_slice_equal((dc_slice){*out + 1, strcspn(*out + 1, "/")}, dc_slice_of(".reserved")))
        return dc_fail(err, DC_ERR_UNSUPPORTED,
                       "paths under /.reserved are refused, since they can expose ciphertext");
    return DC_OK;
}

dc_status dc_cluster_explain(const dc_cluster *cluster, dc_code status, const char *doing,
                             const char *path, dc_error *err)
{
    if (status == DC_OK) return DC_OK;
    dc_error_add_context(err, "%s \"%s%s%s\"", doing, cluster->url, *path == '/' ? "" : "/~/",
                         path);
    return status;
}

void dc_cluster_observe_clock(dc_cluster *cluster, int64_t namenode_now_ms)
{
    if (namenode_now_ms <= 0 || namenode_now_ms > INT64_MAX / 2) return;
    int64_t ahead_ms = namenode_now_ms - dc_unix_time_ms();
    cluster->clock_ahead_ms = llabs(ahead_ms) > CLOCK_TOLERANCE_MS ? ahead_ms : 0;
}

int64_t dc_cluster_now_ms(const dc_cluster *cluster)
{
    return dc_unix_time_ms() + cluster->clock_ahead_ms;
}

dc_status dc_cluster_fail_missing(const char *path, dc_error *err)
{
    return dc_fail(err, DC_ERR_NOT_FOUND, "\"%s\" does not exist", path);
}

dc_status dc_cluster_fail_refused(dc_error *err)
{
    dc_error_set(err, DC_ERR_IO, "the NameNode answered \"false\", and gave no reason");
    return dc_error_hint(err, "The NameNode's log has the reason.");
}

dc_status dc_cluster_add_entry(dc_slice name, dc_file_info *info, dc_arena *arena, dc_buf *out,
                               dc_error *err)
{
    /* A file lists as itself, with no name. */
    if (name.size == 0) return dc_fail(err, DC_ERR_NOT_FOUND, "this is a file, not a folder");
    info->name = dc_arena_copy(arena, name);
    if (!info->name) return dc_fail_memory(err);
    if (strlen(info->name) != name.size || !dc_path_is_name(info->name))
        return dc_fail(err, DC_ERR_CORRUPT, "the NameNode listed a name that no file can have");
    return dc_buf_append(out, info, sizeof *info, err);
}

dc_status dc_cluster_sync_folder(dc_fs *fs, const dc_context *ctx, const char *path, dc_error *err)
{
    return DC_OK;
}

uint64_t dc_cluster_group_number(const char *name)
{
    return name ? crc64_ecma_refl(0, (const uint8_t *)name, strlen(name)) : 0;
}
