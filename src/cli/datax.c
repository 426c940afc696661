#include "cli/datax.h"

#include <inttypes.h>
#include <time.h>

#include "base/system.h"

enum {
    REPORT_MS = 10000,
    ZONE_SECONDS = 8 * 3600, /* DataX's clock, whatever the host's */
    LABEL_CHARACTERS = 26,
    VALUE_CHARACTERS = 19,
    HAN_BYTES = 3,
};

typedef struct text {
    char chars[40];
} text;

static const char *const labels[] = {"任务启动时刻", "任务结束时刻", "任务总计耗时", "任务平均流量",
                                     "记录写入速度", "读出记录总数", "读写失败总数"};

static text time_text(int64_t unix_ms)
{
    text out;
    struct tm fields;
    (void)strftime(out.chars, sizeof out.chars, "%F %T",
                   gmtime_r(&(time_t){unix_ms / 1000 + ZONE_SECONDS}, &fields));
    return out;
}

static text count_text(int64_t count, const char *unit)
{
    text out;
    (void)snprintf(out.chars, sizeof out.chars, "%" PRId64 "%s", count, unit);
    return out;
}

static text byte_rate_text(int64_t bytes)
{
    static const char *const units[] = {"KB/s", "MB/s", "GB/s", "TB/s"};
    if (bytes < 1024) return count_text(bytes, "B/s");
    size_t unit = 0;
    double rate = (double)bytes / 1024;
    for (; rate >= 1024 && unit + 1 < DC_COUNT(units); unit++) rate /= 1024;
    text out;
    (void)snprintf(out.chars, sizeof out.chars, "%.2f%s", rate, units[unit]);
    return out;
}

static const char *find_label(const char *message)
{
    const char *first = NULL;
    for (size_t i = 0; i < DC_COUNT(labels); i++) {
        const char *found = strstr(message, labels[i]);
        if (found && (!first || found < first)) first = found;
    }
    return first;
}

void dc_datax_print_line(const dc_cli_log *log, dc_log_level level, const char *message)
{
    static const char *const names[] = {"DEBUG", "INFO", "WARN", "ERROR"};
    int64_t now_ms = dc_unix_time_ms();
    flockfile(stdout); /* streamwriter's rows go there too */
    dc_cli_log_printf(log, "%s.%03d [job-0] %-5s decant - ", time_text(now_ms).chars,
                      (int)(now_ms % 1000), names[level]);
    /* A job or a row that holds a label must not pass for the summary, so a space breaks it. */
    for (const char *label; (label = find_label(message)); message = label + HAN_BYTES)
        dc_cli_log_printf(log, "%.*s ", (int)(label + HAN_BYTES - message), message);
    dc_cli_log_printf(log, "%s\n", message);
    funlockfile(stdout);
}

static void echo_job(void *user, json_object *masked)
{
    const dc_datax_run *run = user;
    dc_buf job = {0};
    dc_error err;
    if (dc_json_print(masked, true, &job, &err) == DC_OK)
        dc_info(run->ctx, "\n%s", dc_buf_text(&job));
    dc_buf_release(&job);
}

/* No task waits for another, and the bytes of dirty rows are not counted. */
static void report(void *user, const dc_snapshot *now)
{
    dc_datax_run *run = user;
    int64_t elapsed_ms = dc_clock_ms() - run->reported_ms;
    if (elapsed_ms < REPORT_MS && !now->last) return;
    int64_t seconds = DC_MAX(elapsed_ms / 1000, 1);
    dc_info(run->ctx,
            "Total %" PRId64 " records, %" PRId64 " bytes | Speed %s, %" PRId64
            " records/s | Error %" PRId64 " records, 0 bytes |  All Task WaitWriterTime 0.000s |  "
            "All Task WaitReaderTime 0.000s | Percentage %.2f%%",
            now->rows, now->bytes,
            byte_rate_text(DC_MAX(now->bytes - run->reported.bytes, 0) / seconds).chars,
            DC_MAX(now->rows - run->reported.rows, 0) / seconds, now->dirty,
            100.0 * (double)now->tasks_done / (double)now->task_count);
    run->reported = *now;
    run->reported_ms += elapsed_ms;
}

void dc_datax_start(dc_datax_run *run, dc_run_request *request)
{
    run->started_unix_ms = dc_unix_time_ms();
    run->started_ms = run->reported_ms = dc_clock_ms();
    request->observer = (dc_observer){report, run};
    request->show_job = echo_job;
    dc_info(run->ctx, "decant " DC_VERSION ", in place of DataX");
}

static void print_figure(const dc_datax_run *run, const char *label, text value)
{
    int characters = 0;
    for (const char *at = label; *at; at++) characters += (*at & 0xC0) != 0x80;
    dc_cli_log_printf(run->log, "%s%*s: %*s\n", label, LABEL_CHARACTERS - characters, "",
                      VALUE_CHARACTERS, value.chars);
}

static void print_summary(const dc_datax_run *run, json_object *receipt)
{
    json_object *rows = dc_json_member(receipt, "rows");
    int64_t elapsed_ms = dc_clock_ms() - run->started_ms;
    int64_t seconds = DC_MAX(elapsed_ms / 1000, 1);
    int64_t read = dc_json_int(rows, "read"), filtered = dc_json_int(rows, "filtered");
    const text values[] = {
        time_text(run->started_unix_ms),
        time_text(run->started_unix_ms + elapsed_ms),
        count_text(elapsed_ms / 1000, "s"),
        byte_rate_text(dc_json_int(receipt, "bytes") / seconds),
        count_text(dc_json_int(rows, "written") / seconds, "rec/s"),
        count_text(read - filtered, ""),
        count_text(dc_json_int(rows, "dirty"), ""),
    };
    for (size_t i = 0; i < DC_COUNT(labels); i++) print_figure(run, labels[i], values[i]);

    if (!dc_json_member(receipt, "transformerErrors")) return;
    int64_t errors = dc_json_int(receipt, "transformerErrors");
    print_figure(run, "Transformer成功记录总数", count_text(read - errors, ""));
    print_figure(run, "Transformer失败记录总数", count_text(errors, ""));
    print_figure(run, "Transformer过滤记录总数", count_text(filtered, ""));
}

void dc_datax_end(const dc_datax_run *run, bool succeeded, json_object *receipt)
{
    if (!succeeded) {
        dc_log_write(run->ctx->log, DC_LOG_ERROR, "经DataX智能分析,该任务最可能的错误原因是:");
        return;
    }
    if (strcmp(dc_json_text(receipt, "status"), "dry_run") == 0) return;
    int64_t dirty = dc_json_int(dc_json_member(receipt, "rows"), "dirty");
    if (dirty > 0)
        dc_warn(run->ctx, "%" PRId64 " dirty row%s not written", dirty,
                dirty == 1 ? " was" : "s were");
    dc_info(run->ctx, "DataX jobId [%s] completed successfully.", run->job_id ? run->job_id : "0");
    print_summary(run, receipt);
}
