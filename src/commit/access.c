#include "commit/access.h"

#include <sys/stat.h>

uint32_t dc_access_limit(const dc_file_info *old, uint64_t group)
{
    uint32_t limit = old->mode | DC_ACCESS_OWNER;
    if (old->group == group) return limit;
    /* To the old file, the members of the new one's group may have been others, and the reverse. */
    uint32_t shared = limit & (limit >> 3) & S_IRWXO;
    return DC_ACCESS_OWNER | shared << 3 | shared;
}

uint32_t dc_access_mode_of(json_object *object)
{
    return dc_json_member(object, "mode") ? (uint32_t)dc_json_int(object, "mode") | DC_ACCESS_OWNER
                                          : DC_ACCESS_ANY;
}

dc_status dc_access_narrow_from(dc_store *store, const char *path, uint32_t mode, uint32_t limit,
                                dc_error *err)
{
    if ((mode & limit) == mode || !store->fs->ops->set_mode) return DC_OK;
    if (!path) return dc_fail_memory(err);
    dc_code st = store->fs->ops->set_mode(store->fs, store->ctx, path, mode & limit, err);
    return st == DC_ERR_UNSUPPORTED ? DC_OK : st;
}

dc_status dc_access_narrow(dc_store *store, const char *path, uint32_t limit, dc_error *err)
{
    if (limit == DC_ACCESS_ANY || !store->fs->ops->set_mode) return DC_OK;
    dc_file_info info;
    DC_TRY(dc_store_stat(store, path, &info, err));
    return dc_access_narrow_from(store, path, info.mode, limit, err);
}

uint32_t dc_access_writers_only(uint32_t mode)
{
    return DC_ACCESS_OWNER | (mode & S_IWGRP ? S_IRWXG : 0) | (mode & S_IWOTH ? S_IRWXO : 0);
}

uint32_t dc_access_readers_only(uint32_t mode)
{
    return DC_ACCESS_OWNER | (mode & S_IRGRP ? S_IRWXG : 0) | (mode & S_IROTH ? S_IRWXO : 0);
}
