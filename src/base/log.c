#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct dc_log {
    pthread_mutex_t lock;
    dc_log_level threshold;
    dc_log_printer *print;
    void *user;
    dc_mask mask;
    dc_buf line;
};

dc_status dc_log_new(dc_log_level threshold, dc_log_printer *print, void *user, dc_log **out,
                     dc_error *err)
{
    dc_log *log = malloc(sizeof *log);
    if (!log) return dc_fail_memory(err);
    *log = (dc_log){
        .lock = PTHREAD_MUTEX_INITIALIZER, .threshold = threshold, .print = print, .user = user};
    *out = log;
    return DC_OK;
}

void dc_log_free(dc_log *log)
{
    if (!log) return;
    dc_mask_release(&log->mask);
    dc_buf_release(&log->line);
    free(log);
}

dc_status dc_log_add_secret(dc_log *log, const char *secret, dc_error *err)
{
    if (!log) return DC_OK;
    pthread_mutex_lock(&log->lock);
    dc_code st = dc_mask_add(&log->mask, secret, false, err);
    pthread_mutex_unlock(&log->lock);
    return st;
}

dc_status dc_log_hide_value(dc_log *log, json_object *value, dc_error *err)
{
    if (!log) return DC_OK;
    pthread_mutex_lock(&log->lock);
    dc_code st = dc_mask_hide(&log->mask, value, err);
    pthread_mutex_unlock(&log->lock);
    return st;
}

dc_status dc_log_mask(dc_log *log, dc_slice text, dc_buf *out, dc_error *err)
{
    if (!log) return dc_buf_append(out, text.data, text.size, err);
    pthread_mutex_lock(&log->lock);
    dc_code st = dc_mask_apply(&log->mask, text, false, out, err);
    pthread_mutex_unlock(&log->lock);
    return st;
}

dc_status dc_log_use_mask(dc_log *log, dc_status (*use)(dc_mask *mask, void *user, dc_error *err),
                          void *user, dc_error *err)
{
    dc_mask empty = {0};
    if (log) pthread_mutex_lock(&log->lock);
    dc_code st = use(log ? &log->mask : &empty, user, err);
    if (log) pthread_mutex_unlock(&log->lock);
    dc_mask_release(&empty);
    return st;
}

void dc_log_write(dc_log *log, dc_log_level level, const char *format, ...)
{
    if (!log || level < log->threshold) return;

    char *message;
    va_list args;
    va_start(args, format);
    if (vasprintf(&message, format, args) < 0) message = NULL;
    va_end(args);

    dc_error ignored;
    pthread_mutex_lock(&log->lock);
    log->line.size = 0;
    bool masked = message && dc_mask_apply(&log->mask, dc_slice_of(message), false, &log->line,
                                           &ignored) == DC_OK;
    log->print(log->user, level, masked ? dc_buf_text(&log->line) : "out of memory");
    pthread_mutex_unlock(&log->lock);
    free(message);
}

void dc_log_failure(dc_log *log, dc_log_level level, const dc_error *failure)
{
    dc_log_write(log, level, "%s%s%s%s%s", failure->message,
                 failure->context[0] ? "\n  context: " : "", failure->context,
                 failure->hint[0] ? "\n  hint: " : "", failure->hint);
}
