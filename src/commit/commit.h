/* One run's commit to one target folder, on any file system. README.md has the terms and the
 * invariants. The calls come from one thread; tasks use commit/staging.h. */
#ifndef DC_COMMIT_COMMIT_H
#define DC_COMMIT_COMMIT_H

#include "commit/spec.h"

typedef struct dc_commit_run {
    const char *id;
    const char *fingerprint;
    /* The staging outlasts an abort and its lease, and preparing the same id again takes it up,
     * manifests and all. */
    bool durable;
    bool resumed; /* the state is that of a durable run; DC_ERR_NOT_FOUND if its staging is gone */
} dc_commit_run;

typedef enum dc_commit_phase {
    DC_PHASE_STAGING,
    DC_PHASE_IN_DOUBT, /* the journal may have been placed */
    DC_PHASE_COMMITTED,
    DC_PHASE_DUPLICATE, /* another run has taken the key, so this one is never published */
} dc_commit_phase;

typedef struct dc_commit dc_commit;

dc_status dc_commit_new(const dc_commit_spec *spec, dc_commit **out, dc_error *err);
/* Neither commits nor aborts. */
void dc_commit_free(dc_commit *commit);

/* Checks that the target is a folder, or may be made. Changes nothing. */
dc_status dc_commit_check(dc_commit *commit, dc_error *err);

/* Finishes any older commit, makes the staging, and fills the object `state`. */
dc_status dc_commit_prepare(dc_commit *commit, const dc_commit_run *run, json_object *state,
                            dc_error *err);

/* Publishes the files that the results list. Files with no rows are left out, but for one if there
 * are no others. `*phase` says how far the run came, also if the call fails. */
dc_status dc_commit_publish(dc_commit *commit, const dc_publication *publication,
                            dc_commit_phase *phase, dc_error *err);

/* Removes the staging, unless it is durable or a journal may need it. */
void dc_commit_abort(dc_commit *commit, const dc_context *ctx, json_object *state);
/* Removes the staging of a durable run too. Refuses once the run is past its commit point. */
dc_status dc_commit_discard(dc_commit *commit, json_object *state, dc_error *err);

/* Whether the files that `results` list are all in the target; if so, sets the receipt's "files".
 * A run that had no file to publish is never found. */
dc_status dc_commit_find_published(dc_commit *commit, json_object *results, json_object *receipt,
                                   bool *found, dc_error *err);

/* Finishes any pending commit, and gives the newest record of that name, or NULL. Its "receipt"
 * lists the run's "files". A job's record has "rowsGone" if another program has removed them all.
 */
dc_status dc_commit_find_record(dc_commit *commit, const char *name, json_object **record,
                                dc_error *err);
/* Files a record under a key's name, unless that key is taken. */
dc_status dc_commit_put_record(dc_commit *commit, const char *key_name, json_object *record,
                               dc_error *err);
/* One removal, with no lock and no sync. */
dc_status dc_commit_forget_record(dc_commit *commit, const dc_context *ctx, const char *job_name,
                                  const char *run, dc_error *err);

#endif
