/* Keeping a job's output out of its input.
 *
 * A place of the kind "files" has a "path", or a list of them, and may have the "dialect" of their
 * patterns. Unless it is on local disk it has its file system's "url", and in "root" the time of
 * that system's top folder, by which one cluster is known under two URLs. */
#ifndef DC_PLUGINS_FILE_PLACES_H
#define DC_PLUGINS_FILE_PLACES_H

#include "commit/rule.h"
#include "fs/glob.h"

dc_status dc_file_places_add(const dc_context *ctx, dc_fs *fs, dc_glob_dialect dialect,
                             dc_strings paths, json_object *places, dc_error *err);

/* Where a writer's files go, and what they replace there. */
typedef struct dc_file_footprint {
    const dc_context *ctx;
    dc_fs *fs;
    const char *folder;
    dc_strings levels; /* of partition folders below it: "key=value", or "key=" for any value */
    const dc_folder_rule *rule;
    const char *suffix; /* of the files' names, or NULL */
} dc_file_footprint;

/* Fails if the reader would list the writer's files, or lists one that the writer would delete. */
dc_status dc_file_places_check(const dc_file_footprint *footprint, json_object *places,
                               dc_error *err);

#endif
