#include "app/steps.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "app/report_file.h"
#include "engine/durable.h"
#include "engine/plan_file.h"

enum {
    HOLD_TICK_MS = 200
};

static void wait_for_end_of_input(const dc_context *ctx)
{
    char ignored[BUFSIZ];
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    while (!dc_context_cancelled(ctx))
        if (poll(&input, 1, HOLD_TICK_MS) > 0 && read(STDIN_FILENO, ignored, sizeof ignored) <= 0)
            return;
}

dc_status dc_step_plan(dc_run *run, bool hold, dc_error *err)
{
    DC_TRY(dc_durable_plan(run, stdout, err));
    if (!hold || run->state == DC_STATE_COMMITTED) return DC_OK;
    /* The end of our output tells the caller that the plan is whole. */
    if (!freopen("/dev/null", "w", stdout))
        return dc_fail_errno(err, errno, "could not close standard output");
    wait_for_end_of_input(run->copy->ctx);
    return DC_OK;
}

static dc_status open_input(const char *path, FILE **out, dc_error *err)
{
    *out = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    return *out ? DC_OK : dc_fail_errno(err, errno, "could not open \"%s\"", path);
}

static void close_input(FILE *file)
{
    if (file != stdin) (void)fclose(file);
}

static dc_status read_plan(dc_run *run, const char *path, size_t only_task, dc_error *err)
{
    FILE *file;
    DC_TRY(open_input(path, &file, err));
    dc_code st = dc_durable_load(run, file, only_task, err);
    close_input(file);
    return st == DC_OK ? DC_OK : dc_error_context(err, "plan \"%s\"", path);
}

static dc_status read_results(dc_run *run, const char *path, dc_error *err)
{
    FILE *file;
    size_t cut_bytes;
    DC_TRY(open_input(path, &file, err));
    dc_code st = dc_plan_read_progress(file, &run->plan, &cut_bytes, err);
    close_input(file);
    if (st == DC_OK && cut_bytes > 0) st = dc_fail(err, DC_ERR_CORRUPT, "the last line has no end");
    return st == DC_OK ? DC_OK : dc_error_context(err, "results \"%s\"", path);
}

dc_status dc_step_task(dc_run *run, const char *plan_path, size_t task, dc_error *err)
{
    DC_TRY(read_plan(run, plan_path, task, err));
    dc_report_stream_protect(stdout); /* a result holds its task's dirty rows */
    return dc_durable_task(run, task, stdout, err);
}

/* All tasks are read, since telling a retry may mean reading the source. */
dc_status dc_step_commit(dc_run *run, const char *plan_path, dc_strings result_paths, dc_error *err)
{
    DC_TRY(read_plan(run, plan_path, DC_ALL_TASKS, err));
    for (size_t i = 0; i < result_paths.count; i++)
        DC_TRY(read_results(run, result_paths.items[i], err));
    return dc_durable_commit(run, err);
}

dc_status dc_step_abort(dc_run *run, const char *plan_path, dc_error *err)
{
    DC_TRY(read_plan(run, plan_path, 0, err));
    return dc_run_discard(run, err);
}
