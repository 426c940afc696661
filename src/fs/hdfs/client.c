#include "fs/hdfs/client.h"

#include "fs/hdfs/rpc.h"

enum {
    MAX_CHUNK_BYTES = 64 * 1024
};

static const char protocol[] = "org.apache.hadoop.hdfs.protocol.ClientProtocol";

typedef struct namenode_call {
    dc_hdfs *hdfs;
    const dc_context *ctx;
    dc_rpc_call rpc;
} namenode_call;

/* A connection carries one call at a time, so there are as many as there are callers. */
static dc_channel *take_idle(dc_hdfs *hdfs, size_t namenode)
{
    dc_buf *idle = &hdfs->idle[namenode];
    dc_channel *channel = NULL;
    pthread_mutex_lock(&hdfs->lock);
    while (!channel && idle->size > 0) {
        idle->size -= sizeof(dc_channel *);
        channel = DC_BUF_ITEMS(idle, dc_channel *)[DC_BUF_COUNT(idle, dc_channel *)];
        if (!dc_channel_is_readable(channel)) break;
        dc_channel_free(channel); /* the server has closed it */
        channel = NULL;
    }
    pthread_mutex_unlock(&hdfs->lock);
    return channel;
}

static void keep_idle(dc_hdfs *hdfs, size_t namenode, dc_channel *channel)
{
    dc_error ignored;
    pthread_mutex_lock(&hdfs->lock);
    if (dc_buf_append(&hdfs->idle[namenode], (const void *)&channel, sizeof(dc_channel *),
                      &ignored) != DC_OK)
        dc_channel_free(channel);
    pthread_mutex_unlock(&hdfs->lock);
}

static dc_status connect_namenode(const namenode_call *call, size_t namenode, dc_channel **channel,
                                  dc_error *err)
{
    dc_cluster *cluster = &call->hdfs->cluster;
    const dc_rpc_server server = {&cluster->namenodes[namenode], protocol, cluster->token,
                                  cluster->kerberos};
    dc_deadline deadline = dc_deadline_in(call->ctx, cluster->settings.connect_timeout_ms);
    dc_code st = call->hdfs->dial(server.address, &deadline, channel, err);
    if (st == DC_ERR_CONFIG) return dc_cluster_fail_unknown_host(cluster, err);
    return st == DC_OK ? dc_rpc_greet(call->hdfs, call->ctx, &server, channel, err) : st;
}

static dc_code attempt_call(void *user, size_t namenode, int earlier, dc_error *err)
{
    namenode_call *call = user;
    dc_channel *channel = take_idle(call->hdfs, namenode);
    bool intact = false;
    call->rpc.retry_count = earlier;
    dc_code st = channel ? DC_OK : connect_namenode(call, namenode, &channel, err);
    if (st == DC_OK) {
        st = dc_rpc_exchange(call->hdfs, call->ctx, channel, &call->rpc, &intact, err);
        if (st == DC_ERR_DISCONNECTED) st = err->code = DC_ERR_IN_DOUBT;
    }
    if (intact)
        keep_idle(call->hdfs, namenode, channel);
    else
        dc_channel_free(channel);
    return st;
}

dc_status dc_hdfs_ask(dc_hdfs *hdfs, const dc_context *ctx, const char *method,
                      const ProtobufCMessage *request, const ProtobufCMessageDescriptor *reply_type,
                      dc_arena *arena, void *out, dc_error *err)
{
    /* Every try has the same number, so that a rename whose reply was lost is not done twice. */
    namenode_call call = {hdfs, ctx, {protocol, method, request, reply_type, arena, out}};
    call.rpc.id = (int32_t)(hdfs->next_call++ & INT32_MAX);
    return dc_cluster_call(&hdfs->cluster, ctx, attempt_call, &call, err);
}

dc_status dc_hdfs_tell(dc_hdfs *hdfs, const dc_context *ctx, const char *method,
                       const ProtobufCMessage *request, dc_error *err)
{
    dc_arena arena = {0};
    Hdfs__Empty *reply = NULL;
    dc_code st = dc_hdfs_ask(hdfs, ctx, method, request, DC_PB_TYPE(empty), &arena, &reply, err);
    dc_arena_release(&arena);
    return st;
}

void dc_hdfs_hang_up(dc_hdfs *hdfs)
{
    for (size_t namenode = 0; namenode < DC_MAX_NAMENODES; namenode++) {
        dc_buf *idle = &hdfs->idle[namenode];
        for (size_t i = 0; i < DC_BUF_COUNT(idle, dc_channel *); i++)
            dc_channel_free(DC_BUF_ITEMS(idle, dc_channel *)[i]);
        dc_buf_release(idle);
    }
}

static dc_status fetch_defaults(dc_hdfs *hdfs, const dc_context *ctx, dc_arena *arena,
                                dc_hdfs_defaults *out, dc_error *err)
{
    const Hdfs__Empty request = {DC_PB(empty)};
    Hdfs__DefaultsReply *reply = NULL;
    DC_TRY(dc_hdfs_ask(hdfs, ctx, "getServerDefaults", &request.base, DC_PB_TYPE(defaults_reply),
                       arena, &reply, err));
    const Hdfs__ServerDefaults *found = reply->defaults;
    if (found->block_size == 0 || found->block_size > INT64_MAX || found->chunk_size == 0 ||
        found->chunk_size > MAX_CHUNK_BYTES)
        return dc_fail(err, DC_ERR_UNSUPPORTED,
                       "the cluster has blocks of %llu bytes with a checksum for every %u",
                       (unsigned long long)found->block_size, found->chunk_size);
    bool is_crc32 = found->checksum_type == HDFS__CHECKSUM_TYPE__CRC32;
    *out = (dc_hdfs_defaults){
        .block_size = found->block_size,
        .replication = found->replication,
        .checksum = {DC_PB(checksum),
                     is_crc32 ? HDFS__CHECKSUM_TYPE__CRC32 : HDFS__CHECKSUM_TYPE__CRC32C,
                     found->chunk_size},
        .encrypt_transfer = found->encrypt_transfer,
    };
    return DC_OK;
}

dc_status dc_hdfs_get_defaults(dc_hdfs *hdfs, const dc_context *ctx, dc_hdfs_defaults *out,
                               dc_error *err)
{
    pthread_mutex_lock(&hdfs->lock);
    *out = hdfs->defaults;
    pthread_mutex_unlock(&hdfs->lock);
    if (out->block_size > 0) return DC_OK;

    dc_arena arena = {0};
    dc_code st = fetch_defaults(hdfs, ctx, &arena, out, err);
    dc_arena_release(&arena);
    if (st != DC_OK) return st;
    pthread_mutex_lock(&hdfs->lock);
    hdfs->defaults = *out;
    pthread_mutex_unlock(&hdfs->lock);
    return DC_OK;
}
