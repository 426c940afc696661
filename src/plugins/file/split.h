/* Splits of files. Each carries its file's size and time, so that a task never reads a file that
 * has changed since the plan was made. The splits of a file that is cut also carry its time of
 * change, since they must all read one version, and a program may have set the other time back. */
#ifndef DC_PLUGINS_FILE_SPLIT_H
#define DC_PLUGINS_FILE_SPLIT_H

#include "format/format.h"
#include "fs/fs.h"

/* Files of one format on one file system. */
typedef struct dc_file_set {
    dc_fs *fs;
    const dc_format_reader *format;
    const void *settings;
} dc_file_set;

/* Adds splits of about `task_bytes` for `file`, whose name is its path. An empty file has none. */
dc_status dc_file_split_plan(const dc_file_set *set, const dc_context *ctx,
                             const dc_file_info *file, uint64_t task_bytes, json_object *splits,
                             dc_error *err);

typedef struct dc_file_split {
    const char *path;
    dc_input *input; /* the caller frees it */
    bool whole;
    dc_file_range range;
    dc_fs *fs;
    const dc_context *ctx;
    dc_file_info opened; /* the file as it was then */
} dc_file_split;

/* Borrows from `split`. */
dc_status dc_file_split_open(dc_fs *fs, const dc_context *ctx, json_object *split,
                             dc_file_split *out, dc_error *err);
/* After the split's last row: fails if the file has changed since it was opened. */
dc_status dc_file_split_confirm(const dc_file_split *split, dc_error *err);

#endif
