/* HDFS through its own protocols. README.md tells how the parts fit. */
#ifndef DC_FS_HDFS_HDFS_H
#define DC_FS_HDFS_HDFS_H

#include "fs/hdfs/state.h"

/* `dial` makes every connection; it is dc_channel_dial except in tests. */
dc_status dc_hdfs_new(const dc_context *ctx, dc_slice authority, json_object *parameters,
                      dc_hdfs_dialer *dial, dc_fs **out, dc_error *err);

#endif
