/* A partition's folder is reached by two kinds of commit: those whose target it is, and those of
 * its table's folder. Each kind takes its own lock first and then looks for the other's, so one of
 * them always sees the other. The table's waits with its lock held; the partition's gives way. */
#ifndef DC_COMMIT_NESTED_H
#define DC_COMMIT_NESTED_H

#include "commit/last_step.h"
#include "commit/lock.h"

/* dc_lock_acquire, at a moment when no folder above has a commit under way, or a pending one that
 * changes the target. Finishes the latter. */
dc_status dc_nested_acquire(dc_store *store, const dc_context *waiting, dc_step_runner runner,
                            dc_lock *out, dc_error *err);

/* Under the target's lock: waits out or finishes the commits of the folders below it that the
 * draft `journal` changes. */
dc_status dc_nested_finish_below(dc_store *store, json_object *journal, dc_step_runner runner,
                                 dc_error *err);

/* The folder above the target whose pending commit changes it, or NULL. */
dc_status dc_nested_find_pending(dc_store *store, const char **out, dc_error *err);

#endif
