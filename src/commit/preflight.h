/* The checks of a drafted journal. Past the commit point there is no way back, so whatever would
 * stop the commit there must show now. */
#ifndef DC_COMMIT_PREFLIGHT_H
#define DC_COMMIT_PREFLIGHT_H

#include "commit/lock.h"

/* Fails if a folder that the journal changes, or the trash that it needs, cannot be written. */
dc_status dc_preflight_check_access(dc_lock *lock, json_object *journal, dc_error *err);

/* Whether the journal publishes no row, and deletes a file that may hold some. */
dc_status dc_preflight_would_empty(dc_store *store, json_object *journal, bool *out, dc_error *err);

#endif
