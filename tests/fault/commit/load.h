/* Small jobs on a test disk. Each task writes one file that holds one letter, its row. */
#ifndef DC_TESTS_FAULT_COMMIT_LOAD_H
#define DC_TESTS_FAULT_COMMIT_LOAD_H

#include "commit/commit.h"
#include "commit/recover.h"
#include "disk.h"

#define TABLE "/w/t"

enum {
    PAST_LOCK_LEASE_MS = 2 * 60 * 1000,
    PAST_ALL_LEASES_MS = 60 * 60 * 1000,
};

typedef struct load {
    const char *name;
    const char *rows; /* also its fingerprint */
    dc_rule_action action;
    dc_rule_scope scope;
    const char *target; /* NULL for TABLE */
    const char *staging_path;
    bool partitioned; /* row x goes to the folder y=1/p=x, and the last step registers it */
    bool to_trash;
    const char *key;
    const char *after; /* the rows of the table */
} load;

typedef enum outcome {
    SUCCEEDED,
    ALREADY_DONE,
    FAILED,
    PENDING,
    UNACKNOWLEDGED, /* committed, but the record stays */
} outcome;

/* Holds a, b and c under our names, and o under another's. */
void load_old_table(disk *d);
dc_commit_spec load_spec(disk *d, const load *job);
outcome load_run(disk *d, const load *job);
dc_code load_recover(disk *d, size_t *finished);

/* Stages and records a task with one row. */
dc_code load_task(dc_fs *fs, json_object *state, size_t task, const char *folder, char row,
                  json_object **result, dc_error *err);

void assert_rows(const disk *d, const char *expected);

#endif
