/* A file being read. Each range costs two requests, so one stays open for as long as it serves.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fs/webhdfs/client.h"

enum {
    MIN_RANGE_BYTES = 1 << 20,
    MAX_SKIP_BYTES = 2 << 20,
    DEADLINE_BYTES = 1 << 20, /* each deadline covers this much */
};

typedef struct web_input {
    dc_input base;
    dc_arena arena;
    dc_web_request request;
    dc_web_status status;
    dc_web_call call;
    char query[80];
    char host[DC_HOST_SIZE];
    uint64_t offset; /* of the next byte of the open range */
    uint64_t end;    /* of that range */
    uint64_t run;    /* how many bytes up to `offset` were read in order */
} web_input;

static dc_status open_range(web_input *self, uint64_t offset, uint64_t size, dc_error *err)
{
    const dc_web_request *request = &self->request;
    self->run = offset == self->offset ? self->run : 0;
    size = DC_MAX(size + DC_MIN(self->run, self->base.size / 4) * 4, MIN_RANGE_BYTES);
    self->offset = offset;
    self->end = DC_MIN(offset + size, self->base.size);
    (void)snprintf(self->query, sizeof self->query, "op=OPEN&offset=%" PRIu64 "&length=%" PRIu64,
                   offset, self->end - offset);
    DC_TRY(dc_web_start(request, &self->call, err));
    if (self->call.reply.location)
        DC_TRY(dc_web_follow(request, false, &self->call, self->host, err));

    /* A range is opened by name, and the name may have passed to another file. */
    dc_web_status now;
    DC_TRY(dc_web_stat(request->web, request->ctx, request->path, &now, err));
    if (dc_web_is_same(&now, &self->status)) return DC_OK;
    return dc_fail(err, DC_ERR_IO, "the file was replaced while it was being read");
}

/* Reads the open range up to `until`, into `out` unless that is NULL. */
static dc_status advance(web_input *self, uint64_t until, char *out, dc_error *err)
{
    dc_deadline deadline = dc_web_deadline(&self->request);
    for (uint64_t start = self->offset, renewed = start; self->offset < until;) {
        dc_slice bytes;
        DC_TRY(dc_http_take(self->call.http, &deadline, until - self->offset, &bytes, err));
        if (bytes.size == 0)
            return dc_fail(err, DC_ERR_DISCONNECTED, "%s broke off at byte %" PRIu64,
                           dc_http_peer(self->call.http), self->offset);
        if (out) memcpy(out + (self->offset - start), bytes.data, bytes.size);
        self->offset += bytes.size;
        self->run += bytes.size;
        if (self->offset - renewed < DEADLINE_BYTES) continue;
        renewed = self->offset;
        deadline = dc_web_deadline(&self->request);
    }
    return DC_OK;
}

/* Reads some of what is wanted. Whatever the outcome, `count` bytes of it are in `out`. */
static dc_status read_some(web_input *self, uint64_t offset, char *out, size_t size, size_t *count,
                           dc_error *err)
{
    *count = 0;
    if (!self->call.http || offset < self->offset || offset >= self->end ||
        offset - self->offset > MAX_SKIP_BYTES)
        DC_TRY(open_range(self, offset, size, err));
    DC_TRY(advance(self, offset, NULL, err));
    dc_code st = advance(self, DC_MIN(offset + size, self->end), out, err);
    *count = self->offset - offset;
    return st;
}

/* The NameNode finds no replica if all are marked as corrupt, but also if they are restarting, or
 * lie on the host that we asked it to avoid. */
static bool may_pass(dc_code status, const dc_error *err)
{
    return dc_failure_may_pass(status) ||
           (status == DC_ERR_IO && strstr(err->message, "No active nodes contain this block"));
}

static dc_status copy_range(web_input *self, uint64_t offset, char *out, size_t size, dc_error *err)
{
    int failures = 0; /* with no progress between them */
    for (size_t done = 0, count = 0; done < size; done += count) {
        dc_code st = read_some(self, offset + done, out + done, size - done, &count, err);
        if (count > 0) failures = 0;
        self->request.value = NULL;
        if (st == DC_OK) continue;
        dc_web_end(&self->call);
        if (!may_pass(st, err)) return st;
        if (++failures == DC_WEB_DATANODE_TRIES) {
            dc_error_set_hint(err, "`hdfs fsck` shows the state of the file.");
            return err->code = DC_ERR_IO;
        }
        dc_warn(self->request.ctx, "asking again for \"%s\": %s", self->base.name, err->message);
        DC_TRY(dc_web_avoid(&self->request, failures, self->host, err));
    }
    return DC_OK;
}

static dc_status input_read_at(dc_input *input, uint64_t offset, void *out, size_t size,
                               dc_error *err)
{
    web_input *self = (web_input *)input;
    return dc_cluster_explain(&self->request.web->cluster, copy_range(self, offset, out, size, err),
                              "reading", self->request.path, err);
}

static void input_free(dc_input *input)
{
    web_input *self = (web_input *)input;
    dc_web_end(&self->call);
    dc_arena_release(&self->arena);
    free(self);
}

/* Older gateways do not know the call. */
static dc_status ask_if_unfinished(web_input *self, dc_error *err)
{
    dc_web_request request = self->request;
    request.query = "op=GET_BLOCK_LOCATIONS&length=1";
    json_object *reply = NULL;
    dc_code st = dc_web_ask(&request, &reply, err);
    const json_object *blocks = dc_json_member(reply, "LocatedBlocks");
    self->base.is_unfinished =
        json_object_get_boolean(dc_json_member(blocks, "isUnderConstruction"));
    json_object_put(reply);
    return st == DC_ERR_IO ? DC_OK : st;
}

static dc_status locate(web_input *self, const char *path, dc_error *err)
{
    dc_webhdfs *web = self->request.web;
    char *resolved = NULL;
    DC_TRY(dc_cluster_resolve(&web->cluster, path, &self->arena, &resolved, err));
    self->request.path = resolved;
    self->base.name = dc_arena_printf(&self->arena, "%s%s", web->base.url, resolved);
    if (!self->base.name) return dc_fail_memory(err);
    DC_TRY(dc_web_stat(web, self->request.ctx, resolved, &self->status, err));
    self->base.size = self->status.info.size;
    if (!self->status.info.is_folder) return ask_if_unfinished(self, err);
    return dc_fail(err, DC_ERR_NOT_FOUND, "this is a folder, not a file");
}

dc_status dc_webhdfs_open(dc_fs *fs, const dc_context *ctx, const char *path, dc_input **out,
                          dc_error *err)
{
    static const dc_input_ops ops = {input_read_at, input_free};
    dc_webhdfs *web = (dc_webhdfs *)fs;
    web_input *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->base.ops = &ops;
    self->request = (dc_web_request){web, ctx, "GET", .query = self->query};
    dc_code st = locate(self, path, err);
    if (st == DC_OK)
        *out = &self->base;
    else
        input_free(&self->base);
    return dc_cluster_explain(&web->cluster, st, "opening", path, err);
}
