/* Two-way byte streams: a socket, or a protection layer over one. Every wait has a deadline and
 * can be cancelled. A broken or silent peer is DC_ERR_DISCONNECTED: only the protocol above knows
 * whether a request is then in doubt. After a failure, nothing more can pass in that direction.
 * One thread uses a channel at a time. */
#ifndef DC_NET_CHANNEL_H
#define DC_NET_CHANNEL_H

#include "base/context.h"

enum {
    DC_HOST_SIZE = 256,
    DC_ADDRESS_SIZE = DC_HOST_SIZE + 8,
};

typedef struct dc_address {
    char host[DC_HOST_SIZE]; /* a name, or an IP address with no brackets */
    uint16_t port;
} dc_address;

/* Reads "host", "host:port" or "[v6]:port". */
dc_status dc_address_parse(dc_slice text, uint16_t default_port, dc_address *out, dc_error *err);
/* Returns `out`. */
const char *dc_address_format(const dc_address *address, char out[DC_ADDRESS_SIZE]);
/* The host's IP address, or its name by reverse lookup. False if there is none. */
bool dc_host_lookup(const char *host, bool numeric, char out[DC_HOST_SIZE]);

/* Covers a whole exchange, so that a peer cannot stretch it by trickling bytes. */
typedef struct dc_deadline {
    const dc_context *ctx;
    int64_t at_ms;
    int64_t limit_ms;
} dc_deadline;

dc_deadline dc_deadline_in(const dc_context *ctx, int64_t limit_ms);
/* Fails once the job is cancelled or the time is up. */
dc_status dc_deadline_check(const dc_deadline *deadline, const char *peer, dc_error *err);

typedef struct dc_channel dc_channel;

typedef struct dc_channel_ops {
    /* Appends to `input` what has arrived, waiting if nothing has. `wanted` is a guide. */
    dc_status (*fill)(dc_channel *channel, const dc_deadline *deadline, size_t wanted,
                      dc_error *err);
    dc_status (*send)(dc_channel *channel, const dc_deadline *deadline, dc_slice bytes,
                      dc_error *err);
    bool (*is_readable)(dc_channel *channel);
    void (*free)(dc_channel *channel);
} dc_channel_ops;

struct dc_channel {
    const dc_channel_ops *ops;
    const char *peer; /* for messages */
    dc_buf input;
    size_t taken; /* of `input` */
};

/* Connects by TCP. A host that has no address is DC_ERR_CONFIG. */
dc_status dc_channel_dial(const dc_address *address, const dc_deadline *deadline, dc_channel **out,
                          dc_error *err);

/* The next `size` bytes, valid until the next take. Memory grows only as bytes arrive. */
dc_status dc_channel_take(dc_channel *channel, const dc_deadline *deadline, size_t size,
                          dc_slice *out, dc_error *err);
/* All that has arrived: at least one byte. */
dc_status dc_channel_take_any(dc_channel *channel, const dc_deadline *deadline, size_t wanted,
                              dc_slice *out, dc_error *err);
/* What follows a four-byte, big-endian length. */
dc_status dc_channel_take_frame(dc_channel *channel, const dc_deadline *deadline, size_t limit,
                                dc_slice *out, dc_error *err);
dc_status dc_channel_send(dc_channel *channel, const dc_deadline *deadline, dc_slice bytes,
                          dc_error *err);
/* Whether bytes are waiting or the peer has hung up. Never waits. */
bool dc_channel_is_readable(dc_channel *channel);
void dc_channel_free(dc_channel *channel);

#endif
