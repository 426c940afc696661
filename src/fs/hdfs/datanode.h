/* Connections to DataNodes. */
#ifndef DC_FS_HDFS_DATANODE_H
#define DC_FS_HDFS_DATANODE_H

#include "fs/hdfs/client.h"

typedef enum dc_datanode_op {
    DC_DATANODE_WRITE = 80,
    DC_DATANODE_READ = 81,
    DC_DATANODE_TRANSFER = 86,
} dc_datanode_op;

/* Connects, with the protection that the cluster asks for. */
dc_status dc_datanode_connect(dc_hdfs *hdfs, const dc_context *ctx, const Hdfs__DatanodeId *node,
                              const Hdfs__Token *token, dc_channel **out, dc_error *err);
/* The step of connecting that may replace `*channel`, which stays the caller's. */
dc_status dc_datanode_secure(dc_hdfs *hdfs, const dc_context *ctx, const Hdfs__DatanodeId *node,
                             const Hdfs__Token *token, dc_channel **channel, dc_error *err);

/* A refusal is a failure too, but sets `reply`, which lives in `arena`. */
dc_status dc_datanode_request(dc_hdfs *hdfs, dc_channel *channel, const dc_deadline *deadline,
                              dc_datanode_op op, const ProtobufCMessage *request, dc_arena *arena,
                              Hdfs__OpReply **reply, dc_error *err);
/* An outcome other than success, in words that follow the DataNode's name. */
const char *dc_datanode_outcome_text(Hdfs__Outcome outcome);

/* How much of a block that is still being written may be read. */
dc_status dc_datanode_visible_size(dc_hdfs *hdfs, const dc_context *ctx,
                                   const Hdfs__DatanodeId *node, const Hdfs__LocatedBlock *located,
                                   uint64_t *out, dc_error *err);

/* Whether another DataNode might do better. */
static inline bool dc_datanode_is_at_fault(dc_code status)
{
    return dc_failure_may_pass(status) || status == DC_ERR_CORRUPT || status == DC_ERR_LIMIT ||
           status == DC_ERR_DENIED;
}

/* Readers try a DataNode that has failed lately only after the others. */
void dc_datanode_suspect(dc_hdfs *hdfs, const Hdfs__DatanodeId *node);
bool dc_datanode_is_suspect(dc_hdfs *hdfs, const Hdfs__DatanodeId *node);

#endif
