/* Hadoop RPC on one connection, one call at a time. */
#ifndef DC_FS_HDFS_RPC_H
#define DC_FS_HDFS_RPC_H

#include "fs/hdfs/state.h"
#include "proto/rpc.pb-c.h"

typedef struct dc_rpc_server {
    const dc_address *address;
    const char *protocol;
    const Hdfs__Token *token; /* with neither of these, authentication is simple */
    dc_kerberos *kerberos;
} dc_rpc_server;

typedef struct dc_rpc_call {
    const char *protocol;
    const char *method;
    const ProtobufCMessage *request;
    const ProtobufCMessageDescriptor *reply_type;
    dc_arena *arena;
    void *reply; /* the address of a pointer to it */
    int32_t id;
    int32_t retry_count;
} dc_rpc_call;

/* Readies a new connection for calls. `*channel` may be replaced, and stays the caller's. */
dc_status dc_rpc_greet(dc_hdfs *hdfs, const dc_context *ctx, const dc_rpc_server *server,
                       dc_channel **channel, dc_error *err);
/* `intact` tells whether the connection can take another call. */
dc_status dc_rpc_exchange(dc_hdfs *hdfs, const dc_context *ctx, dc_channel *channel,
                          const dc_rpc_call *call, bool *intact, dc_error *err);

/* Between rpc.c and rpc_sasl.c. */

/* Appends a frame that holds a call's header, then `first`, then `second` unless it is NULL. */
dc_status dc_rpc_frame(dc_slice client_id, int32_t call_id, int32_t retry_count,
                       const ProtobufCMessage *first, const ProtobufCMessage *second, dc_buf *out,
                       dc_error *err);
/* A server that refuses a connection says why and hangs up, maybe before this is sent. That is
 * no failure here: taking the reply gives the cause. */
dc_status dc_rpc_send(dc_channel *channel, const dc_deadline *deadline, dc_slice frame,
                      dc_error *err);
/* Fills the call's reply. `intact` may be NULL. */
dc_status dc_rpc_take_reply(dc_channel *channel, const dc_deadline *deadline,
                            const dc_rpc_call *call, bool *intact, dc_error *err);
/* `authenticated` stays false if the server wants simple authentication instead. */
dc_status dc_rpc_authenticate(dc_hdfs *hdfs, const dc_rpc_server *server,
                              const dc_deadline *deadline, dc_channel **channel,
                              bool *authenticated, dc_error *err);

/* DIGEST-MD5 with a token, whose identifier and password go in Base64. */
dc_status dc_hdfs_token_sasl(dc_hdfs *hdfs, const Hdfs__Token *token, const char *service,
                             const char *host, dc_protections accepted, dc_sasl **out,
                             dc_error *err);

#endif
