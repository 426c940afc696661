/* Commit records as files. A job's lie in the target, one for each run. Those of keys lie in one
 * hidden folder, which is never listed, so their number slows nothing down. */
#ifndef DC_COMMIT_RECORD_H
#define DC_COMMIT_RECORD_H

#include "commit/lock.h"

const char *dc_record_job_path(dc_store *store, const char *job_name, const char *run);
const char *dc_record_key_path(dc_store *store, const char *key_name);

/* A record's file, checked, or NULL. It has the "record", and the "folders" that its run wrote. */
dc_status dc_record_read(dc_store *store, const char *path, json_object **out, dc_error *err);

/* Stores a journal's record under the names that it gives, and syncs it. Safe to repeat. */
dc_status dc_record_store(dc_lock *lock, json_object *journal, dc_error *err);

#endif
