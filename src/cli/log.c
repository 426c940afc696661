#include "cli/log.h"

#include <stdarg.h>

void dc_cli_log_printf(const dc_cli_log *log, const char *format, ...)
{
    FILE *files[] = {log->like_datax ? stdout : stderr, log->copy};
    for (size_t i = 0; i < DC_COUNT(files) && files[i]; i++) {
        va_list arguments;
        va_start(arguments, format);
        vfprintf(files[i], format, arguments);
        va_end(arguments);
        (void)fflush(files[i]);
    }
}

void dc_cli_log_print(void *user, dc_log_level level, const char *message)
{
    static const char *const prefixes[] = {"debug: ", "", "warning: ", "error: "};
    const dc_cli_log *log = user;
    if (log->print_line) {
        log->print_line(log, level, message);
        return;
    }
    flockfile(stderr);
    if (log->terminal) fputs(DC_ERASE_LINE, stderr);
    dc_cli_log_printf(log, "%s%s\n", prefixes[level], message);
    funlockfile(stderr);
}
