#include "fs/hdfs/datanode.h"

#include <stdio.h>

#include "base/system.h"
#include "fs/hdfs/rpc.h"

enum {
    TRANSFER_VERSION = 28
};

static dc_status dial(dc_hdfs *hdfs, const dc_context *ctx, const Hdfs__DatanodeId *node,
                      uint32_t port, dc_address *address, dc_channel **out, dc_error *err)
{
    const dc_hadoop_settings *settings = &hdfs->cluster.settings;
    address->port = (uint16_t)port;
    (void)snprintf(address->host, sizeof address->host, "%s",
                   settings->dial_by_name ? node->host : node->ip);
    dc_deadline deadline =
        dc_deadline_in(ctx, DC_MIN(settings->connect_timeout_ms, settings->socket_timeout_ms));
    dc_code st = hdfs->dial(address, &deadline, out, err);
    if (st != DC_ERR_DISCONNECTED && st != DC_ERR_CONFIG) return st;
    dc_error_set_hint(err,
                      "This host must reach the DataNodes, and now dials them by %s. "
                      "dfs.client.use.datanode.hostname changes that.",
                      settings->dial_by_name ? "name" : "IP address");
    return err->code = DC_ERR_DISCONNECTED;
}

dc_status dc_datanode_connect(dc_hdfs *hdfs, const dc_context *ctx, const Hdfs__DatanodeId *node,
                              const Hdfs__Token *token, dc_channel **out, dc_error *err)
{
    dc_address address;
    dc_channel *channel = NULL;
    DC_TRY(dial(hdfs, ctx, node, node->port, &address, &channel, err));
    dc_code st = dc_datanode_secure(hdfs, ctx, node, token, &channel, err);
    if (st == DC_OK)
        *out = channel;
    else
        dc_channel_free(channel);
    return st;
}

const char *dc_datanode_outcome_text(Hdfs__Outcome outcome)
{
    switch (outcome) {
    case HDFS__OUTCOME__BAD_CHECKSUM: return "received damaged data";
    case HDFS__OUTCOME__BAD_TOKEN: return "refused the block's access token";
    case HDFS__OUTCOME__RESTARTING: return "is restarting";
    default: return "reported an error";
    }
}

dc_status dc_datanode_request(dc_hdfs *hdfs, dc_channel *channel, const dc_deadline *deadline,
                              dc_datanode_op op, const ProtobufCMessage *request, dc_arena *arena,
                              Hdfs__OpReply **reply, dc_error *err)
{
    const char prefix[] = {0, TRANSFER_VERSION, (char)op};
    *reply = NULL;
    dc_code st = dc_wire_send(channel, deadline, (dc_slice){prefix, sizeof prefix}, request, err);
    if (st == DC_OK)
        st = dc_wire_take(channel, deadline, DC_PB_TYPE(op_reply), arena, (void *)reply, err);
    if (st == DC_ERR_DISCONNECTED && dc_hdfs_is_secure(hdfs) &&
        !hdfs->cluster.settings.data_protection.levels[0])
        dc_error_set_hint(err,
                          "If the cluster sets dfs.data.transfer.protection, the job must too.");
    if (st != DC_OK || (*reply)->outcome == HDFS__OUTCOME__SUCCESS) return st;

    const char *culprit = (*reply)->first_bad_link;
    const char *detail = (*reply)->message;
    return dc_fail(err, DC_ERR_TRANSIENT, "the DataNode %s %s%s%.*s",
                   culprit && *culprit ? culprit : channel->peer,
                   dc_datanode_outcome_text((*reply)->outcome), detail ? ": " : "",
                   detail ? (int)strcspn(detail, "\n") : 0, detail ? detail : "");
}

dc_status dc_datanode_visible_size(dc_hdfs *hdfs, const dc_context *ctx,
                                   const Hdfs__DatanodeId *node, const Hdfs__LocatedBlock *located,
                                   uint64_t *out, dc_error *err)
{
    static const char protocol[] = "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol";
    dc_address address;
    dc_channel *channel = NULL;
    DC_TRY(dial(hdfs, ctx, node, node->rpc_port, &address, &channel, err));

    dc_arena arena = {0};
    Hdfs__LengthReply *reply = NULL;
    bool intact = false;
    const dc_rpc_server server = {&address, protocol,
                                  dc_hdfs_is_secure(hdfs) ? located->token : NULL};
    const Hdfs__GetVisibleLength request = {DC_PB(get_visible_length), located->block};
    const dc_rpc_call call = {protocol,      "getReplicaVisibleLength",
                              &request.base, DC_PB_TYPE(length_reply),
                              &arena,        (void *)&reply};
    dc_code st = dc_rpc_greet(hdfs, ctx, &server, &channel, err);
    if (st == DC_OK) st = dc_rpc_exchange(hdfs, ctx, channel, &call, &intact, err);
    if (st == DC_OK) *out = reply->size;
    dc_channel_free(channel);
    dc_arena_release(&arena);
    return st;
}

void dc_datanode_suspect(dc_hdfs *hdfs, const Hdfs__DatanodeId *node)
{
    pthread_mutex_lock(&hdfs->lock);
    dc_hdfs_suspect *suspect = &hdfs->suspects[hdfs->suspect_count++ % DC_HDFS_MAX_SUSPECTS];
    (void)snprintf(suspect->uuid, sizeof suspect->uuid, "%s", node->uuid);
    suspect->until_ms = dc_clock_ms() + DC_HDFS_SUSPECT_MS;
    pthread_mutex_unlock(&hdfs->lock);
}

bool dc_datanode_is_suspect(dc_hdfs *hdfs, const Hdfs__DatanodeId *node)
{
    bool found = false;
    int64_t now_ms = dc_clock_ms();
    pthread_mutex_lock(&hdfs->lock);
    for (size_t i = 0; i < DC_MIN(hdfs->suspect_count, DC_HDFS_MAX_SUSPECTS); i++)
        found |= hdfs->suspects[i].until_ms > now_ms && !strcmp(hdfs->suspects[i].uuid, node->uuid);
    pthread_mutex_unlock(&hdfs->lock);
    return found;
}
