/* A file being written, as the body of one request. That starts with the first bytes, so that a
 * writer which gathers a stripe first holds no idle connection. */
#include <inttypes.h>
#include <stdlib.h>

#include "fs/path.h"
#include "fs/webhdfs/client.h"

enum {
    FILE_MODE = 0666,
    DEADLINE_BYTES = 1 << 20, /* each deadline covers this much */
};

typedef struct web_output {
    dc_output base;
    dc_arena arena;
    dc_buf query;
    dc_web_request request;
    dc_web_call call;
    uint64_t sent;
    bool is_over; /* finished or failed */
} web_output;

static dc_status connect_datanode(web_output *self, dc_error *err)
{
    char host[DC_HOST_SIZE] = "";
    for (int tries = 1;; tries++) {
        DC_TRY(dc_web_start(&self->request, &self->call, err));
        dc_code st = dc_web_follow(&self->request, true, &self->call, host, err);
        self->request.value = NULL;
        if (!dc_failure_may_pass(st) || tries == DC_WEB_DATANODE_TRIES) return st;
        dc_warn(self->request.ctx, "writing \"%s\" to another DataNode: %s", self->base.name,
                err->message);
        DC_TRY(dc_web_avoid(&self->request, tries, host, err));
    }
}

/* A DataNode that loses its pipeline throws a plain IOException. Known causes come with a hint. */
static dc_status await_datanode(web_output *self, dc_error *err)
{
    dc_code st = dc_web_await(&self->request, &self->call, err);
    return st == DC_ERR_IO && !*err->hint ? err->code = DC_ERR_IN_DOUBT : st;
}

static dc_status send_bytes(web_output *self, dc_slice bytes, dc_error *err)
{
    for (size_t done = 0; done < bytes.size; done += DEADLINE_BYTES) {
        dc_deadline deadline = dc_web_deadline(&self->request);
        dc_slice piece = {bytes.data + done, DC_MIN(bytes.size - done, DEADLINE_BYTES)};
        bool answered = false;
        DC_TRY(dc_http_send(self->call.http, &deadline, piece, &answered, err));
        if (!answered) continue;
        DC_TRY(await_datanode(self, err));
        return dc_fail(err, DC_ERR_IN_DOUBT, "%s stopped listening", dc_http_peer(self->call.http));
    }
    self->sent += bytes.size;
    return DC_OK;
}

/* The NameNode has the last word on whether the file is whole. */
static dc_status close_file(web_output *self, dc_error *err)
{
    const dc_web_request *request = &self->request;
    dc_web_status status;
    DC_TRY(await_datanode(self, err));
    DC_TRY(dc_web_stat(request->web, request->ctx, request->path, &status, err));
    dc_cluster_observe_clock(&request->web->cluster, status.info.modified_ms);
    if (status.info.size == self->sent) return DC_OK;
    return dc_fail(err, DC_ERR_IN_DOUBT,
                   "the file has %" PRIu64 " bytes, but %" PRIu64 " were sent", status.info.size,
                   self->sent);
}

/* Writes `bytes`, or finishes if that is NULL. */
static dc_status advance(web_output *self, const dc_slice *bytes, dc_error *err)
{
    if (self->is_over) return dc_fail(err, DC_ERR_IO, "\"%s\" is closed", self->base.name);
    dc_code st = self->call.http ? DC_OK : connect_datanode(self, err);
    if (st == DC_OK) st = bytes ? send_bytes(self, *bytes, err) : close_file(self, err);
    self->is_over = st != DC_OK || !bytes;
    if (self->is_over) dc_web_end(&self->call);
    return dc_cluster_explain(&self->request.web->cluster, st, "writing", self->request.path, err);
}

static dc_status output_write(dc_output *output, const void *bytes, size_t size, dc_error *err)
{
    return advance((web_output *)output, &(dc_slice){bytes, size}, err);
}

static dc_status output_finish(dc_output *output, dc_error *err)
{
    return advance((web_output *)output, NULL, err);
}

static void output_free(dc_output *output)
{
    web_output *self = (web_output *)output;
    dc_web_end(&self->call);
    dc_buf_release(&self->query);
    dc_arena_release(&self->arena);
    free(self);
}

static dc_status make_query(const dc_hadoop_settings *settings, dc_buf *query, dc_error *err)
{
    DC_TRY(dc_buf_printf(query, err,
                         "op=CREATE&overwrite=false&createparent=false&createflag=CREATE,SYNC_BLOCK"
                         "&permission=%o&unmaskedpermission=%o",
                         FILE_MODE & ~(unsigned)settings->umask, (unsigned)FILE_MODE));
    if (settings->block_size)
        DC_TRY(dc_buf_printf(query, err, "&blocksize=%" PRId64, settings->block_size));
    if (settings->replication)
        DC_TRY(dc_buf_printf(query, err, "&replication=%" PRId64, settings->replication));
    return DC_OK;
}

static dc_status prepare(web_output *self, const char *path, dc_error *err)
{
    dc_webhdfs *web = self->request.web;
    char *resolved = NULL;
    DC_TRY(dc_cluster_resolve(&web->cluster, path, &self->arena, &resolved, err));
    DC_TRY(make_query(&web->cluster.settings, &self->query, err));
    self->request.path = resolved;
    self->request.query = dc_buf_text(&self->query);
    self->base.name = dc_arena_printf(&self->arena, "%s%s", web->base.url, resolved);
    const char *parent = dc_path_parent(&self->arena, resolved);
    if (!self->base.name || !parent) return dc_fail_memory(err);
    /* HttpFS makes missing folders, whatever it is told. */
    dc_web_status unused;
    return dc_web_stat(web, self->request.ctx, parent, &unused, err);
}

dc_status dc_webhdfs_create(dc_fs *fs, const dc_context *ctx, const char *path, dc_output **out,
                            dc_error *err)
{
    static const dc_output_ops ops = {output_write, output_finish, output_free};
    dc_webhdfs *web = (dc_webhdfs *)fs;
    web_output *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->base.ops = &ops;
    self->request = (dc_web_request){web, ctx, "PUT"};
    dc_code st = prepare(self, path, err);
    if (st == DC_OK)
        *out = &self->base;
    else
        output_free(&self->base);
    return dc_cluster_explain(&web->cluster, st, "creating", path, err);
}
