/* The files that --log, --receipt, --rejects and --pack name. None may be a file that the command
 * reads, a target of its job, or one of the others. */
#ifndef DC_CLI_REPORT_FLAGS_H
#define DC_CLI_REPORT_FLAGS_H

#include <sys/types.h>

#include "cli/command.h"

/* Set `call` and `log`, and zero the rest. It must stay in place. */
typedef struct dc_report_flags {
    const dc_call *call;
    dc_cli_log *log;
    /* Until the job has been read, nobody knows its files, and the log's copy waits in memory. */
    bool is_holding;
    char *held;
    size_t held_size;
    off_t receipt_size; /* before the command; -1 if there was no such file */
    bool is_receipt_refused;
} dc_report_flags;

/* Checks the command line, and starts the log's copy. */
dc_status dc_report_flags_start(dc_report_flags *reports, dc_error *err);
/* The `check` of a dc_job_gate, whose user is a dc_report_flags. */
dc_status dc_report_flags_check_job(void *user, json_object *root, dc_error *err);
/* Closes the log's copy. Call it whether or not the start failed. */
void dc_report_flags_end(dc_report_flags *reports);

#endif
