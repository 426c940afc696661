/* Where the log goes, and what its lines look like. */
#ifndef DC_CLI_LOG_H
#define DC_CLI_LOG_H

#include <stdio.h>

#include "base/log.h"

#define DC_ERASE_LINE "\x1B[K" /* from the cursor on */

/* Ready when zeroed. */
typedef struct dc_cli_log {
    bool like_datax; /* on standard output, in DataX's layout */
    bool terminal;   /* a progress bar may be on the cursor's line */
    FILE *copy;      /* or NULL */
    /* Lays a line out in another way than ours, or NULL. */
    void (*print_line)(const struct dc_cli_log *log, dc_log_level level, const char *message);
} dc_cli_log;

/* A dc_log_printer, whose user is a dc_cli_log. */
void dc_cli_log_print(void *user, dc_log_level level, const char *message);
/* Writes to where the log goes, with no prefix and no masking. */
void dc_cli_log_printf(const dc_cli_log *log, const char *format, ...) DC_PRINTF(2);

#endif
