/* The steps of a run that another engine drives, on files and the standard streams. */
#ifndef DC_APP_STEPS_H
#define DC_APP_STEPS_H

#include "engine/run.h"

dc_status dc_step_plan(dc_run *run, bool hold, dc_error *err);
/* These follow a plan. A path of "-" is standard input. */
dc_status dc_step_task(dc_run *run, const char *plan_path, size_t task, dc_error *err);
dc_status dc_step_commit(dc_run *run, const char *plan_path, dc_strings result_paths,
                         dc_error *err);
dc_status dc_step_abort(dc_run *run, const char *plan_path, dc_error *err);

#endif
