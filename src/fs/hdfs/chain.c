#include "fs/hdfs/chain.h"

#include <stdio.h>
#include <strings.h>

#include "base/system.h"

enum {
    MAX_NODES = 512, /* Hadoop's limit on replication */
    MAX_MENDS = 5,
    MAX_REPLACEMENTS = 3,
    EXTRA_MS_PER_NODE = 5000,
    SLOWEST_COPY_BYTES_PER_MS = 1000,
};

dc_deadline dc_chain_deadline(const dc_chain *chain)
{
    int64_t limit_ms = chain->hdfs->cluster.settings.socket_timeout_ms;
    return dc_deadline_in(chain->ctx,
                          limit_ms + EXTRA_MS_PER_NODE * (int64_t)chain->located->n_nodes);
}

void dc_chain_disconnect(dc_chain *chain)
{
    dc_channel_free(chain->channel);
    chain->channel = NULL;
}

static dc_status ask_for_nodes(dc_chain *chain, const char *method, const ProtobufCMessage *request,
                               dc_arena *arena, Hdfs__LocatedBlock **out, dc_error *err)
{
    Hdfs__BlockReply *reply = NULL;
    DC_TRY(dc_hdfs_ask(chain->hdfs, chain->ctx, method, request, DC_PB_TYPE(block_reply), arena,
                       &reply, err));
    Hdfs__LocatedBlock *located = reply->located;
    if (located->n_nodes == 0 || located->n_nodes > MAX_NODES ||
        located->n_storage_types != located->n_nodes || located->n_storage_ids != located->n_nodes)
        return dc_fail(err, DC_ERR_IO, "the NameNode named no usable DataNodes for a block");
    *out = located;
    return DC_OK;
}

static dc_status exclude(dc_chain *chain, const Hdfs__Datanode *node, dc_error *err)
{
    dc_buf bytes = {0};
    Hdfs__Datanode *copy = NULL;
    dc_code st = dc_wire_append(&node->base, &bytes, err);
    dc_cursor cursor = dc_cursor_over(dc_buf_slice(&bytes));
    if (st == DC_OK)
        st = dc_wire_next(&cursor, DC_PB_TYPE(datanode), &chain->excluded_arena, &copy, err);
    if (st == DC_OK)
        st = dc_buf_append(&chain->excluded, (const void *)&copy, sizeof(Hdfs__Datanode *), err);
    dc_buf_release(&bytes);
    chain->excluded_until_ms = dc_clock_ms() + DC_HDFS_SUSPECT_MS;
    return st;
}

static size_t find_bad_link(const Hdfs__LocatedBlock *located, const Hdfs__OpReply *reply)
{
    for (size_t i = 0; reply && reply->first_bad_link && i < located->n_nodes; i++) {
        char address[DC_ADDRESS_SIZE];
        const Hdfs__DatanodeId *node = located->nodes[i]->id;
        (void)snprintf(address, sizeof address, "%s:%u", node->ip, node->port);
        if (strcmp(address, reply->first_bad_link) == 0) return i;
    }
    return 0;
}

static dc_status connect_nodes(dc_chain *chain, Hdfs__WriteBlock__Stage stage, uint64_t new_stamp,
                               size_t *culprit, dc_error *err)
{
    Hdfs__LocatedBlock *located = chain->located;
    *culprit = 0;
    DC_TRY(dc_datanode_connect(chain->hdfs, chain->ctx, located->nodes[0]->id, located->token,
                               &chain->channel, err));

    Hdfs__Block block = *located->block;
    block.size = chain->block_size; /* here it is the room to reserve */
    protobuf_c_boolean unpinned[MAX_NODES] = {0};
    size_t others = located->n_nodes - 1;
    Hdfs__Access access = {DC_PB(access), &block, located->token};
    Hdfs__OpHeader header = {DC_PB(op_header), &access, chain->hdfs->name};
    const Hdfs__WriteBlock request = {
        DC_PB(write_block),
        .header = &header,
        .n_targets = others,
        .targets = located->nodes + 1,
        .stage = stage,
        .pipeline_size = (uint32_t)located->n_nodes,
        .acked_bytes = located->block->size,
        .sent_bytes = chain->sent,
        .new_stamp = new_stamp,
        .checksum = &chain->checksum,
        .storage_type = located->storage_types[0],
        .n_target_storage_types = others,
        .target_storage_types = located->storage_types + 1,
        .n_target_pinnings = others,
        .target_pinnings = unpinned,
        .storage_id = located->storage_ids[0],
        .n_target_storage_ids = others,
        .target_storage_ids = located->storage_ids + 1,
    };
    dc_deadline deadline = dc_chain_deadline(chain);
    Hdfs__OpReply *reply = NULL;
    dc_code st = dc_datanode_request(chain->hdfs, chain->channel, &deadline, DC_DATANODE_WRITE,
                                     &request.base, &chain->arena, &reply, err);
    if (st == DC_OK) return DC_OK;
    *culprit = find_bad_link(located, reply);
    dc_chain_disconnect(chain);
    return st;
}

/* Running the task again may find other nodes, or these ones restarted. */
static dc_status give_up(const dc_error *cause, const char *what, dc_error *err)
{
    dc_error copy = *cause;
    dc_error_set(err, DC_ERR_DISCONNECTED, "%s: %s", what, copy.message);
    return *copy.hint ? dc_error_hint(err, "%s", copy.hint) : DC_ERR_DISCONNECTED;
}

static dc_status add_block(dc_chain *chain, Hdfs__Block *previous, dc_error *err)
{
    const Hdfs__AddBlock request = {
        DC_PB(add_block),
        .path = chain->path,
        .client = chain->hdfs->name,
        .previous = previous,
        .n_excluded = DC_BUF_COUNT(&chain->excluded, Hdfs__Datanode *),
        .excluded = DC_BUF_ITEMS(&chain->excluded, Hdfs__Datanode *),
        .file_id = chain->file_id,
    };
    DC_TRY(ask_for_nodes(chain, "addBlock", &request.base, &chain->arena, &chain->located, err));
    chain->located->block->has_size = true;
    chain->located->block->size = chain->sent = 0;
    return DC_OK;
}

static dc_status open_after(dc_chain *chain, Hdfs__Block *previous, dc_error *err)
{
    static const char no_node[] = "no DataNode would take a new block";
    dc_error cause = {0};
    for (int64_t retry = 0; retry <= chain->hdfs->cluster.settings.write_retries; retry++) {
        size_t culprit = 0;
        dc_code st = add_block(chain, previous, err);
        /* That the NameNode has run out of nodes says less than why we refused them. */
        if (st == DC_ERR_IO && retry > 0 && strstr(err->message, "excluded")) break;
        if (st != DC_OK) return st;
        st = connect_nodes(chain, HDFS__WRITE_BLOCK__STAGE__CREATE, 0, &culprit, err);
        if (!dc_datanode_is_at_fault(st)) return st;

        cause = *err;
        dc_warn(chain->ctx, "writing \"%s\" to other DataNodes: %s", chain->path, cause.message);
        const Hdfs__AbandonBlock request = {DC_PB(abandon_block), chain->located->block,
                                            chain->path, chain->hdfs->name, chain->file_id};
        DC_TRY(exclude(chain, chain->located->nodes[culprit], err));
        DC_TRY(dc_hdfs_tell(chain->hdfs, chain->ctx, "abandonBlock", &request.base, err));
    }
    return give_up(&cause, no_node, err);
}

dc_status dc_chain_open(dc_chain *chain, dc_error *err)
{
    if (chain->excluded.size > 0 && dc_clock_ms() > chain->excluded_until_ms) {
        chain->excluded.size = 0;
        dc_arena_release(&chain->excluded_arena);
    }
    dc_arena previous_arena = chain->arena;
    Hdfs__Block *previous = chain->located ? chain->located->block : NULL;
    chain->arena = (dc_arena){0};
    chain->located = NULL;
    dc_code st = open_after(chain, previous, err);
    dc_arena_release(&previous_arena);
    return st;
}

static void drop_node(Hdfs__LocatedBlock *located, size_t index)
{
    size_t count = --located->n_nodes;
    located->n_storage_types = located->n_storage_ids = count;
    for (size_t i = index; i < count; i++) {
        located->nodes[i] = located->nodes[i + 1];
        located->storage_types[i] = located->storage_types[i + 1];
        located->storage_ids[i] = located->storage_ids[i + 1];
    }
}

static bool wants_replacement(const dc_chain *chain)
{
    const dc_hadoop_settings *settings = &chain->hdfs->cluster.settings;
    size_t count = chain->located->n_nodes;
    if (!settings->replace_datanodes || strcasecmp(settings->replace_policy, "NEVER") == 0 ||
        count >= chain->replication)
        return false;
    return strcasecmp(settings->replace_policy, "ALWAYS") == 0 ||
           (chain->replication >= 3 && count <= chain->replication / 2);
}

static size_t find_newcomer(const Hdfs__LocatedBlock *grown, const Hdfs__LocatedBlock *old)
{
    size_t i = 0;
    for (; i < grown->n_nodes; i++) {
        bool is_known = false;
        for (size_t j = 0; j < old->n_nodes; j++)
            is_known |= strcmp(grown->nodes[i]->id->uuid, old->nodes[j]->id->uuid) == 0;
        if (!is_known) break;
    }
    return i;
}

/* Has `source` copy what it holds of the block to a node of `grown`. */
static dc_status copy_block(dc_chain *chain, const Hdfs__DatanodeId *source,
                            Hdfs__LocatedBlock *grown, size_t target, dc_error *err)
{
    dc_channel *channel = NULL;
    DC_TRY(dc_datanode_connect(chain->hdfs, chain->ctx, source, grown->token, &channel, err));
    Hdfs__Access access = {DC_PB(access), chain->located->block, grown->token};
    Hdfs__OpHeader header = {DC_PB(op_header), &access, chain->hdfs->name};
    const Hdfs__TransferBlock request = {DC_PB(transfer_block),
                                         &header,
                                         1,
                                         &grown->nodes[target],
                                         1,
                                         &grown->storage_types[target],
                                         1,
                                         &grown->storage_ids[target]};
    dc_deadline deadline =
        dc_deadline_in(chain->ctx, dc_chain_deadline(chain).limit_ms +
                                       (int64_t)(chain->sent / SLOWEST_COPY_BYTES_PER_MS));
    Hdfs__OpReply *reply = NULL;
    dc_code st = dc_datanode_request(chain->hdfs, channel, &deadline, DC_DATANODE_TRANSFER,
                                     &request.base, &chain->arena, &reply, err);
    dc_channel_free(channel);
    return st;
}

static dc_status add_node(dc_chain *chain, size_t attempt, dc_error *err)
{
    Hdfs__LocatedBlock *old = chain->located;
    Hdfs__LocatedBlock *grown = NULL;
    const Hdfs__GetAdditionalDatanode request = {
        DC_PB(get_additional_datanode),
        .path = chain->path,
        .block = old->block,
        .n_nodes = old->n_nodes,
        .nodes = old->nodes,
        .n_excluded = DC_BUF_COUNT(&chain->excluded, Hdfs__Datanode *),
        .excluded = DC_BUF_ITEMS(&chain->excluded, Hdfs__Datanode *),
        .count = 1,
        .client = chain->hdfs->name,
        .n_storage_ids = old->n_nodes,
        .storage_ids = old->storage_ids,
        .file_id = chain->file_id,
    };
    DC_TRY(
        ask_for_nodes(chain, "getAdditionalDatanode", &request.base, &chain->arena, &grown, err));
    size_t newcomer = find_newcomer(grown, old);
    if (newcomer == grown->n_nodes || grown->n_nodes != old->n_nodes + 1)
        return dc_fail(err, DC_ERR_TRANSIENT, "the cluster has no other DataNode to offer");

    dc_code st = copy_block(chain, old->nodes[attempt % old->n_nodes]->id, grown, newcomer, err);
    if (dc_datanode_is_at_fault(st)) DC_TRY(exclude(chain, grown->nodes[newcomer], err));
    if (st != DC_OK) return st;
    grown->block = old->block;
    chain->located = grown;
    return DC_OK;
}

static dc_status replace_node(dc_chain *chain, dc_error *err)
{
    for (size_t attempt = 0; attempt < MAX_REPLACEMENTS; attempt++) {
        dc_code st = add_node(chain, attempt, err);
        if (!dc_datanode_is_at_fault(st)) return st;
    }
    if (chain->hdfs->cluster.settings.replace_is_optional) return DC_OK;
    dc_error_set_hint(err, "To go on with fewer replicas, set dfs.client.block.write."
                           "replace-datanode-on-failure.best-effort to true.");
    return give_up(err, "too few replicas of a block are left", err);
}

/* A new stamp sets the surviving replicas apart from the one that was dropped. */
static dc_status reconnect(dc_chain *chain, bool is_closing, size_t *culprit, dc_error *err)
{
    Hdfs__LocatedBlock *located = chain->located;
    const Hdfs__UpdateBlock request = {DC_PB(update_block), located->block, chain->hdfs->name};
    Hdfs__BlockReply *reply = NULL;
    DC_TRY(dc_hdfs_ask(chain->hdfs, chain->ctx, "updateBlockForPipeline", &request.base,
                       DC_PB_TYPE(block_reply), &chain->arena, &reply, err));
    uint64_t stamp = reply->located->block->stamp;
    located->token = reply->located->token;
    DC_TRY(connect_nodes(chain,
                         is_closing ? HDFS__WRITE_BLOCK__STAGE__RECOVER_CLOSE
                                    : HDFS__WRITE_BLOCK__STAGE__RECOVER_STREAMING,
                         stamp, culprit, err));

    Hdfs__Block old = *located->block;
    Hdfs__DatanodeId *ids[MAX_NODES];
    for (size_t i = 0; i < located->n_nodes; i++) ids[i] = located->nodes[i]->id;
    located->block->stamp = stamp;
    const Hdfs__UpdatePipeline update = {DC_PB(update_pipeline), chain->hdfs->name,   &old,
                                         located->block,         located->n_nodes,    ids,
                                         located->n_nodes,       located->storage_ids};
    return dc_hdfs_tell(chain->hdfs, chain->ctx, "updatePipeline", &update.base, err);
}

dc_status dc_chain_mend(dc_chain *chain, size_t culprit, bool is_closing, dc_error *err)
{
    for (int attempt = 0; attempt < MAX_MENDS && chain->located->n_nodes > 1; attempt++) {
        const Hdfs__DatanodeId *lost = chain->located->nodes[culprit]->id;
        dc_warn(chain->ctx, "writing \"%s\" without the DataNode %s:%u: %s", chain->path, lost->ip,
                lost->port, err->message);
        dc_chain_disconnect(chain);
        DC_TRY(exclude(chain, chain->located->nodes[culprit], err));
        drop_node(chain->located, culprit);
        if (wants_replacement(chain)) DC_TRY(replace_node(chain, err));
        culprit = 0;
        dc_code st = reconnect(chain, is_closing, &culprit, err);
        if (!dc_datanode_is_at_fault(st)) return st;
    }
    return give_up(err, "every DataNode of a block has failed", err);
}

void dc_chain_release(dc_chain *chain)
{
    dc_chain_disconnect(chain);
    dc_arena_release(&chain->arena);
    dc_arena_release(&chain->excluded_arena);
    dc_buf_release(&chain->excluded);
}
