#include "net/channel.h"

#include "base/cursor.h"
#include "base/system.h"

dc_deadline dc_deadline_in(const dc_context *ctx, int64_t limit_ms)
{
    return (dc_deadline){ctx, dc_clock_ms() + limit_ms, limit_ms};
}

dc_status dc_deadline_check(const dc_deadline *deadline, const char *peer, dc_error *err)
{
    DC_TRY(dc_context_check(deadline->ctx, err));
    if (dc_clock_ms() < deadline->at_ms) return DC_OK;
    return dc_fail(err, DC_ERR_DISCONNECTED, "%s did not answer within %lld ms", peer,
                   (long long)deadline->limit_ms);
}

static dc_status await_bytes(dc_channel *channel, const dc_deadline *deadline, size_t size,
                             size_t wanted, dc_error *err)
{
    dc_buf *input = &channel->input;
    while (input->size - channel->taken < size) {
        if (channel->taken > 0) {
            input->size -= channel->taken;
            memmove(input->data, input->data + channel->taken, input->size);
            channel->taken = 0;
        }
        DC_TRY(channel->ops->fill(channel, deadline, wanted, err));
    }
    return DC_OK;
}

dc_status dc_channel_take(dc_channel *channel, const dc_deadline *deadline, size_t size,
                          dc_slice *out, dc_error *err)
{
    DC_TRY(await_bytes(channel, deadline, size, size, err));
    *out = (dc_slice){size ? channel->input.data + channel->taken : "", size};
    channel->taken += size;
    return DC_OK;
}

dc_status dc_channel_take_any(dc_channel *channel, const dc_deadline *deadline, size_t wanted,
                              dc_slice *out, dc_error *err)
{
    DC_TRY(await_bytes(channel, deadline, 1, wanted, err));
    return dc_channel_take(channel, deadline, channel->input.size - channel->taken, out, err);
}

dc_status dc_channel_take_frame(dc_channel *channel, const dc_deadline *deadline, size_t limit,
                                dc_slice *out, dc_error *err)
{
    DC_TRY(dc_channel_take(channel, deadline, 4, out, err));
    size_t size = dc_load_be(out->data, 4);
    if (size > limit) {
        dc_error_set(err, DC_ERR_LIMIT, "%s announced a message of %zu bytes; the limit is %zu",
                     channel->peer, size, limit);
        return dc_error_hint(err, "Check the port: another kind of server may be answering.");
    }
    return dc_channel_take(channel, deadline, size, out, err);
}

dc_status dc_channel_send(dc_channel *channel, const dc_deadline *deadline, dc_slice bytes,
                          dc_error *err)
{
    return channel->ops->send(channel, deadline, bytes, err);
}

bool dc_channel_is_readable(dc_channel *channel)
{
    return channel->taken < channel->input.size || channel->ops->is_readable(channel);
}

void dc_channel_free(dc_channel *channel)
{
    if (!channel) return;
    dc_buf_release(&channel->input);
    channel->ops->free(channel);
}
