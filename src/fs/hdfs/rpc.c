#include "fs/hdfs/rpc.h"

#include "fs/hadoop/exception.h"

enum {
    RPC_VERSION = 9,
    AUTH_SASL = -33,
    KIND_PROTOBUF = 2,
    CONNECTION_CALL_ID = -3,
};

dc_status dc_rpc_frame(dc_slice client_id, int32_t call_id, int32_t retry_count,
                       const ProtobufCMessage *first, const ProtobufCMessage *second, dc_buf *out,
                       dc_error *err)
{
    const Hdfs__CallHeader header = {DC_PB(call_header), .kind = KIND_PROTOBUF, .call_id = call_id,
                                     .client_id = dc_wire_bytes(client_id),
                                     .retry_count = retry_count};
    size_t start = out->size;
    DC_TRY(dc_buf_append(out, (char[4]){0}, 4, err));
    DC_TRY(dc_wire_append(&header.base, out, err));
    DC_TRY(dc_wire_append(first, out, err));
    if (second) DC_TRY(dc_wire_append(second, out, err));
    dc_store_be(out->data + start, out->size - start - 4, 4);
    return DC_OK;
}

dc_status dc_rpc_send(dc_channel *channel, const dc_deadline *deadline, dc_slice frame,
                      dc_error *err)
{
    dc_code st = dc_channel_send(channel, deadline, frame, err);
    return st == DC_ERR_DISCONNECTED && dc_channel_is_readable(channel) ? DC_OK : st;
}

static dc_status send_call(dc_hdfs *hdfs, dc_channel *channel, const dc_deadline *deadline,
                           const dc_rpc_call *call, const ProtobufCMessage *first, dc_error *err)
{
    dc_buf frame = {0};
    dc_slice client_id = {(const char *)hdfs->client_id, sizeof hdfs->client_id};
    dc_code st =
        dc_rpc_frame(client_id, call->id, call->retry_count, first, call->request, &frame, err);
    if (st == DC_OK) st = dc_rpc_send(channel, deadline, dc_buf_slice(&frame), err);
    dc_buf_release(&frame);
    return st;
}

dc_status dc_rpc_take_reply(dc_channel *channel, const dc_deadline *deadline,
                            const dc_rpc_call *call, bool *intact, dc_error *err)
{
    dc_slice frame;
    DC_TRY(dc_channel_take_frame(channel, deadline, DC_WIRE_MAX_BYTES, &frame, err));
    dc_cursor cursor = dc_cursor_over(frame);
    Hdfs__ReplyHeader *header = NULL;
    DC_TRY(dc_wire_next(&cursor, DC_PB_TYPE(reply_header), call->arena, &header, err));

    bool is_fatal = header->status == HDFS__REPLY_HEADER__STATUS__FATAL;
    if (!is_fatal && header->call_id != (uint32_t)call->id)
        return dc_fail(err, DC_ERR_CORRUPT, "%s answered a call that was not made", channel->peer);
    if (intact) *intact = !is_fatal;
    if (header->status != HDFS__REPLY_HEADER__STATUS__SUCCESS)
        return dc_hadoop_fail(channel->peer, header->exception, header->message, err);
    return dc_wire_next(&cursor, call->reply_type, call->arena, call->reply, err);
}

dc_status dc_rpc_exchange(dc_hdfs *hdfs, const dc_context *ctx, dc_channel *channel,
                          const dc_rpc_call *call, bool *intact, dc_error *err)
{
    const Hdfs__MethodHeader method = {DC_PB(method_header), (char *)call->method,
                                       (char *)call->protocol, .version = 1};
    dc_deadline deadline = dc_deadline_in(ctx, hdfs->cluster.settings.call_timeout_ms);
    *intact = false;
    DC_TRY(send_call(hdfs, channel, &deadline, call, &method.base, err));
    return dc_rpc_take_reply(channel, &deadline, call, intact, err);
}

dc_status dc_rpc_greet(dc_hdfs *hdfs, const dc_context *ctx, const dc_rpc_server *server,
                       dc_channel **channel, dc_error *err)
{
    const dc_cluster *cluster = &hdfs->cluster;
    dc_deadline deadline = dc_deadline_in(ctx, cluster->settings.call_timeout_ms);
    bool offers_sasl = server->token || server->kerberos;
    const char preamble[] = {'h', 'r', 'p', 'c', RPC_VERSION, 0, offers_sasl ? AUTH_SASL : 0};
    DC_TRY(dc_channel_send(*channel, &deadline, (dc_slice){preamble, sizeof preamble}, err));

    bool authenticated = false;
    if (offers_sasl)
        DC_TRY(dc_rpc_authenticate(hdfs, server, &deadline, channel, &authenticated, err));

    Hdfs__User user = {DC_PB(user), .effective = (char *)cluster->user};
    if (cluster->proxied_user) {
        user.real = user.effective;
        user.effective = (char *)cluster->proxied_user;
    }
    /* A token says by itself whose it is. */
    const Hdfs__Connection connection = {
        DC_PB(connection), authenticated && server->token ? NULL : &user, (char *)server->protocol};
    const dc_rpc_call call = {.id = CONNECTION_CALL_ID, .retry_count = -1};
    return send_call(hdfs, *channel, &deadline, &call, &connection.base, err);
}
