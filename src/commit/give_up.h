/* The way out of a commit that cannot be finished. */
#ifndef DC_COMMIT_GIVE_UP_H
#define DC_COMMIT_GIVE_UP_H

#include "commit/lock.h"

/* While the old files are all there, takes the new ones back. Otherwise it deletes neither. Then it
 * removes the journal, and logs what the target holds. The run has no record afterwards, so its
 * job loads again. `journal` is NULL if it is damaged. */
dc_status dc_give_up(dc_lock *lock, json_object *journal, dc_error *err);

#endif
