/* A commit's last step, such as registering partitions. To the protocol it is a JSON object. */
#ifndef DC_COMMIT_LAST_STEP_H
#define DC_COMMIT_LAST_STEP_H

#include "base/context.h"
#include "base/json.h"

/* Runs the step of any journal. A step may run more than once, even at the same time, and the
 * journal stays until it has succeeded. With no `run`, a commit that has a step gets its files
 * published, and then fails with DC_ERR_UNSUPPORTED. */
typedef struct dc_step_runner {
    dc_status (*run)(void *user, const dc_context *ctx, json_object *step, dc_error *err);
    void *user;
} dc_step_runner;

typedef struct dc_step_plan {
    json_object *results; /* of the run's tasks */
    bool guards_old_rows; /* a run of no rows must not remove any */
    /* For the planner to fill. */
    json_object *step;
    json_object
        *dropped; /* an array of the folders below the target that lose their files, and go */
    json_object *report; /* an object for the receipt's "partitions" */
} dc_step_plan;

/* Describes a run's step. It is called under the lock, when older commits have been finished, and
 * again if the commit is tried again. */
typedef struct dc_step_planner {
    dc_status (*plan)(void *user, const dc_step_plan *plan, dc_error *err);
    void *user;
} dc_step_planner;

#endif
