/* Reads the codecs whose libraries stream, behind one step function. */
#define ZLIB_CONST
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "io/stream_codec_parts.h"

enum {
    BUFFER_BYTES = 64 << 10,
    REREAD_BYTES = 8,         /* before the input, what ISA-L may give back at a member's end */
    STEP_MAX_BYTES = 1 << 30, /* the libraries count in unsigned int */
    GZIP_WINDOW = MAX_WBITS + 16,
    ZLIB_BEFORE_BLOCK = 128, /* in data_type */
};

/* zlib reads the header, since ISA-L loses its place in one that arrives in pieces. */
typedef struct inflater {
    z_stream header;
    bool in_body;
    struct inflate_state body;
} inflater;

typedef struct pump {
    dc_stream_codec codec;
    bool in_member; /* the library's state exists */
    union {
        inflater *deflate;
        bz_stream bzip2;
        ZSTD_DCtx *zstd;
        LZ4F_dctx *lz4;
    };
    dc_slice in;
    char *out;
    size_t room;
} pump;

typedef enum step_result {
    STEP_FAILED,
    STEP_MORE,
    STEP_ENDED,
} step_result;

static bool start_deflate(pump *p)
{
    inflater *self = p->deflate = malloc(sizeof *self);
    if (!self) return false;
    bool gzip = p->codec == DC_STREAM_GZIP;
    self->header = (z_stream){0};
    self->in_body = false;
    isal_inflate_init(&self->body);
    self->body.crc_flag = gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB_NO_HDR_VER;
    if (inflateInit2(&self->header, gzip ? GZIP_WINDOW : MAX_WBITS) == Z_OK) return true;
    free(self);
    return false;
}

static dc_status start_member(pump *p, dc_error *err)
{
    switch (p->codec) {
    case DC_STREAM_BZIP2:
        p->bzip2 = (bz_stream){0};
        p->in_member = BZ2_bzDecompressInit(&p->bzip2, 0, 0) == BZ_OK;
        break;
    case DC_STREAM_ZSTD:
        p->zstd = ZSTD_createDCtx();
        p->in_member = p->zstd != NULL;
        break;
    case DC_STREAM_LZ4:
        p->in_member = !LZ4F_isError(LZ4F_createDecompressionContext(&p->lz4, LZ4F_VERSION));
        break;
    default: p->in_member = start_deflate(p);
    }
    return p->in_member ? DC_OK : dc_fail_memory(err);
}

static void end_member(pump *p)
{
    if (!p->in_member) return;
    p->in_member = false;
    switch (p->codec) {
    case DC_STREAM_BZIP2: (void)BZ2_bzDecompressEnd(&p->bzip2); break;
    case DC_STREAM_ZSTD: (void)ZSTD_freeDCtx(p->zstd); break;
    case DC_STREAM_LZ4: (void)LZ4F_freeDecompressionContext(p->lz4); break;
    default: (void)inflateEnd(&p->deflate->header); free(p->deflate);
    }
}

static void advance(pump *p, size_t consumed, size_t produced)
{
    p->in = (dc_slice){p->in.data + consumed, p->in.size - consumed};
    p->out += produced;
    p->room -= produced;
}

static step_result step_deflate_header(pump *p, unsigned in_size)
{
    z_stream *z = &p->deflate->header;
    z->next_in = (const Bytef *)p->in.data;
    z->avail_in = in_size;
    z->next_out = (Bytef *)p->out;
    int code = inflate(z, Z_BLOCK);
    advance(p, in_size - z->avail_in, 0);
    p->deflate->in_body = (z->data_type & ZLIB_BEFORE_BLOCK) != 0;
    return code == Z_OK || code == Z_BUF_ERROR ? STEP_MORE : STEP_FAILED;
}

static step_result step_deflate(pump *p, unsigned in_size, unsigned room)
{
    if (!p->deflate->in_body) return step_deflate_header(p, in_size);
    struct inflate_state *state = &p->deflate->body;
    state->next_in = (uint8_t *)p->in.data;
    state->avail_in = in_size;
    state->next_out = (uint8_t *)p->out;
    state->avail_out = room;
    if (isal_inflate(state) != ISAL_DECOMP_OK) return STEP_FAILED;
    advance(p, in_size - state->avail_in, room - state->avail_out);
    if (state->block_state != ISAL_BLOCK_FINISH) return STEP_MORE;

    size_t overread = (size_t)state->read_in_length / 8;
    p->in = (dc_slice){p->in.data - overread, p->in.size + overread};
    return STEP_ENDED;
}

static step_result step_bzip2(pump *p, unsigned in_size, unsigned room)
{
    bz_stream *bz = &p->bzip2;
    bz->next_in = (char *)p->in.data;
    bz->avail_in = in_size;
    bz->next_out = p->out;
    bz->avail_out = room;
    int code = BZ2_bzDecompress(bz);
    advance(p, in_size - bz->avail_in, room - bz->avail_out);
    return code == BZ_STREAM_END ? STEP_ENDED : code < 0 ? STEP_FAILED : STEP_MORE;
}

static step_result step_zstd(pump *p)
{
    ZSTD_inBuffer in = {p->in.data, p->in.size, 0};
    ZSTD_outBuffer out = {p->out, p->room, 0};
    size_t left = ZSTD_decompressStream(p->zstd, &out, &in);
    if (ZSTD_isError(left)) return STEP_FAILED;
    advance(p, in.pos, out.pos);
    return left == 0 ? STEP_ENDED : STEP_MORE;
}

static step_result step_lz4(pump *p)
{
    size_t consumed = p->in.size;
    size_t produced = p->room;
    size_t left = LZ4F_decompress(p->lz4, p->out, &produced, p->in.data, &consumed, NULL);
    if (LZ4F_isError(left)) return STEP_FAILED;
    advance(p, consumed, produced);
    return left == 0 ? STEP_ENDED : STEP_MORE;
}

static step_result step(pump *p)
{
    unsigned in_size = (unsigned)DC_MIN(p->in.size, (size_t)STEP_MAX_BYTES);
    unsigned room = (unsigned)DC_MIN(p->room, (size_t)STEP_MAX_BYTES);
    switch (p->codec) {
    case DC_STREAM_BZIP2: return step_bzip2(p, in_size, room);
    case DC_STREAM_ZSTD: return step_zstd(p);
    case DC_STREAM_LZ4: return step_lz4(p);
    default: return step_deflate(p, in_size, room);
    }
}

typedef struct pump_reader {
    dc_stream base;
    dc_stream *source;
    bool source_ended;
    bool member_seen;
    pump pump;
    char buffer[REREAD_BYTES + BUFFER_BYTES];
} pump_reader;

static dc_status refill(pump_reader *self, dc_error *err)
{
    dc_slice *in = &self->pump.in;
    memmove(self->buffer, in->data - REREAD_BYTES, REREAD_BYTES);
    in->data = self->buffer + REREAD_BYTES;
    DC_TRY(dc_stream_read(self->source, self->buffer + REREAD_BYTES, BUFFER_BYTES, &in->size, err));
    self->source_ended = in->size == 0;
    return DC_OK;
}

static dc_status reader_read(dc_stream *stream, void *out, size_t size, size_t *got, dc_error *err)
{
    pump_reader *self = (pump_reader *)stream;
    pump *p = &self->pump;
    p->out = out;
    p->room = size;
    while (p->room == size && size > 0) {
        if (p->in.size == 0 && !self->source_ended) DC_TRY(refill(self, err));
        if (!p->in_member) {
            /* Tapes and some transfer programs pad a file with zeros. */
            while (self->member_seen && p->in.size > 0 && *p->in.data == 0) advance(p, 1, 0);
            if (p->in.size == 0 && self->source_ended) break;
            if (p->in.size == 0) continue;
            DC_TRY(start_member(p, err));
            self->member_seen = true;
        }
        step_result result = step(p);
        if (result == STEP_FAILED) return dc_stream_codec_damaged(p->codec, "is damaged", err);
        if (result == STEP_ENDED) end_member(p);
        if (p->in_member && self->source_ended && p->room == size)
            return dc_stream_codec_damaged(p->codec, "is cut off", err);
    }
    *got = size - p->room;
    return DC_OK;
}

static void reader_free(dc_stream *stream)
{
    end_member(&((pump_reader *)stream)->pump);
    free(stream);
}

dc_status dc_pump_reader_new(dc_stream_codec codec, dc_slice consumed, dc_stream *source,
                             dc_stream **out, dc_error *err)
{
    static const dc_stream_ops ops = {.read = reader_read, .free = reader_free};
    pump_reader *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->base.ops = &ops;
    self->source = source;
    memcpy(self->buffer + REREAD_BYTES, consumed.data, consumed.size);
    self->pump = (pump){.codec = codec, .in = {self->buffer + REREAD_BYTES, consumed.size}};
    *out = &self->base;
    return DC_OK;
}
