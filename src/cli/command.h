/* Commands and their flags, as data. One table drives parsing and help. */
#ifndef DC_CLI_COMMAND_H
#define DC_CLI_COMMAND_H

#include "app/report_paths.h"
#include "app/site.h"
#include "base/context.h"
#include "cli/log.h"

/* DataX's. */
enum {
    DC_EXIT_OK = 0,
    DC_EXIT_FAILED = 1,
    DC_EXIT_USAGE = 2,
    DC_EXIT_STOPPED = 143,
};

/* A table ends with {0}. */
typedef struct dc_flag {
    const char *name;  /* without its dashes */
    char letter;       /* or 0 */
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
} dc_flag;

typedef struct dc_call dc_call;

typedef struct dc_command {
    const char *name;
    const char *operands; /* as help shows them */
    size_t min_operands;
    size_t max_operands;
    const char *summary;
    const char *details; /* whole sentences, in lines; or NULL */
    const dc_flag *flags;
    const char *examples; /* a line each */
    /* A failure is printed by the caller, and DC_ERR_USAGE is a wrong call. */
    dc_status (*run)(const dc_context *ctx, const dc_call *call, dc_error *err);
} dc_command;

/* A command line, parsed. */
struct dc_call {
    const dc_command *command;
    dc_strings operands;
    dc_strings *values; /* per flag: the command's, then the common ones */
    dc_arena arena;
    /* While it runs. */
    const dc_site_file *site;
    const dc_cli_log *log;
    dc_job_gate gate;
};

/* Ends with NULL. */
extern const dc_command *const dc_commands[];
/* The flags that every command takes. */
extern const dc_flag dc_common_flags[];

/* `argv[0]` is skipped. Release the call whether or not this fails. */
dc_status dc_call_parse(const dc_command *command, int argc, char **argv, dc_call *call,
                        dc_error *err);
void dc_call_release(dc_call *call);

/* All that was given for a flag, in order; a switch's value is "". */
dc_strings dc_call_values(const dc_call *call, const char *flag);
/* The last of them, or NULL. */
const char *dc_call_value(const dc_call *call, const char *flag);
/* Reads the count that a flag or an operand, `what`, was given. */
dc_status dc_call_number(const char *text, const char *what, size_t *out, dc_error *err);

#endif
