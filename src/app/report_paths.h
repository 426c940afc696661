/* Keeps a log, a receipt, rejects or a packed job off the files that the job reads or writes. */
#ifndef DC_APP_REPORT_PATHS_H
#define DC_APP_REPORT_PATHS_H

#include "base/json.h"

/* Sees a job as soon as it has been parsed, and may refuse it. Does nothing when zeroed. */
typedef struct dc_job_gate {
    dc_status (*check)(void *user, json_object *root, dc_error *err);
    void *user;
} dc_job_gate;

/* Whether both paths lead to one regular file, or would create the same file. */
bool dc_is_same_file(const char *a, const char *b);

/* Fails if the file that `flag` names is a local input or target of the job `root`, or would be
 * taken for one. */
dc_status dc_report_path_check(const char *flag, const char *path, json_object *root,
                               dc_error *err);

#endif
