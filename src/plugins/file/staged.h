/* The calls that every writer of files answers in the same way, through the commit protocol. */
#ifndef DC_PLUGINS_FILE_STAGED_H
#define DC_PLUGINS_FILE_STAGED_H

#include "commit/commit.h"
#include "commit/staging.h"
#include "engine/plugin.h"

/* The first member of such a writer, whose address the calls below take as `plugin`. */
typedef struct dc_staged_writer {
    dc_commit_spec spec;     /* owns its file system */
    dc_step_planner planner; /* optional */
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

/* For dc_writer.committer. */
const dc_committer *dc_staged_committer(void *plugin, void **handle);

#endif
