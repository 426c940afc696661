/* Cuts what is written into blocks, which go round a ring of slots. The caller fills one slot,
 * helpers pack the slots before it, and one helper at a time writes the oldest to the target. The
 * bytes are the same with any number of helpers, or none. */
#include <stdlib.h>

#include "io/stream_codec_pack.h"
#include "io/stream_codec_parts.h"

enum {
    MIN_BLOCK_BYTES = 32 << 10,
    SLOT_COST = 8, /* in blocks, with the packed bytes and the codec's state */
};

typedef struct slot {
    dc_packer *packer;
    dc_block block;
    dc_work work;     /* packs the block, and later writes it */
    dc_error failure; /* of that work */
} slot;

typedef struct ring_writer {
    dc_output base;
    dc_pool *helpers;
    dc_packer packer;
    size_t block_bytes;
    size_t most_packing;
    uint64_t filled; /* blocks so far */
    uint64_t sent;   /* those of them that have been given to be written */
    size_t slot_count;
    slot slots[];
} ring_writer;

static slot *slot_of(ring_writer *self, uint64_t block)
{
    return &self->slots[block % self->slot_count];
}

static void pack_slot(void *user)
{
    slot *s = user;
    s->failure.code = dc_packer_pack(s->packer, &s->block, &s->failure);
}

static void write_slot(void *user)
{
    slot *s = user;
    s->failure.code = dc_packer_put(s->packer, &s->block, &s->failure);
    s->block.text.size = 0;
}

static void submit(ring_writer *self, slot *s, void (*run)(void *user))
{
    s->work = (dc_work){.run = run, .user = s};
    dc_pool_submit(self->helpers, &s->work);
}

static dc_status wait_for(ring_writer *self, slot *s, dc_error *err)
{
    dc_pool_wait(self->helpers, &s->work);
    if (s->failure.code != DC_OK) *err = s->failure;
    return s->failure.code;
}

static dc_status wait_for_last_write(ring_writer *self, dc_error *err)
{
    return self->sent > 0 ? wait_for(self, slot_of(self, self->sent - 1), err) : DC_OK;
}

static dc_status send_until(ring_writer *self, size_t most_packing, dc_error *err)
{
    for (; self->filled - self->sent > most_packing; self->sent++) {
        DC_TRY(wait_for(self, slot_of(self, self->sent), err));
        DC_TRY(wait_for_last_write(self, err));
        submit(self, slot_of(self, self->sent), write_slot);
    }
    return DC_OK;
}

static dc_status close_block(ring_writer *self, dc_error *err)
{
    slot *s = slot_of(self, self->filled);
    if (self->filled == 0) DC_TRY(dc_packer_start(&self->packer, &s->block, err));
    if (s->block.text.size == 0) return DC_OK;
    if (dc_packer_is_parallel(self->packer.codec)) submit(self, s, pack_slot);
    self->filled++;
    DC_TRY(send_until(self, self->most_packing, err));
    return wait_for(self, slot_of(self, self->filled), err);
}

static dc_status writer_write(dc_output *output, const void *bytes, size_t size, dc_error *err)
{
    ring_writer *self = (ring_writer *)output;
    for (size_t at = 0, part; at < size; at += part) {
        dc_buf *text = &slot_of(self, self->filled)->block.text;
        part = DC_MIN(size - at, self->block_bytes - text->size);
        DC_TRY(dc_buf_append(text, (const char *)bytes + at, part, err));
        if (text->size == self->block_bytes) DC_TRY(close_block(self, err));
    }
    return DC_OK;
}

static dc_status writer_finish(dc_output *output, dc_error *err)
{
    ring_writer *self = (ring_writer *)output;
    DC_TRY(close_block(self, err));
    DC_TRY(send_until(self, 0, err));
    DC_TRY(wait_for_last_write(self, err));
    return dc_packer_finish(&self->packer, err);
}

static void writer_free(dc_output *output)
{
    ring_writer *self = (ring_writer *)output;
    for (size_t i = 0; i < self->slot_count; i++) {
        dc_pool_wait(self->helpers, &self->slots[i].work);
        dc_block_release(&self->slots[i].block);
    }
    dc_packer_release(&self->packer);
    free(self);
}

dc_status dc_ring_writer_new(const dc_compression *how, dc_output *target, dc_output **out,
                             dc_error *err)
{
    static const dc_output_ops ops = {writer_write, writer_finish, writer_free};
    size_t block_bytes = DC_MIN(dc_packer_block_bytes(how->codec),
                                DC_MAX(how->memory_bytes / 2, (size_t)MIN_BLOCK_BYTES));
    size_t affordable = how->memory_bytes / (SLOT_COST * block_bytes);
    dc_pool *helpers = affordable >= 2 ? how->helpers : NULL;
    size_t most_packing = helpers && dc_packer_is_parallel(how->codec)
                              ? DC_MIN(dc_pool_thread_count(helpers) + 2, affordable)
                              : 0;
    size_t slot_count = helpers ? most_packing + 2 : 1;

    ring_writer *self = calloc(1, sizeof *self + slot_count * sizeof(slot));
    if (!self) return dc_fail_memory(err);
    self->base = (dc_output){.ops = &ops, .name = target->name};
    self->helpers = helpers;
    self->packer = (dc_packer){how->codec, target};
    self->block_bytes = block_bytes;
    self->most_packing = most_packing;
    self->slot_count = slot_count;
    for (size_t i = 0; i < slot_count; i++) self->slots[i].packer = &self->packer;
    *out = &self->base;
    return DC_OK;
}
