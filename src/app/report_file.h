/* The files that a run reports to. They are opened first, so that a bad path moves no data.
 * They replace only an empty file or an older report of their own kind. Each may hold the values of
 * rows, so only its owner can read it. */
#ifndef DC_APP_REPORT_FILE_H
#define DC_APP_REPORT_FILE_H

#include <stdio.h>

#include "base/arena.h"
#include "base/json.h"

/* A name in `folder`, which it makes, for one run of the job at `job_path`. NULL when memory runs
 * out. */
const char *dc_report_file_name(const char *folder, const char *job_path, int64_t unix_ms,
                                const char *suffix, dc_arena *arena);

/* A regular file gets `receipt` at once, so that a job that is killed leaves no older success. */
dc_status dc_receipt_file_open(const char *path, json_object *receipt, FILE **out, dc_error *err);
/* Replaces the content, and syncs it. */
dc_status dc_receipt_file_write(FILE *file, const char *path, json_object *receipt, dc_error *err);

dc_status dc_receipt_file_read(const char *path, json_object **out, dc_error *err);

/* Empty. It replaces only a file of its kind, which is known by its first JSON key. */
dc_status dc_private_file_open(const char *path, const char *kind, const char *first_key,
                               FILE **out, dc_error *err);
/* To append to. It makes the folder. */
dc_status dc_log_file_open(const char *path, FILE **out, dc_error *err);
/* Does what it can for a file that a shell has opened for us, as with "> result.0". */
void dc_report_stream_protect(FILE *stream);

#endif
