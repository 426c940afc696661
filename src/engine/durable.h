/* Durable runs, whose finished tasks outlast a process: resumed ones, and those that another engine
 * drives step by step. Each function takes a run that has just been started. */
#ifndef DC_ENGINE_DURABLE_H
#define DC_ENGINE_DURABLE_H

#include "engine/run.h"

/* Fails, and names the cause, if a task that runs twice could double rows. */
dc_status dc_durable_check_target(const dc_copy *copy, dc_error *err);

/* Takes up the run that `file` holds, or starts one there, and runs it to its end. With `restart`,
 * a run that it holds is given up first. The file is open for reading and appending. */
dc_status dc_durable_resume(dc_run *run, FILE *file, bool restart, dc_error *err);

/* Plans and prepares the run, and writes the plan. */
dc_status dc_durable_plan(dc_run *run, FILE *out, dc_error *err);

/* Reads such a plan. The steps below follow it. */
dc_status dc_durable_load(dc_run *run, FILE *plan, size_t only_task, dc_error *err);
/* Writes the task's result. If an attempt has finished already, that one's. */
dc_status dc_durable_task(dc_run *run, size_t task, FILE *out, dc_error *err);
dc_status dc_durable_commit(dc_run *run, dc_error *err);

#endif
