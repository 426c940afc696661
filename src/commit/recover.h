/* Finishing commits that were cut off. */
#ifndef DC_COMMIT_RECOVER_H
#define DC_COMMIT_RECOVER_H

#include "commit/last_step.h"
#include "fs/fs.h"

typedef struct dc_recovery {
    dc_step_runner runner;
    bool gives_up; /* the commits that cannot be finished */

    size_t finished;
    size_t given_up;
} dc_recovery;

/* Finishes each pending commit in `path` and the folders below it, and counts them. Removes
 * staging whose lease has lapsed, and leaves commit records. */
dc_status dc_commit_recover_tree(const dc_context *ctx, dc_fs *fs, const char *path,
                                 dc_recovery *recovery, dc_error *err);

#endif
