#include "app/check.h"

#include <errno.h>

#include "app/check/columns.h"
#include "app/check/offline.h"
#include "app/define_file.h"
#include "app/text_file.h"
#include "base/readable.h"

typedef enum verdict {
    RUNS,
    FAILS,
    UNSURE,
    VERDICT_COUNT,
} verdict;

typedef struct report {
    const dc_check_request *request;
    FILE *out;
    size_t verdicts[VERDICT_COUNT];
    size_t differing[DC_MAX_DIFFERENCES]; /* jobs */
} report;

/* One job. It has a log of its own, so that its warnings and its secrets stay with it. */
typedef struct examination {
    report *report;
    dc_context ctx;
    dc_loaded_job loaded;
    dc_buf definitions; /* of const char *: the stand-ins, then the caller's */
    size_t placeholder_count;
    dc_buf text;     /* what goes under the verdict */
    dc_buf messages; /* from the log, and after that */
    bool lost;       /* memory ran out in the log */
    dc_arena arena;
} examination;

static void keep_message(void *user, dc_log_level level, const char *message)
{
    examination *job = user;
    dc_error ignored;
    job->lost |= dc_buf_printf(&job->messages, &ignored, "%s: %s\n",
                               level == DC_LOG_WARN ? "warning" : "error", message) != DC_OK;
}

static dc_status add_placeholders(examination *job, dc_job_source *source, dc_error *err)
{
    dc_strings given = source->definitions;
    DC_TRY(dc_define_files_read(source->define_files, &job->arena, &given, err));
    source->define_files = (dc_strings){0};
    dc_buf text = {0};
    dc_code st = dc_load_text(source->path, "the job", DC_JOB_MAX_BYTES, &text, err);
    if (st == DC_OK)
        st = dc_placeholders_make(dc_buf_slice(&text), given, &job->arena, &job->definitions, err);
    dc_buf_release(&text);
    DC_TRY(st);
    job->placeholder_count = DC_BUF_COUNT(&job->definitions, const char *);
    DC_TRY(dc_buf_append(&job->definitions, (const void *)given.items,
                         given.count * sizeof(const char *), err));
    source->definitions = (dc_strings){DC_BUF_ITEMS(&job->definitions, const char *),
                                       job->placeholder_count + given.count};
    return DC_OK;
}

static dc_status list_placeholders(examination *job, dc_error *err)
{
    for (size_t i = 0; i < job->placeholder_count; i++) {
        const char *definition = DC_BUF_ITEMS(&job->definitions, const char *)[i];
        DC_TRY(dc_buf_printf(&job->text, err, "%s%.*s%s", i == 0 ? "made-up values for: " : ", ",
                             (int)strcspn(definition, "="), definition,
                             i + 1 == job->placeholder_count ? "\n" : ""));
    }
    return DC_OK;
}

static dc_status list_differences(examination *job, dc_error *err)
{
    dc_outline outline;
    DC_TRY(dc_outline_read(&job->loaded.copy, &outline, err));
    size_t found = 0;
    for (size_t i = 0; dc_differences[i].name; i++) {
        if (!dc_differences[i].applies(&outline)) continue;
        job->report->differing[i]++;
        DC_TRY(dc_buf_printf(&job->text, err, "%s%s",
                             found++ ? ", " : "may differ from DataX: ", dc_differences[i].name));
    }
    return found > 0 ? dc_buf_append_text(&job->text, "\n", err) : DC_OK;
}

static dc_status examine(examination *job, const char *path, dc_error *err)
{
    const dc_check_request *request = job->report->request;
    dc_job_source source = request->source;
    source.path = path;
    if (request->offline && strcmp(path, "-") != 0) DC_TRY(add_placeholders(job, &source, err));
    DC_TRY(list_placeholders(job, err));
    DC_TRY(dc_load_job(&job->ctx, &source, &job->loaded, err));
    if (request->offline) return list_differences(job, err);
    DC_TRY(dc_copy_connect(&job->loaded.copy, err));
    return dc_check_columns(&job->loaded.copy, &job->text, err);
}

/* A failure is no verdict if a made-up value may have caused it, as the 1 in: not "1". */
static verdict judge(const examination *job, dc_code st, const dc_error *failure)
{
    if (st == DC_OK) return RUNS;
    bool shows = strstr(failure->message, "\"1\"") || strstr(failure->message, "stand-in") ||
                 strstr(failure->context, "connection[") || strstr(failure->message, "absolute");
    return job->placeholder_count > 0 && shows ? UNSURE : FAILS;
}

static void print_indented(const char *text, FILE *out)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        fprintf(out, "  %.*s\n", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

static dc_status print_verdict(examination *job, const char *path, verdict outcome, dc_error *err)
{
    static const char *const words[] = {"will run", "will not run", "cannot tell without -D"};
    dc_buf line = {0};
    const dc_copy *copy = &job->loaded.copy;
    dc_code st = dc_append_readable(&line, dc_slice_of(path), true, err);
    if (st == DC_OK) st = dc_buf_printf(&line, err, ": %s", words[outcome]);
    if (st == DC_OK && outcome == RUNS)
        st = dc_buf_printf(&line, err, " (%s to %s)", copy->reader->plugin.name,
                           copy->writer->plugin.name);
    if (st == DC_OK) {
        fprintf(job->report->out, "%s\n", dc_buf_text(&line));
        print_indented(dc_buf_text(&job->text), job->report->out);
        print_indented(dc_buf_text(&job->messages), job->report->out);
    }
    dc_buf_release(&line);
    return st;
}

static dc_status check_job(const dc_context *ctx, report *all, const char *path, dc_error *err)
{
    examination job = {.report = all, .ctx = *ctx};
    DC_TRY(dc_log_new(DC_LOG_WARN, keep_message, &job, &job.ctx.log, err));
    dc_error failure;
    dc_code st = examine(&job, path, &failure);
    verdict outcome = judge(&job, st, &failure);
    if (st != DC_OK) dc_log_failure(job.ctx.log, DC_LOG_ERROR, &failure);
    all->verdicts[outcome]++;

    st = job.lost ? dc_fail_memory(err) : dc_context_check(ctx, err);
    if (st == DC_OK) st = print_verdict(&job, path, outcome, err);
    dc_loaded_job_release(&job.loaded);
    dc_log_free(job.ctx.log);
    dc_buf_release(&job.definitions);
    dc_buf_release(&job.text);
    dc_buf_release(&job.messages);
    dc_arena_release(&job.arena);
    return st;
}

static void print_totals(const report *all)
{
    for (size_t i = 0; dc_differences[i].name; i++) {
        const dc_difference *difference = &dc_differences[i];
        size_t jobs = all->differing[i];
        if (jobs == 0) continue;
        fprintf(all->out, "\n%s (%zu job%s)\n  %s\n", difference->name, jobs, jobs == 1 ? "" : "s",
                difference->meaning);
        if (difference->remedy) fprintf(all->out, "  For DataX's values: %s\n", difference->remedy);
    }
    size_t count = all->request->paths.count;
    if (count > 1) fprintf(all->out, "\n%zu of %zu jobs will run\n", all->verdicts[RUNS], count);
}

dc_status dc_check(const dc_context *ctx, const dc_check_request *request, FILE *out, dc_error *err)
{
    report all = {.request = request, .out = out};
    for (size_t i = 0; i < request->paths.count; i++)
        DC_TRY(check_job(ctx, &all, request->paths.items[i], err));
    print_totals(&all);
    if (fflush(out) != 0) return dc_fail_errno(err, errno, "could not write the output");

    size_t failing = all.verdicts[FAILS], unsure = all.verdicts[UNSURE];
    if (failing > 0)
        return dc_fail(err, DC_ERR_CONFIG, "%zu job%s will not run", failing,
                       failing == 1 ? "" : "s");
    if (unsure == 0) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "%zu job%s could not be checked", unsure,
                   unsure == 1 ? "" : "s");
}
