#include "cli/report_flags.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/report_file.h"
#include "app/report_paths.h"

static const char *const report_flags[] = {"log", "receipt", "rejects", "pack"};

static bool has_flag(const dc_flag *flags, const char *name)
{
    for (const dc_flag *flag = flags; flag && flag->name; flag++)
        if (strcmp(flag->name, name) == 0) return true;
    return false;
}

static const char *given_path(const dc_call *call, const char *flag)
{
    return has_flag(call->command->flags, flag) || has_flag(dc_common_flags, flag)
               ? dc_call_value(call, flag)
               : NULL;
}

/* A command that has no rejects to write, such as verify, only reads its receipt. */
static const char *written_path(const dc_call *call, const char *flag)
{
    bool is_read = strcmp(flag, "receipt") == 0 && !has_flag(call->command->flags, "rejects");
    return is_read ? NULL : given_path(call, flag);
}

static bool takes_job(const dc_call *call)
{
    return has_flag(call->command->flags, "define-file");
}

static bool is_among(const char *path, dc_strings others)
{
    for (size_t i = 0; i < others.count; i++)
        if (others.items[i] && dc_is_same_file(path, others.items[i])) return true;
    return false;
}

static dc_status check_command_line(const dc_call *call, const char *flag, dc_error *err)
{
    const char *path = written_path(call, flag), *site = getenv("DECANT_CONFIG");
    if (!path) return DC_OK;
    if (is_among(path, call->operands) ||
        (takes_job(call) && is_among(path, dc_call_values(call, "define-file"))) ||
        is_among(path, (dc_strings){&site, 1})) {
        dc_error_set(err, DC_ERR_CONFIG,
                     "--%s names \"%s\", which this command reads, so it is not overwritten", flag,
                     path);
        return dc_error_hint(err, "Give --%s a path of its own.", flag);
    }
    for (size_t i = 0; i < DC_COUNT(report_flags); i++) {
        const char *other = given_path(call, report_flags[i]);
        if (!other || report_flags[i] == flag || !dc_is_same_file(path, other)) continue;
        dc_error_set(err, DC_ERR_CONFIG, "--%s and --%s name the same file, \"%s\"", flag,
                     report_flags[i], path);
        return dc_error_hint(err, "Give each a path of its own.");
    }
    return DC_OK;
}

dc_status dc_report_flags_start(dc_report_flags *reports, dc_error *err)
{
    const dc_call *call = reports->call;
    for (size_t i = 0; i < DC_COUNT(report_flags); i++)
        DC_TRY(check_command_line(call, report_flags[i], err));
    struct stat info;
    const char *receipt = written_path(call, "receipt"), *log = dc_call_value(call, "log");
    reports->receipt_size = receipt && stat(receipt, &info) == 0 ? info.st_size : -1;

    if (!log) return DC_OK;
    if (!takes_job(call)) return dc_log_file_open(log, &reports->log->copy, err);
    reports->log->copy = open_memstream(&reports->held, &reports->held_size);
    reports->is_holding = reports->log->copy != NULL;
    return reports->is_holding ? DC_OK : dc_fail_memory(err);
}

static dc_status stop_holding(dc_report_flags *reports, bool keeps, dc_error *err)
{
    if (!reports->is_holding) return DC_OK;
    FILE **copy = &reports->log->copy;
    (void)fclose(*copy);
    *copy = NULL;
    reports->is_holding = false;
    dc_code st = keeps ? dc_log_file_open(dc_call_value(reports->call, "log"), copy, err) : DC_OK;
    if (*copy && reports->held) (void)fputs(reports->held, *copy);
    free(reports->held);
    return st;
}

dc_status dc_report_flags_check_job(void *user, json_object *root, dc_error *err)
{
    dc_report_flags *reports = user;
    dc_code st = DC_OK;
    for (size_t i = 0; i < DC_COUNT(report_flags); i++) {
        const char *flag = report_flags[i], *path = written_path(reports->call, flag);
        dc_error refusal;
        bool is_sound = !path || dc_report_path_check(flag, path, root, &refusal) == DC_OK;
        if (strcmp(flag, "log") == 0) st = stop_holding(reports, is_sound, err);
        if (strcmp(flag, "receipt") == 0) reports->is_receipt_refused = !is_sound;
        if (is_sound || st != DC_OK) continue;
        *err = refusal;
        st = refusal.code;
    }
    return st;
}

/* A receipt is begun before its job is read, so one in a wrong place has to be taken back. */
static void take_back_receipt(const dc_report_flags *reports)
{
    char *path = realpath(dc_call_value(reports->call, "receipt"), NULL);
    if (path && reports->receipt_size < 0) (void)unlink(path);
    if (path && reports->receipt_size == 0 && truncate(path, 0) != 0)
        dc_cli_log_print(reports->log, DC_LOG_WARN, "could not empty the receipt again");
    free(path);
}

void dc_report_flags_end(dc_report_flags *reports)
{
    dc_error err;
    if (stop_holding(reports, true, &err) != DC_OK)
        dc_cli_log_print(reports->log, DC_LOG_WARN, err.message);
    if (reports->is_receipt_refused) take_back_receipt(reports);
    if (reports->log->copy) (void)fclose(reports->log->copy);
    reports->log->copy = NULL;
}
