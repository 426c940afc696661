#include "engine/job.h"

#include "base/json_keys.h"
#include "base/yaml.h"
#include "engine/constant.h"
#include "engine/datax_habits.h"
#include "engine/secrets.h"
#include "engine/variables.h"

/* The file's objects, found level by level. */
typedef struct parts {
    json_object *job, *common, *core;
    json_object *setting, *content, *column;
    json_object *reader, *writer, *transformers;
    json_object *speed, *error_limit;
    int64_t channels;
    dc_rate rate;
    int64_t dirty_rows;
    const char *dirty_share;
    bool dry_run;
} parts;

#define PART(member) .offset = offsetof(parts, member)

static const dc_option plugin_options[] = {
    {"name", .type = DC_OPT_STRING, .flags = DC_OPT_REQUIRED,
     .offset = offsetof(dc_job_plugin, name), .help = "The plugin's name."},
    {"parameter", .type = DC_OPT_OBJECT, .offset = offsetof(dc_job_plugin, parameters),
     .help = "The plugin's options."},
    {0},
};

static const dc_option content_options[] = {
    {"reader", .type = DC_OPT_OBJECT, .flags = DC_OPT_REQUIRED, .members = plugin_options,
     PART(reader), .help = "Where the rows come from."},
    {"writer", .type = DC_OPT_OBJECT, .flags = DC_OPT_REQUIRED, .members = plugin_options,
     PART(writer), .help = "Where the rows go. Columns match the reader's by position."},
    {"transformer", .type = DC_OPT_LIST, .members = dc_transformer_options, PART(transformers),
     .help = "Edits and filters, applied in order."},
    {0},
};

static const dc_option speed_options[] = {
    {"channel", .type = DC_OPT_INT, .min = -1, .max = INT32_MAX, PART(channels),
     .help = "How many tasks run at once, up to 1024. Without it one does, which keeps the rows "
             "in order."},
    {"byte", .type = DC_OPT_INT, PART(rate.bytes), .help = "The job's most bytes per second."},
    {"record", .type = DC_OPT_INT, PART(rate.rows), .help = "The job's most rows per second."},
    {0},
};

static const dc_option error_limit_options[] = {
    {"record", .type = DC_OPT_INT, .max = INT64_MAX, PART(dirty_rows),
     .help = "The job fails once more rows than this are dirty. It overrides percentage."},
    {"percentage", .type = DC_OPT_STRING, PART(dirty_share),
     .help = "The job fails if more than this share of the rows, from 0 to 1, is dirty."},
    {0},
};

const dc_option dc_job_setting_options[] = {
    {"speed", .type = DC_OPT_OBJECT, .members = speed_options, PART(speed),
     .help = "Parallelism and rate limits."},
    {"errorLimit", .type = DC_OPT_OBJECT, .members = error_limit_options, PART(error_limit),
     .help = "How many dirty rows may be skipped. Without it, the first one stops the job."},
    {"dryRun", .type = DC_OPT_BOOL, PART(dry_run),
     .help = "Checks the job and connects, but copies nothing."},
    {0},
};

static const dc_option job_options[] = {
    {"content", .type = DC_OPT_LIST, .flags = DC_OPT_REQUIRED, .members = content_options,
     PART(content), .help = "A list of one copy: its reader, writer and transformers."},
    {"setting", .type = DC_OPT_OBJECT, PART(setting), .help = "Settings of the whole job."},
    {0},
};

static const dc_option common_options[] = {
    {"column", .type = DC_OPT_OBJECT, .members = dc_common_column_options, PART(column),
     .help = "The time zone and the formats of dates."},
    {0},
};

const dc_option dc_job_file_options[] = {
    {"job", .type = DC_OPT_OBJECT, .flags = DC_OPT_REQUIRED, .members = job_options, PART(job),
     .help = "A job file is an object with the key \"job\"."},
    {"common", .type = DC_OPT_OBJECT, .members = common_options, PART(common),
     .help = "Conventions for values."},
    {"core", .type = DC_OPT_OBJECT, PART(core),
     .help = "DataX's engine settings. Only transport.channel.speed matters here: its byte and "
             "record limit each channel, and the job's limit over them is the number of channels."},
    {0},
};

static dc_status read_part(dc_job *job, const dc_option *table, json_object *object,
                           const char *where, void *out, dc_error *err)
{
    if (dc_options_read(table, object, &job->arena, out, err) == DC_OK) return DC_OK;
    return dc_error_context(err, "%s", where);
}

static dc_status read_content(dc_job *job, parts *p, dc_error *err)
{
    size_t entries = dc_json_count(p->content);
    if (entries != 1) {
        dc_error_set(err, DC_ERR_CONFIG, "job.content has %zu entries, not one", entries);
        if (entries == 0) return DC_ERR_CONFIG;
        return dc_error_hint(err, "DataX runs only the first. Remove the others, or give each a "
                                  "job file of its own.");
    }
    DC_TRY(read_part(job, content_options, dc_json_item(p->content, 0), "job.content", p, err));
    DC_TRY(read_part(job, plugin_options, p->reader, "job.content.reader", &job->reader, err));
    DC_TRY(read_part(job, plugin_options, p->writer, "job.content.writer", &job->writer, err));
    if (dc_datax_spell_out_times(p->setting, job->writer.parameters, &job->arena,
                                 &job->plain_parameters, err) != DC_OK)
        return dc_error_context(err, "%s", job->writer.name);
    if (job->plain_parameters) job->writer.parameters = job->plain_parameters;

    job->transformer_count = dc_json_count(p->transformers);
    job->transformers =
        dc_arena_alloc(&job->arena, job->transformer_count, sizeof(const dc_transformer *));
    if (!job->transformers) return dc_fail_memory(err);
    for (size_t i = 0; i < job->transformer_count; i++)
        if (dc_transformer_read(dc_json_item(p->transformers, i), &job->rules, &job->arena,
                                &job->transformers[i], err) != DC_OK)
            return dc_error_context(err, "transformer %zu", i + 1);
    return DC_OK;
}

/* DataX's rule: where the job and its channels both have a limit, their ratio decides. */
static int64_t channels_for(int64_t job_limit, int64_t channel_limit)
{
    return job_limit > 0 && channel_limit > 0 ? job_limit / channel_limit : INT64_MAX;
}

static dc_status read_speed(dc_job *job, parts *p, dc_error *err)
{
    DC_TRY(read_part(job, speed_options, p->speed, "job.setting.speed", p, err));
    job->job_rate = p->rate;

    parts core = {0};
    json_object *channel = dc_json_member(dc_json_member(p->core, "transport"), "channel");
    DC_TRY(read_part(job, speed_options, dc_json_member(channel, "speed"),
                     "core.transport.channel.speed", &core, err));
    job->channel_rate = core.rate;

    int64_t channels = DC_MIN(channels_for(p->rate.bytes, core.rate.bytes),
                              channels_for(p->rate.rows, core.rate.rows));
    if (channels == INT64_MAX) channels = p->channels;
    job->channels = (size_t)DC_MIN(DC_MAX(channels, 1), DC_MAX_CHANNELS);
    return DC_OK;
}

static dc_status read_error_limit(dc_job *job, parts *p, dc_error *err)
{
    p->dirty_rows = -1;
    DC_TRY(read_part(job, error_limit_options, p->error_limit, "job.setting.errorLimit", p, err));
    job->error_limit = (dc_error_limit){.rows = p->dirty_rows, .share = -1};
    if (p->dirty_rows >= 0 || !p->dirty_share || p->dirty_share[0] == '\0') return DC_OK;

    static const dc_type billionths = {.kind = DC_DECIMAL, .precision = 10, .scale = 9};
    const dc_cast_rules rules = {.rounding = DC_ROUND_HALF_UP};
    dc_column share = {0};
    dc_code st = dc_constant_parse(p->dirty_share, &billionths, &rules, &share, err);
    if (st == DC_OK) job->error_limit.share = DC_VALUES(&share, int64_t)[0];
    dc_column_release(&share);
    if (st == DC_ERR_MEMORY) return st;
    if (job->error_limit.share >= 0 && job->error_limit.share <= DC_SHARE_ONE) return DC_OK;
    dc_error_set(err, DC_ERR_CONFIG, "option \"percentage\" must be from 0 to 1, not \"%.80s\"",
                 p->dirty_share);
    return dc_error_context(err, "job.setting.errorLimit");
}

static dc_status read_root(const dc_context *ctx, dc_job *job, dc_error *err)
{
    parts p = {0};
    DC_TRY(dc_options_read(dc_job_file_options, job->root, &job->arena, &p, err));
    DC_TRY(read_part(job, job_options, p.job, "job", &p, err));
    DC_TRY(read_part(job, common_options, p.common, "common", &p, err));
    DC_TRY(read_part(job, dc_job_setting_options, p.setting, "job.setting", &p, err));
    job->dry_run = p.dry_run;

    DC_TRY(dc_options_check_keys((const dc_option *const[]){dc_job_file_options, NULL}, job->root,
                                 "the job file", ctx->log, err));
    DC_TRY(dc_options_check_keys(
        (const dc_option *const[]){dc_job_setting_options, dc_cast_options, NULL}, p.setting,
        "job.setting", ctx->log, err));

    DC_TRY(dc_cast_rules_init(p.column, p.setting, &job->arena, &job->rules, err));
    if (job->like_datax) DC_TRY(dc_datax_assume_defaults(&job->rules, &job->arena, err));
    DC_TRY(read_speed(job, &p, err));
    DC_TRY(read_error_limit(job, &p, err));
    return read_content(job, &p, err);
}

dc_status dc_job_parse(dc_slice text, bool yaml, dc_strings definitions, dc_job *job, dc_error *err)
{
    *job = (dc_job){.variables = json_object_new_object()};
    job->text = (dc_slice){dc_arena_copy(&job->arena, text), text.size};
    if (!job->variables || !job->text.data) return dc_fail_memory(err);

    dc_buf expanded = {0}, converted = {0};
    dc_code st = dc_variables_expand(text, yaml, definitions, &expanded, job->variables, err);
    if (st == DC_OK && yaml)
        st = dc_yaml_to_json(dc_buf_slice(&expanded), DC_JOB_MAX_BYTES, &converted, err);
    if (st == DC_OK)
        st = yaml ? dc_json_parse(dc_buf_slice(&converted), &job->root, err)
                  : dc_json_parse_written(dc_buf_slice(&expanded), &job->root, err);
    if (st == DC_OK) st = dc_variables_check_unset(job->root, job->variables, err);
    dc_buf_release(&converted);
    dc_buf_release(&expanded);
    return st;
}

dc_status dc_job_check(const dc_context *ctx, dc_job *job, dc_error *err)
{
    DC_TRY(dc_secrets_find_in_job(job->root, job->variables, job->text, ctx->log, err));
    return read_root(ctx, job, err);
}

dc_status dc_job_read(const dc_context *ctx, dc_slice text, dc_strings definitions, dc_job *job,
                      dc_error *err)
{
    DC_TRY(dc_job_parse(text, false, definitions, job, err));
    return dc_job_check(ctx, job, err);
}

dc_status dc_job_take(const dc_context *ctx, json_object *root, bool like_datax, dc_job *job,
                      dc_error *err)
{
    *job = (dc_job){.root = root, .like_datax = like_datax, .variables = json_object_new_object()};
    return job->root && job->variables ? dc_job_check(ctx, job, err) : dc_fail_memory(err);
}

void dc_job_release(dc_job *job)
{
    json_object_put(job->root);
    json_object_put(job->plain_parameters);
    json_object_put(job->variables);
    dc_arena_release(&job->arena);
    *job = (dc_job){0};
}

bool dc_job_conceals(const dc_job *job, size_t column)
{
    for (size_t i = 0; job && i < job->transformer_count; i++)
        if (dc_transformer_conceals(job->transformers[i]) &&
            (column == DC_WHOLE_ROW || column == dc_transformer_column(job->transformers[i])))
            return true;
    return false;
}
