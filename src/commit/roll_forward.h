/* Carrying a journal out. */
#ifndef DC_COMMIT_ROLL_FORWARD_H
#define DC_COMMIT_ROLL_FORWARD_H

#include "commit/last_step.h"
#include "commit/lock.h"

/* Publishes the new files, deletes the old ones, runs the last step, stores the record and removes
 * the journal. It may be cut off anywhere and run again. */
dc_status dc_roll_forward(dc_lock *lock, json_object *journal, dc_step_runner runner,
                          dc_error *err);

#endif
