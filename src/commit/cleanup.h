/* Putting a target in order after jobs that were cut off. */
#ifndef DC_COMMIT_CLEANUP_H
#define DC_COMMIT_CLEANUP_H

#include "commit/last_step.h"
#include "commit/store.h"

typedef struct dc_cleanup {
    const char *staging_path; /* or NULL */
    dc_step_runner runner;
    bool gives_up; /* a commit that cannot be finished */

    bool finished; /* set if there was a pending commit, and it was finished */
    bool given_up;
} dc_cleanup;

/* Finishes a pending commit and removes what absent owners have left, in the target and under the
 * staging path. It takes the lock only if it sees such things. A missing target is in order. */
dc_status dc_cleanup_run(dc_store *store, dc_cleanup *cleanup, dc_error *err);

#endif
