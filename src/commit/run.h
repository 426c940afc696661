/* What the calls of commit.h share. */
#ifndef DC_COMMIT_RUN_H
#define DC_COMMIT_RUN_H

#include "commit/commit.h"
#include "commit/lease.h"

struct dc_commit {
    dc_commit_spec spec;
    dc_store store;
    dc_heartbeat *heartbeat; /* the staging's */
    dc_commit_phase phase;
};

/* Checks a run's state, which may have been stored, and gives its staging folder. */
dc_status dc_commit_staging_of(json_object *state, const char **out, dc_error *err);

#endif
