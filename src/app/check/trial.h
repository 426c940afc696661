/* What can happen to the values of each column. Samples go through the job's own casts and
 * transformers, and through a rehearsal of its writer, and their notes tell. */
#ifndef DC_APP_CHECK_TRIAL_H
#define DC_APP_CHECK_TRIAL_H

#include "app/check/samples.h"
#include "engine/copy.h"

/* Phrases, each given once. Ready when zeroed. */
typedef struct dc_risks {
    dc_buf phrases; /* of const char * */
    dc_arena text;
} dc_risks;

dc_status dc_risks_add(dc_risks *risks, dc_error *err, const char *format, ...) DC_PRINTF(3);
void dc_risks_release(dc_risks *risks);

typedef struct dc_trial_column {
    dc_sample_request samples;
    bool untried; /* its values are the server's own, which the target takes as they are */
    int scale;    /* to which the target rounds, or -1 */
    dc_risks risks;
} dc_trial_column;

/* Adds to the risks of `columns`, one for each of `stored`. Fails where a run would for its types.
 */
dc_status dc_trial_run(const dc_copy *copy, const dc_schema *stored, dc_trial_column *columns,
                       dc_error *err);

#endif
