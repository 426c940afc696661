/* Telling a retry from a new load, by the commit records that a target holds.
 *
 * A record is an object with these keys. All but the first five may be missing.
 *   "decant"       "commit"
 *   "version"      1
 *   "run"          the id of the run that committed
 *   "fingerprint"  the digest of its job, its variables and its input files
 *   "receipt"      its counts, under the receipt's own keys
 *   "job"          the digest of its job and variables
 *   "key"          the name under which its --run-key is filed
 *   "inputHash"    the hash of the rows that it read, if its input was not files
 *   "rowsGone"     true, from `find`, if another program has removed what the run committed
 *
 * A job's record is filed under "job-" and the first 32 digits of the job's digest. */
#ifndef DC_ENGINE_RETRY_H
#define DC_ENGINE_RETRY_H

#include "engine/plan.h"

enum {
    DC_RECORD_NAME_SIZE = sizeof "job-" + 32
};

/* Set `copy` and `plan`, and zero the rest. */
typedef struct dc_retry {
    const dc_copy *copy;
    const dc_plan *plan;
    char job_name[DC_RECORD_NAME_SIZE];
    char key_name[DC_RECORD_NAME_SIZE];
    char outdated_run[DC_UUID_SIZE]; /* whose job record this run's commit makes needless, or "" */
    char answered_run[DC_UUID_SIZE]; /* whose job record this process's exit 0 answers for, or "" */
} dc_retry;

/* Gives the record of an earlier run that has done this run's load, or NULL, and the caller puts
 * it. Fails if an earlier run may have. It may read the whole source. */
dc_status dc_retry_find(dc_retry *retry, json_object **record, dc_error *err);

/* The record of this run's commit, which the caller puts, and the names to file it under. */
dc_status dc_retry_make_record(dc_retry *retry, bool durable, json_object *receipt,
                               json_object **record, dc_record_names *names, dc_error *err);
/* Copies the counts that a record holds, from one receipt to another. */
dc_status dc_retry_copy_counts(json_object *from, json_object *to, dc_error *err);

/* The process's last act before exit 0. From here on, the same job is a new load. */
void dc_retry_forget(const dc_retry *retry, const dc_context *ctx);

#endif
