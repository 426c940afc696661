#include "fs/path.h"

#include <strings.h>

char *dc_path_clean(dc_arena *arena, const char *path)
{
    char *clean = path ? dc_arena_bytes(arena, strlen(path) + sizeof ".") : NULL;
    if (!clean) return NULL;
    size_t size = 0;
    if (*path == '/') clean[size++] = '/';
    while (*path) {
        size_t length = strcspn(path, "/");
        if (length > 1 || (length == 1 && *path != '.')) {
            if (size > 0 && clean[size - 1] != '/') clean[size++] = '/';
            memcpy(clean + size, path, length);
            size += length;
        }
        path += length + (path[length] == '/');
    }
    if (size == 0) clean[size++] = '.';
    clean[size] = '\0';
    return clean;
}

char *dc_path_join(dc_arena *arena, const char *folder, const char *name)
{
    if (!folder || !name) return NULL;
    if (*name == '\0') return dc_arena_copy(arena, dc_slice_of(folder));
    if (strcmp(folder, ".") == 0) return dc_arena_copy(arena, dc_slice_of(name));
    return dc_arena_printf(arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

char *dc_path_parent(dc_arena *arena, const char *path)
{
    if (!path) return NULL;
    const char *slash = strrchr(path, '/');
    if (!slash) return dc_arena_copy(arena, dc_slice_of("."));
    return dc_arena_copy(arena, (dc_slice){path, slash == path ? 1 : (size_t)(slash - path)});
}

const char *dc_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *dc_path_progress_suffix(const char *name)
{
    static const char *const suffixes[] = {
        "._COPYING_",  /* hdfs dfs -put */
        ".copying",    /* as Impala expects */
        ".tmp",        /* Flume, and many scripts */
        ".inprogress", /* Spark's and Flink's logs */
        ".filepart",   /* WinSCP */
        ".part",       ".partial", ".crdownload",
    };
    size_t size = strlen(name);
    for (size_t i = 0; i < DC_COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (size > length && strcasecmp(name + size - length, suffixes[i]) == 0) return suffixes[i];
    }
    return NULL;
}

static bool is_plain_part(const char *part, size_t length)
{
    return length > 2 || strspn(part, ".") < length;
}

bool dc_path_is_name(const char *text)
{
    return !strchr(text, '/') && is_plain_part(text, strlen(text));
}

bool dc_path_is_inside(const char *text)
{
    if (*text == '\0') return true;
    for (;;) {
        size_t length = strcspn(text, "/");
        if (!is_plain_part(text, length)) return false;
        if (text[length] == '\0') return true;
        text += length + 1;
    }
}

const char *dc_url_path(const char *url)
{
    size_t scheme = strspn(url, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    if (scheme == 0 || strncmp(url + scheme, ":/", 2) != 0) return url;
    const char *rest = url + scheme + 1;
    return rest[1] == '/' ? rest + 2 + strcspn(rest + 2, "/") : rest;
}
