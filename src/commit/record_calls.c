/* The calls of commit.h that find, put and forget commit records. */
#include "commit/cleanup.h"
#include "commit/journal.h"
#include "commit/record.h"
#include "commit/run.h"

static dc_status find_job_path(dc_store *store, const char *name, const char **out, dc_error *err)
{
    const char *prefix = dc_arena_printf(&store->arena, DC_OWN_PREFIX "%s-", name);
    if (!prefix) return dc_fail_memory(err);
    dc_buf entries = {0};
    dc_code st = dc_store_list(store, store->target, &entries, err);
    const dc_file_info *newest = NULL;
    for (size_t i = 0; st == DC_OK && i < DC_BUF_COUNT(&entries, dc_file_info); i++) {
        const dc_file_info *entry = &DC_BUF_ITEMS(&entries, dc_file_info)[i];
        if (dc_name_after(entry->name, prefix) &&
            (!newest || entry->modified_ms > newest->modified_ms))
            newest = entry;
    }
    *out = newest ? dc_store_path(store, store->target, "%s", newest->name) : NULL;
    if (newest && !*out) st = dc_fail_memory(err);
    dc_buf_release(&entries);
    return st;
}

static dc_status add_files(dc_store *store, json_object *document, bool is_job, dc_error *err)
{
    json_object *record = dc_json_member(document, "record");
    json_object *folders = dc_json_member(document, "folders");
    json_object *receipt = NULL;
    DC_TRY(dc_json_ensure(record, "receipt", json_type_object, &receipt, err));
    if (json_object_object_length(folders) == 0) return DC_OK;
    DC_TRY(dc_journal_list_files(store, folders, "publish", receipt, "files", err));
    if (!is_job) return DC_OK;
    dc_file_census census;
    DC_TRY(dc_journal_count_files(store, folders, "publish", &census, err));
    return census.present == 0 ? dc_json_set_bool(record, "rowsGone", true, err) : DC_OK;
}

dc_status dc_commit_find_record(dc_commit *commit, const char *name, json_object **record,
                                dc_error *err)
{
    dc_store *store = &commit->store;
    *record = NULL;
    DC_TRY(dc_cleanup_run(store, &(dc_cleanup){.runner = commit->spec.runner}, err));
    bool is_job = dc_name_after(name, DC_JOB_NAME_PREFIX) != NULL;
    const char *path = NULL;
    if (is_job)
        DC_TRY(find_job_path(store, name, &path, err));
    else
        path = dc_record_key_path(store, name);
    if (is_job && !path) return DC_OK;

    json_object *document = NULL;
    DC_TRY(dc_record_read(store, path, &document, err));
    dc_code st = document ? add_files(store, document, is_job, err) : DC_OK;
    if (st == DC_OK) *record = json_object_get(dc_json_member(document, "record"));
    json_object_put(document);
    return st;
}

static dc_status put_locked(dc_lock *lock, const char *key_name, json_object *record,
                            json_object *journal, dc_error *err)
{
    json_object *folders = NULL;
    DC_TRY(dc_json_set_text(journal, "keyName", key_name, err));
    DC_TRY(dc_json_set_take(journal, "record", json_object_get(record), err));
    DC_TRY(dc_json_ensure(journal, "folders", json_type_object, &folders, err));
    return dc_record_store(lock, journal, err);
}

dc_status dc_commit_put_record(dc_commit *commit, const char *key_name, json_object *record,
                               dc_error *err)
{
    dc_lock lock;
    DC_TRY(dc_lock_acquire(&commit->store, commit->spec.ctx, &lock, err));
    json_object *journal = json_object_new_object();
    dc_code st = put_locked(&lock, key_name, record, journal, err);
    json_object_put(journal);
    dc_lock_release(&lock);
    return st;
}

dc_status dc_commit_forget_record(dc_commit *commit, const dc_context *ctx, const char *job_name,
                                  const char *run, dc_error *err)
{
    dc_store *store = &commit->store;
    store->ctx = ctx;
    return dc_store_remove(store, dc_record_job_path(store, job_name, run), false, err);
}
