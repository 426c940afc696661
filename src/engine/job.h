/* A job file, read and checked down to its plugins' parameters. */
#ifndef DC_ENGINE_JOB_H
#define DC_ENGINE_JOB_H

#include "base/context.h"
#include "transform/transform.h"

enum {
    DC_JOB_MAX_BYTES = 16 << 20,
    DC_MAX_CHANNELS = 1024,
    DC_SHARE_ONE = 1000000000, /* errorLimit.percentage is held in billionths */
};

typedef struct dc_job_plugin {
    const char *name;
    json_object *parameters;
} dc_job_plugin;

/* Per second. Zero or less is no limit. */
typedef struct dc_rate {
    int64_t bytes;
    int64_t rows;
} dc_rate;

/* -1 where the job sets none. */
typedef struct dc_error_limit {
    int64_t rows;
    int64_t share;
} dc_error_limit;

typedef struct dc_job {
    dc_arena arena;
    json_object *root;
    json_object *variables; /* those that the text uses */
    dc_slice text;          /* before they were put in; empty if the job was not parsed here */

    dc_job_plugin reader;
    dc_job_plugin writer;
    json_object *plain_parameters; /* the writer's, if DataX's habits had to be spelt out */
    const dc_transformer **transformers;
    size_t transformer_count;

    dc_cast_rules rules;
    size_t channels;
    dc_rate job_rate;
    dc_rate channel_rate;
    dc_error_limit error_limit;
    bool dry_run;
    bool like_datax; /* take DataX's defaults where ours differ; set before dc_job_check */

    /* Not in the file: a caller may set these before the plugins are configured. */
    size_t tasks_wanted; /* 0: one per channel */
    bool durable;
    bool detached;
    bool unsplit_text;
    bool sums_integers; /* a comparison wants their totals too */
    bool hashed;        /* a receipt or a comparison wants the hash of the rows */
} dc_job;

/* The keys of the file, and those of job.setting. */
extern const dc_option dc_job_file_options[];
extern const dc_option dc_job_setting_options[];

/* Sets the job's root and variables. `definitions` are "name=value". Release the job whether or not
 * this fails. */
dc_status dc_job_parse(dc_slice text, bool yaml, dc_strings definitions, dc_job *job,
                       dc_error *err);
/* Reads the rest from the root, and tells the log its secrets. */
dc_status dc_job_check(const dc_context *ctx, dc_job *job, dc_error *err);
/* Both, for JSON. */
dc_status dc_job_read(const dc_context *ctx, dc_slice text, dc_strings definitions, dc_job *job,
                      dc_error *err);
/* Checks a job that decant has built. It has no variables. */
dc_status dc_job_take(const dc_context *ctx, json_object *root, bool like_datax, dc_job *job,
                      dc_error *err);
void dc_job_release(dc_job *job);

/* Whether a transformer conceals that column, or with DC_WHOLE_ROW, any column. Its source's values
 * must then show nowhere, nor their total, which gives a few away. `job` may be NULL. */
bool dc_job_conceals(const dc_job *job, size_t column);

#endif
