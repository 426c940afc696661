/* The log, which masks the secrets that it has been told of, as base/mask.h says. Thread safe. */
#ifndef DC_BASE_LOG_H
#define DC_BASE_LOG_H

#include "base/mask.h"

typedef enum dc_log_level {
    DC_LOG_DEBUG,
    DC_LOG_INFO,
    DC_LOG_WARN,
    DC_LOG_ERROR,
} dc_log_level;

typedef struct dc_log dc_log;

/* Shows one masked message, which has no final line end. Calls never overlap. */
typedef void dc_log_printer(void *user, dc_log_level level, const char *message);

dc_status dc_log_new(dc_log_level threshold, dc_log_printer *print, void *user, dc_log **out,
                     dc_error *err);
void dc_log_free(dc_log *log);

/* A NULL log drops messages and holds no secrets. */
void dc_log_write(dc_log *log, dc_log_level level, const char *format, ...) DC_PRINTF(3);
/* The message, then its context and hint on lines of their own. */
void dc_log_failure(dc_log *log, dc_log_level level, const dc_error *failure);

dc_status dc_log_add_secret(dc_log *log, const char *secret, dc_error *err);
/* Appends `text` with its secrets masked, for output that does not go through the log. */
dc_status dc_log_mask(dc_log *log, dc_slice text, dc_buf *out, dc_error *err);
/* Lends its mask to `use`, which must not log. A NULL log lends an empty one. */
dc_status dc_log_use_mask(dc_log *log, dc_status (*use)(dc_mask *mask, void *user, dc_error *err),
                          void *user, dc_error *err);
/* Has one value of a job masked wherever the job is shown. */
dc_status dc_log_hide_value(dc_log *log, json_object *value, dc_error *err);

#endif
