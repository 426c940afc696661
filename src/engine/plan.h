/* A job's tasks, as plain JSON: an array of tasks, each an array of the reader's splits. */
#ifndef DC_ENGINE_PLAN_H
#define DC_ENGINE_PLAN_H

#include "base/system.h"
#include "engine/copy.h"

enum {
    DC_DIGEST_SIZE = 65 /* SHA-256 in hex, with its terminator */
};

typedef struct dc_plan {
    char id[DC_UUID_SIZE]; /* the run's */
    json_object *tasks;
    size_t task_count;
    uint64_t input_bytes; /* 0 if the reader cannot tell */
    char job_digest[DC_DIGEST_SIZE];
    /* Covers the job and its input files. It leaves out other splits, since a database's differ
     * from run to run while the job stays the same. */
    char fingerprint[DC_DIGEST_SIZE];
    bool detached;                   /* its tasks share no snapshot */
    char key_digest[DC_DIGEST_SIZE]; /* of --run-key, or "" */

    /* How far the run has come. */
    json_object *state;    /* the writer's, once it has prepared */
    json_object **results; /* per task, once it has ended */
    bool committing;
} dc_plan;

/* Release the plan whether or not this fails. */
dc_status dc_plan_make(const dc_copy *copy, dc_plan *plan, dc_error *err);
void dc_plan_release(dc_plan *plan);

/* The SHA-256 of the job, with its variables filled in and its secrets masked. */
dc_status dc_plan_digest_job(const dc_copy *copy, char out[DC_DIGEST_SIZE], dc_error *err);
/* Fails unless the plan was made for this job, with these variables. */
dc_status dc_plan_check_job(const dc_plan *plan, const dc_copy *copy, dc_error *err);
/* Fails if the job's input files are no longer those of the plan. */
dc_status dc_plan_check_input(const dc_plan *plan, const dc_copy *copy, dc_error *err);

size_t dc_plan_results_count(const dc_plan *plan);

#endif
