/* The data files of a table or a path list. */
#ifndef DC_PLUGINS_FILE_LISTING_H
#define DC_PLUGINS_FILE_LISTING_H

#include "fs/walk.h"

/* How a reader waits for a commit that is under way. */
enum {
    DC_COMMIT_POLL_MS = 200,
    DC_COMMIT_POLLS = 10,
};

/* Appends a dc_file_info for each file, once, with its whole path as its name. Empty files are
 * listed. Hidden ones are not, nor those whose names say that they are still being written. Refuses
 * a folder whose commit is unfinished, and in any dialect but txtfile's a transactional table. */
dc_status dc_list_data_files(const dc_context *ctx, dc_fs *fs, dc_glob_dialect dialect,
                             dc_strings paths, dc_arena *arena, dc_buf *out, dc_error *err);

/* The same as Hive lists them: with those still being written, and under each of their names. */
dc_status dc_list_every_file(const dc_context *ctx, dc_fs *fs, dc_glob_dialect dialect,
                             dc_strings paths, dc_arena *arena, dc_buf *out, dc_error *err);

/* everyFile, which chooses between the two. It fills a bool. */
extern const dc_option dc_listing_options[];

/* Logs how much such a list holds, and returns its bytes. */
uint64_t dc_announce_files(const dc_context *ctx, const dc_buf *files);

/* Refuses a folder to write to that is, or is part of, a transactional table. It need not exist. */
dc_status dc_refuse_transactional_target(const dc_context *ctx, dc_fs *fs, const char *path,
                                         dc_error *err);

#endif
