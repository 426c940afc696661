/* The calls that every writer of files answers in the same way, through the commit protocol. */
#ifndef DC_PLUGINS_FILE_STAGED_H
#define DC_PLUGINS_FILE_STAGED_H

#include "commit/commit.h"
#include "commit/staging.h"
#include "engine/plugin.h"

/* The first member of such a writer, whose address the calls below take as `plugin`. */
typedef struct dc_staged_writer {
    dc_commit_spec spec; /* owns its file system */
    dc_commit *commit;
    const char *name; /* for dc_target */
} dc_staged_writer;

/* stagingPath, which fills a dc_staged_writer. */
extern const dc_option dc_staged_options[];

/* Reads those options. `default_fs` is NULL for local disk. */
dc_status dc_staged_configure(dc_staged_writer *self, const dc_plugin_setup *setup,
                              const char *default_fs, dc_error *err);
/* Once the spec is complete: checks its target. */
dc_status dc_staged_connect(dc_staged_writer *self, dc_arena *arena, dc_error *err);
void dc_staged_release(dc_staged_writer *self);

/* Whether `name` can start the names of a job's files. */
dc_status dc_staged_check_file_name(const char *name, dc_error *err);
/* How much each channel's open files may hold back. */
size_t dc_staged_sink_bytes(size_t channels);
dc_staging dc_staged_staging(const dc_staged_writer *self, const dc_attempt *attempt);

dc_status dc_staged_prepare(void *plugin, const dc_run_info *run, json_object *state,
                            dc_error *err);
dc_status dc_staged_record(void *plugin, const dc_attempt *attempt, json_object **result,
                           dc_error *err);
void dc_staged_abort(void *plugin, const dc_context *ctx, json_object *state, json_object *receipt,
                     dc_error *failure);
dc_status dc_staged_publish(dc_staged_writer *self, const dc_commit_request *request,
                            json_object *last_step, dc_commit_outcome *outcome, dc_error *err);
extern const dc_resume_calls dc_staged_resume_calls;

/* Those members of a dc_committer. */
#define DC_STAGED_CALLS                                                                            \
    .prepare = dc_staged_prepare, .store_result = dc_staged_record, .abort = dc_staged_abort,      \
    .resume = &dc_staged_resume_calls

#endif
