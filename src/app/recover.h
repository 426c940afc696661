/* decant recover: finishes the commits that were cut off in a table. */
#ifndef DC_APP_RECOVER_H
#define DC_APP_RECOVER_H

#include "commit/recover.h"

/* `parameters` holds the keys of a cluster, such as hadoopConfig and metastoreUri, and may be NULL.
 * The caller sets only `gives_up` in `recovery`. */
dc_status dc_recover(const dc_context *ctx, const char *url, json_object *parameters,
                     dc_recovery *recovery, dc_error *err);

#endif
