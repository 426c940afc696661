#include "engine/retry.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/row_hash.h"
#include "engine/workers.h"

enum {
    RECORD_VERSION = 1
};

static bool has_text(const json_object *object, const char *key, const char *text)
{
    const char *own = dc_json_text(object, key);
    return own && strcmp(own, text) == 0;
}

static bool has_key(const dc_retry *retry)
{
    return retry->plan->key_digest[0] != '\0';
}

static void note_run(const json_object *record, char out[DC_UUID_SIZE])
{
    (void)snprintf(out, DC_UUID_SIZE, "%s", dc_json_text(record, "run"));
}

static void make_names(dc_retry *retry)
{
    (void)snprintf(retry->job_name, DC_RECORD_NAME_SIZE, "job-%.32s", retry->plan->job_digest);
    (void)snprintf(retry->key_name, DC_RECORD_NAME_SIZE, "key-%.32s", retry->plan->key_digest);
}

static dc_status find_record(const dc_copy *copy, const char *name, json_object **out,
                             dc_error *err)
{
    *out = NULL;
    DC_TRY(copy->committer->records->find(copy->committer_self, name, out, err));
    if (!*out) return DC_OK;
    int64_t version = dc_json_int(*out, "version");
    if (version == RECORD_VERSION && dc_json_text(*out, "run")) return DC_OK;
    json_object_put(*out);
    *out = NULL;
    return dc_fail(err, DC_ERR_UNSUPPORTED,
                   "the commit record %s of %s is damaged, or has version %" PRId64
                   " where this decant reads version %d",
                   name, copy->target.name, version, RECORD_VERSION);
}

/* False if a task has no such hash. */
static bool add_up_hashes(const dc_plan *plan, bool of_input, char out[DC_ROW_HASH_TEXT_SIZE])
{
    dc_uint128 sum = 0;
    for (size_t i = 0; i < plan->task_count; i++) {
        json_object *result = plan->results[i];
        const char *text = of_input ? dc_json_text(result, "inputHash")
                                    : dc_json_text(dc_json_member(result, "tally"), "rowHash");
        dc_uint128 hash;
        if (!text || !dc_row_hash_parse(text, &hash)) return false;
        sum += hash;
    }
    dc_row_hash_print(sum, out);
    return true;
}

/* A journal of the first release has only the hash of the rows as they were written. */
static dc_status compare_rows(const dc_retry *retry, json_object *record, bool *same, dc_error *err)
{
    const dc_copy *copy = retry->copy;
    const char *of_input = dc_json_text(record, "inputHash");
    const char *earlier =
        of_input ? of_input : dc_json_text(dc_json_member(record, "receipt"), "rowHash");
    if (!earlier) return DC_OK;
    copy->job->hashed |= !of_input;

    dc_info(copy->ctx, "an earlier run of this job committed, but did not end; reading the source "
                       "to see whether it has the same rows");
    dc_plan rehearsal = *retry->plan;
    rehearsal.state = NULL;
    rehearsal.results = calloc(rehearsal.task_count, sizeof(json_object *));
    if (!rehearsal.results) return dc_fail_memory(err);
    dc_dirty_policy every_row = {.limit = {.rows = INT64_MAX, .share = -1}};
    dc_code st = dc_workers_run(
        &(dc_assignment){copy, &rehearsal, .dirty = &every_row, .tap = &(dc_row_tap){0}}, err);
    char hash[DC_ROW_HASH_TEXT_SIZE];
    *same = st == DC_OK && add_up_hashes(&rehearsal, of_input != NULL, hash) &&
            strcmp(hash, earlier) == 0;
    for (size_t i = 0; i < rehearsal.task_count; i++) json_object_put(rehearsal.results[i]);
    free(rehearsal.results);
    return st;
}

static dc_status fail_undecided(const dc_retry *retry, json_object *record, bool rows_are_gone,
                                dc_error *err)
{
    json_object *rows = dc_json_member(dc_json_member(record, "receipt"), "rows");
    dc_error_set(err, DC_ERR_EXISTS,
                 "an earlier run of this job committed %" PRId64 " rows to %s and was cut off "
                 "before it could report that. %s; nothing was copied",
                 dc_json_int(rows, "written"), retry->copy->target.name,
                 rows_are_gone
                     ? "Another program has since moved or deleted its files"
                     : "The input has changed since, so this run may be its retry or a new load");
    return dc_error_hint(err, "Check the target. To add the present input to it, run the job with "
                              "--run-key and a key that is new.");
}

/* Whether `record`, which is this job's, stands for the load that this run would make. */
static dc_status judge(dc_retry *retry, json_object *record, bool *is_retry, dc_error *err)
{
    const dc_copy *copy = retry->copy;
    *is_retry = has_text(record, "run", retry->plan->id);
    /* Under a key, the user has said that a load with another key is another load. */
    if (*is_retry || copy->target.idempotent || (has_key(retry) && dc_json_text(record, "key")))
        return DC_OK;
    if (copy->reader->input == DC_INPUT_FILES)
        *is_retry = has_text(record, "fingerprint", retry->plan->fingerprint);
    else
        DC_TRY(compare_rows(retry, record, is_retry, err));
    bool rows_are_gone = *is_retry && dc_json_member(record, "rowsGone");
    *is_retry &= !rows_are_gone;
    return *is_retry || has_key(retry) ? DC_OK : fail_undecided(retry, record, rows_are_gone, err);
}

static dc_status find_by_job(dc_retry *retry, json_object **out, dc_error *err)
{
    const dc_copy *copy = retry->copy;
    json_object *record;
    DC_TRY(find_record(copy, retry->job_name, &record, err));
    if (!record) return DC_OK;
    bool is_retry = false;
    dc_code st = judge(retry, record, &is_retry, err);
    if (st == DC_OK && is_retry && has_key(retry))
        st = copy->committer->records->put(copy->committer_self, retry->key_name, record, err);
    if (st == DC_OK) note_run(record, is_retry ? retry->answered_run : retry->outdated_run);
    if (st == DC_OK && is_retry) *out = json_object_get(record);
    json_object_put(record);
    return st;
}

dc_status dc_retry_find(dc_retry *retry, json_object **record, dc_error *err)
{
    const dc_copy *copy = retry->copy;
    *record = NULL;
    if (!copy->committer->records) {
        if (!has_key(retry)) return DC_OK;
        return dc_fail(err, DC_ERR_UNSUPPORTED,
                       "%s cannot store a run's key, so it takes no --run-key",
                       copy->writer->plugin.name);
    }
    make_names(retry);
    if (has_key(retry)) DC_TRY(find_record(copy, retry->key_name, record, err));
    if (!*record) {
        bool is_resumed = retry->plan->state != NULL;
        return !copy->target.idempotent || is_resumed ? find_by_job(retry, record, err) : DC_OK;
    }
    note_run(*record, retry->answered_run);
    if (dc_json_text(*record, "job") && !has_text(*record, "job", retry->plan->job_digest))
        dc_warn(copy->ctx, "%s took this --run-key from another job, or with other variables",
                copy->target.name);
    return DC_OK;
}

dc_status dc_retry_copy_counts(json_object *from, json_object *to, dc_error *err)
{
    static const char *const keys[] = {"rows", "bytes", "columns", "rowHash", "transformerErrors",
                                       "files"};
    for (size_t i = 0; i < DC_COUNT(keys); i++) {
        json_object *value = dc_json_member(from, keys[i]);
        if (value) DC_TRY(dc_json_set_take(to, keys[i], json_object_get(value), err));
    }
    return DC_OK;
}

dc_status dc_retry_make_record(dc_retry *retry, bool durable, json_object *receipt,
                               json_object **record, dc_record_names *names, dc_error *err)
{
    const dc_plan *plan = retry->plan;
    const dc_target *target = &retry->copy->target;
    *record = json_object_new_object();
    *names = (dc_record_names){.key = has_key(retry) ? retry->key_name : NULL};
    /* A resumed run whose staging is gone must learn whether its commit took it. */
    if (retry->copy->committer->records &&
        (!target->idempotent || (durable && target->delivery == DC_DELIVERY_STAGED))) {
        names->job = retry->job_name;
        memcpy(retry->answered_run, plan->id, DC_UUID_SIZE);
    }

    json_object *counts;
    char hash[DC_ROW_HASH_TEXT_SIZE];
    DC_TRY(dc_json_set_text(*record, "decant", "commit", err));
    DC_TRY(dc_json_set_int(*record, "version", RECORD_VERSION, err));
    DC_TRY(dc_json_set_text(*record, "run", plan->id, err));
    DC_TRY(dc_json_set_text(*record, "job", plan->job_digest, err));
    DC_TRY(dc_json_set_text(*record, "fingerprint", plan->fingerprint, err));
    if (names->key) DC_TRY(dc_json_set_text(*record, "key", names->key, err));
    if (add_up_hashes(plan, true, hash)) DC_TRY(dc_json_set_text(*record, "inputHash", hash, err));
    DC_TRY(dc_json_ensure(*record, "receipt", json_type_object, &counts, err));
    return dc_retry_copy_counts(receipt, counts, err);
}

void dc_retry_forget(const dc_retry *retry, const dc_context *ctx)
{
    const dc_copy *copy = retry->copy;
    const char *runs[] = {retry->outdated_run, retry->answered_run};
    for (size_t i = 0; i < DC_COUNT(runs); i++) {
        dc_error err;
        if (runs[i][0] && copy->committer->records->forget(copy->committer_self, ctx,
                                                           retry->job_name, runs[i], &err) != DC_OK)
            dc_warn(ctx,
                    "the load is complete, but its commit record may have stayed, and the job's "
                    "next run would then count as a retry: %s",
                    err.message);
    }
}
