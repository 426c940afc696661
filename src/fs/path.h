/* Paths as text. Nothing here reaches a file system. Results in an arena are NULL when memory has
 * run out, and a NULL argument gives NULL, so that one check serves a chain of calls. */
#ifndef DC_FS_PATH_H
#define DC_FS_PATH_H

#include "base/arena.h"

enum {
    DC_PATH_MAX_BYTES = 8000 /* HDFS's limit */
};

/* With no doubled or final slash and no "." part. ".." stays, since links decide its meaning. */
char *dc_path_clean(dc_arena *arena, const char *path);

/* These take clean paths. A name of "" gives the folder itself. */
char *dc_path_join(dc_arena *arena, const char *folder, const char *name);
/* "/" and "." are their own parents. */
char *dc_path_parent(dc_arena *arena, const char *path);
const char *dc_path_name(const char *path);

/* Hadoop and Hive skip these names. */
static inline bool dc_path_is_hidden(const char *name)
{
    return name[0] == '_' || name[0] == '.';
}

/* The suffix by which the name marks a file that is still being copied or written, or NULL. */
const char *dc_path_progress_suffix(const char *name);

/* One part of a path, which leads neither up nor down. */
bool dc_path_is_name(const char *text);
/* Names joined by slashes, or "": a path that stays inside the folder that it is joined to. */
bool dc_path_is_inside(const char *text);

/* Where the path begins in "hdfs://host/path" or "file:/path"; `url` itself if it has no scheme. */
const char *dc_url_path(const char *url);

#endif
