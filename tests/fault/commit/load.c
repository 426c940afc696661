#include "load.h"

#include <stdio.h>

#include "base/system.h"
#include "check.h"
#include "commit/staging.h"

static const dc_context ctx;

void load_old_table(disk *d)
{
    disk_init(d);
    disk_put(d, TABLE "/ord__1", "a");
    disk_put(d, TABLE "/ord__2", "b");
    disk_put(d, TABLE "/other__1", "o");
    disk_put(d, TABLE "/y=1/p=x/000000_0", "c");
}

/* Stands for a metastore. It must only hear of files that are in place. */
static dc_status register_partitions(void *user, const dc_context *context, json_object *step,
                                     dc_error *err)
{
    disk *d = user;
    char rows[64];
    assert_non_null(strstr(disk_rows(d, TABLE, rows), dc_json_text(step, "rows")));
    DC_TRY(d->fs.ops->make_folder(&d->fs, context, "/registered", err));
    return d->fs.ops->sync_folder(&d->fs, context, "/", err);
}

dc_commit_spec load_spec(disk *d, const load *job)
{
    return (dc_commit_spec){
        .fs = &d->fs,
        .ctx = &ctx,
        .target = job->target ? job->target : TABLE,
        .staging_path = job->staging_path,
        .create_path = job->target != NULL,
        .folder = job->partitioned ? NULL : "",
        .rule = {.action = job->action, .scope = job->scope, .file_name = "ord"},
        .to_trash = job->to_trash,
        .runner = {register_partitions, d},
    };
}

dc_code load_task(dc_fs *fs, json_object *state, size_t task, const char *folder, char row,
                  json_object **result, dc_error *err)
{
    char attempt[DC_UUID_SIZE];
    char name[64];
    assert_int_equal(dc_random_uuid(attempt, err), DC_OK);
    (void)snprintf(name, sizeof name, "ord__%s", attempt);

    dc_staging staging = {fs, &ctx, state};
    dc_output *output = NULL;
    *result = json_object_new_object();
    dc_code st = dc_staging_create(&staging, name, &output, err);
    if (st == DC_OK) st = dc_output_write(output, &row, 1, err);
    if (st == DC_OK) st = dc_output_finish(output, err);
    dc_output_free(output);
    if (st == DC_OK) st = dc_staging_add_file(*result, folder, name, 1, 1, err);
    return st == DC_OK ? dc_staging_store_result(&staging, task, attempt, result, err) : st;
}

static dc_status plan_registration(void *user, const dc_step_plan *plan, dc_error *err)
{
    return dc_json_set_text(plan->step, "rows", user, err);
}

static dc_code copy_and_publish(disk *d, const load *job, dc_commit *commit,
                                dc_publication *publication, dc_commit_phase *phase, dc_error *err)
{
    for (size_t task = 0; job->rows[task]; task++) {
        char folder[16] = "";
        if (job->partitioned) (void)snprintf(folder, sizeof folder, "y=1/p=%c", job->rows[task]);
        json_object *result = NULL;
        dc_code st =
            load_task(&d->fs, publication->state, task, folder, job->rows[task], &result, err);
        json_object_array_add(publication->results, result);
        DC_TRY(st);
    }
    if (job->partitioned)
        publication->planner = (dc_step_planner){plan_registration, (void *)job->rows};
    return dc_commit_publish(commit, publication, phase, err);
}

static void assert_lists_files(json_object *receipt, const load *job)
{
    assert_int_equal(dc_json_count(dc_json_member(receipt, "files")), strlen(job->rows));
}

/* The engine's steps, up to its last act. `*found` is the record of an earlier run. */
static outcome load_once(disk *d, const load *job, dc_commit *commit, dc_publication *p,
                         json_object **found)
{
    dc_error err;
    if (p->key_name && dc_commit_find_record(commit, p->key_name, found, &err) != DC_OK)
        return FAILED;
    if (!*found && p->job_name && dc_commit_find_record(commit, p->job_name, found, &err) != DC_OK)
        return FAILED;
    if (*found) {
        assert_lists_files(dc_json_member(*found, "receipt"), job);
        return ALREADY_DONE;
    }
    dc_commit_run run = {dc_json_text(p->record, "run"), job->rows};
    dc_commit_phase phase = DC_PHASE_STAGING;
    dc_code st = dc_commit_prepare(commit, &run, p->state, &err);
    if (st == DC_OK) st = copy_and_publish(d, job, commit, p, &phase, &err);
    if (st == DC_OK && phase == DC_PHASE_COMMITTED) {
        assert_lists_files(p->receipt, job);
        return SUCCEEDED;
    }
    dc_commit_abort(commit, &ctx, p->state);
    return phase == DC_PHASE_DUPLICATE ? ALREADY_DONE
           : phase == DC_PHASE_STAGING ? FAILED
                                       : PENDING;
}

outcome load_run(disk *d, const load *job)
{
    dc_error err;
    dc_commit_spec spec = load_spec(d, job);
    dc_commit *commit = NULL;
    if (dc_commit_new(&spec, &commit, &err) != DC_OK) return FAILED;

    char id[DC_UUID_SIZE];
    char job_name[16];
    assert_ok(dc_random_uuid(id, &err));
    (void)snprintf(job_name, sizeof job_name, "job-%s", job->rows);
    dc_publication p = {
        .ctx = &ctx,
        .state = json_object_new_object(),
        .results = json_object_new_array(),
        .receipt = json_object_new_object(),
        .record = json_object_new_object(),
        .job_name = job->action == DC_RULE_REPLACE ? NULL : job_name,
        .key_name = job->key,
    };
    json_object_object_add(p.record, "run", json_object_new_string(id));
    json_object *found = NULL;
    outcome result = load_once(d, job, commit, &p, &found);
    if (result <= ALREADY_DONE && p.job_name &&
        dc_commit_forget_record(commit, &ctx, job_name, found ? dc_json_text(found, "run") : id,
                                &err) != DC_OK)
        result = UNACKNOWLEDGED;
    json_object_put(found);
    json_object_put(p.record);
    json_object_put(p.receipt);
    json_object_put(p.results);
    json_object_put(p.state);
    dc_commit_free(commit);
    return result;
}

dc_code load_recover(disk *d, size_t *finished)
{
    dc_error err;
    dc_recovery recovery = {.runner = {register_partitions, d}};
    dc_code st = dc_commit_recover_tree(&ctx, &d->fs, "/w", &recovery, &err);
    *finished = recovery.finished;
    return st;
}

void assert_rows(const disk *d, const char *expected)
{
    char rows[64];
    assert_string_equal(disk_rows(d, TABLE, rows), expected);
}
