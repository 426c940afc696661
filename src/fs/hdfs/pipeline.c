#include "fs/hdfs/pipeline.h"

#include "base/system.h"

enum {
    PACKET_BYTES = 256 * 1024, /* four times Hadoop's, which saves the DataNodes work too */
    HEARTBEAT_TIMEOUT_MS = 1000,
    MAX_STALLS = 5, /* mends with no packet acknowledged between them */
};

/* Takes the oldest packet out of flight, and makes it the first of the spare ones. */
static void retire_packet(dc_pipeline *self)
{
    dc_packet done = self->packets[0];
    self->chain.located->block->size += dc_packet_data_size(&done);
    memmove(self->packets, self->packets + 1, --self->in_flight * sizeof done);
    self->packets[self->in_flight] = done;
}

static dc_status take_ack(dc_pipeline *self, const dc_deadline *deadline, size_t *culprit,
                          dc_error *err)
{
    const Hdfs__LocatedBlock *located = self->chain.located;
    dc_channel *channel = self->chain.channel;
    Hdfs__Ack *ack = NULL;
    dc_arena_reset(&self->scratch);
    DC_TRY(dc_wire_take(channel, deadline, DC_PB_TYPE(ack), &self->scratch, &ack, err));
    for (size_t i = DC_MIN(ack->n_outcomes, located->n_nodes); i-- > 0;) {
        if (ack->outcomes[i] == HDFS__OUTCOME__SUCCESS) continue;
        *culprit = i;
        return dc_fail(err, DC_ERR_DISCONNECTED, "the DataNode %s:%u %s", located->nodes[i]->id->ip,
                       located->nodes[i]->id->port, dc_datanode_outcome_text(ack->outcomes[i]));
    }
    if (ack->number == DC_PACKET_HEARTBEAT) return dc_deadline_check(deadline, channel->peer, err);
    if (self->in_flight == self->unsent || ack->number != self->packets[0].number ||
        ack->n_outcomes != located->n_nodes)
        return dc_fail(err, DC_ERR_CORRUPT, "%s acknowledged the wrong packet", channel->peer);
    retire_packet(self);
    return DC_OK;
}

/* A node that hangs up because the next one has failed says so first. */
static dc_status look_for_culprit(dc_pipeline *self, size_t *culprit, dc_error *err)
{
    dc_deadline deadline = dc_deadline_in(self->chain.ctx, HEARTBEAT_TIMEOUT_MS);
    dc_error reported;
    dc_code st = DC_OK;
    while (st == DC_OK && dc_channel_is_readable(self->chain.channel))
        st = take_ack(self, &deadline, culprit, &reported);
    if (*culprit > 0) *err = reported;
    return dc_failure(err->code);
}

/* Sends what is unsent, and waits until at most `left` packets are in flight. */
static dc_status exchange(dc_pipeline *self, size_t left, size_t *culprit, dc_error *err)
{
    dc_channel *channel = self->chain.channel;
    if (self->missed_heartbeat) {
        self->missed_heartbeat = false;
        dc_error_set(err, DC_ERR_DISCONNECTED, "lost the connection to %s", channel->peer);
        return look_for_culprit(self, culprit, err);
    }
    for (; self->unsent > 0; self->unsent--) {
        dc_deadline deadline = dc_chain_deadline(&self->chain);
        dc_slice bytes = dc_packet_sealed(&self->packets[self->in_flight - self->unsent]);
        if (dc_channel_send(channel, &deadline, bytes, err) != DC_OK)
            return look_for_culprit(self, culprit, err);
        self->last_sent_ms = dc_clock_ms();
    }
    while (self->in_flight > left) {
        dc_deadline deadline = dc_chain_deadline(&self->chain);
        for (size_t before = self->in_flight; self->in_flight == before;)
            DC_TRY(take_ack(self, &deadline, culprit, err));
    }
    return DC_OK;
}

/* The same, but outliving the loss of nodes. */
static dc_status deliver(dc_pipeline *self, size_t left, bool is_closing, dc_error *err)
{
    for (int stalls = 0;; stalls++) {
        size_t culprit = 0;
        size_t before = self->in_flight;
        dc_code st = exchange(self, left, &culprit, err);
        if (!dc_datanode_is_at_fault(st)) return st;
        if (self->in_flight < before) stalls = 0;
        if (stalls == MAX_STALLS) return err->code = DC_ERR_DISCONNECTED;
        DC_TRY(dc_chain_mend(&self->chain, culprit, is_closing, err));
        if (is_closing) self->in_flight = 0;
        self->unsent = self->in_flight;
    }
}

static dc_status send_packet(dc_pipeline *self, bool is_last, dc_error *err)
{
    dc_chain *chain = &self->chain;
    dc_packet *packet = &self->packets[self->in_flight];
    if (!chain->channel) {
        DC_TRY(dc_chain_open(chain, err));
        self->next_number = 0;
    }
    dc_packet_seal(packet, &chain->checksum, self->next_number++, self->offset, is_last);
    chain->sent = self->offset += dc_packet_data_size(packet);
    self->capacity = 0;
    self->in_flight++;
    self->unsent++;
    return deliver(self, is_last ? 0 : DC_PIPELINE_WINDOW - 1, is_last, err);
}

static dc_status close_block(dc_pipeline *self, dc_error *err)
{
    /* With all the data acknowledged first, a failure from here on needs nothing sent again. */
    DC_TRY(deliver(self, 0, false, err));
    DC_TRY(dc_packet_reset(&self->packets[0], &self->chain.checksum, 0, err));
    DC_TRY(send_packet(self, true, err));
    dc_chain_disconnect(&self->chain);
    self->offset = 0;
    return DC_OK;
}

dc_status dc_pipeline_write(dc_pipeline *self, dc_slice bytes, dc_error *err)
{
    const dc_chain *chain = &self->chain;
    while (bytes.size > 0) {
        dc_packet *packet = &self->packets[self->in_flight];
        if (self->capacity == 0) {
            size_t whole_chunks = PACKET_BYTES - PACKET_BYTES % chain->checksum.chunk_size;
            self->capacity = DC_MIN(whole_chunks, chain->block_size - self->offset);
            DC_TRY(dc_packet_reset(packet, &chain->checksum, self->capacity, err));
        }
        size_t count = DC_MIN(bytes.size, self->capacity - dc_packet_data_size(packet));
        DC_TRY(dc_buf_append(&packet->bytes, bytes.data, count, err));
        bytes = (dc_slice){bytes.data + count, bytes.size - count};
        if (dc_packet_data_size(packet) == self->capacity) DC_TRY(send_packet(self, false, err));
        if (self->offset == chain->block_size) DC_TRY(close_block(self, err));
    }
    return DC_OK;
}

dc_status dc_pipeline_finish(dc_pipeline *self, dc_error *err)
{
    if (self->capacity > 0) DC_TRY(send_packet(self, false, err));
    return self->chain.channel ? close_block(self, err) : DC_OK;
}

void dc_pipeline_keep_open(dc_pipeline *self, const dc_context *ctx, int64_t max_silence_ms)
{
    dc_chain *chain = &self->chain;
    if (!chain->channel || self->missed_heartbeat ||
        dc_clock_ms() - self->last_sent_ms < max_silence_ms)
        return;
    dc_packet heartbeat = {0};
    dc_error ignored;
    if (dc_packet_reset(&heartbeat, &chain->checksum, 0, &ignored) != DC_OK) return;
    dc_packet_seal(&heartbeat, &chain->checksum, DC_PACKET_HEARTBEAT, 0, false);
    dc_deadline deadline = dc_deadline_in(ctx, HEARTBEAT_TIMEOUT_MS);
    self->missed_heartbeat =
        dc_channel_send(chain->channel, &deadline, dc_packet_sealed(&heartbeat), &ignored) != DC_OK;
    self->last_sent_ms = dc_clock_ms();
    dc_buf_release(&heartbeat.bytes);
}

void dc_pipeline_release(dc_pipeline *self)
{
    dc_chain_release(&self->chain);
    for (size_t i = 0; i < DC_COUNT(self->packets); i++) dc_buf_release(&self->packets[i].bytes);
    dc_arena_release(&self->scratch);
}
