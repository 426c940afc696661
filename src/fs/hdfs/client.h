/* The HDFS client's calls to the NameNode, and the files that it opens. */
#ifndef DC_FS_HDFS_CLIENT_H
#define DC_FS_HDFS_CLIENT_H

#include "fs/hdfs/state.h"

/* Calls the active NameNode. The reply lives in `arena`; `out` is the address of a pointer to it.
 */
dc_status dc_hdfs_ask(dc_hdfs *hdfs, const dc_context *ctx, const char *method,
                      const ProtobufCMessage *request, const ProtobufCMessageDescriptor *reply_type,
                      dc_arena *arena, void *out, dc_error *err);
/* The same, for a call whose reply is empty. */
dc_status dc_hdfs_tell(dc_hdfs *hdfs, const dc_context *ctx, const char *method,
                       const ProtobufCMessage *request, dc_error *err);
void dc_hdfs_hang_up(dc_hdfs *hdfs);

/* Fetched once. */
dc_status dc_hdfs_get_defaults(dc_hdfs *hdfs, const dc_context *ctx, dc_hdfs_defaults *out,
                               dc_error *err);

dc_status dc_hdfs_open(dc_fs *fs, const dc_context *ctx, const char *path, dc_input **out,
                       dc_error *err);
dc_status dc_hdfs_create(dc_fs *fs, const dc_context *ctx, const char *path, dc_output **out,
                         dc_error *err);

#endif
