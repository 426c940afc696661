/* A file being written, as the NameNode sees it: created, held under a lease, completed. */
#include <stdlib.h>

#include "fs/hadoop/exception.h"
#include "fs/hdfs/keeper.h"

enum {
    FLAG_CREATE = 0x01,
    FLAG_REPLICATE = 0x80, /* even in a folder whose files are erasure-coded */
    FILE_MODE = 0666,
    MAX_COMPLETE_PAUSE_MS = 500,
};

typedef struct hdfs_output {
    dc_output base;
    dc_arena arena;
    dc_durable_file file;
    bool is_over; /* finished or failed */
} hdfs_output;

/* The answer is false until a DataNode has told the NameNode of the last block. */
static dc_status complete(hdfs_output *self, dc_error *err)
{
    const dc_chain *chain = &self->file.pipeline.chain;
    const Hdfs__Complete request = {DC_PB(complete), chain->path, chain->hdfs->name,
                                    chain->located ? chain->located->block : NULL, chain->file_id};
    int64_t left_ms = chain->hdfs->cluster.settings.call_timeout_ms;
    for (int64_t pause_ms = 1; left_ms > 0;
         pause_ms = DC_MIN(2 * pause_ms, MAX_COMPLETE_PAUSE_MS)) {
        Hdfs__BoolReply *reply = NULL;
        DC_TRY(dc_hdfs_ask(chain->hdfs, chain->ctx, "complete", &request.base,
                           DC_PB_TYPE(bool_reply), &self->arena, &reply, err));
        if (reply->result) return DC_OK;
        DC_TRY(dc_context_sleep(chain->ctx, pause_ms, err));
        left_ms -= pause_ms;
    }
    return dc_fail(err, DC_ERR_IN_DOUBT,
                   "the NameNode would not close the file, since its last block lacks replicas");
}

/* Writes `bytes`, or finishes if that is NULL. */
static dc_status advance(hdfs_output *self, const dc_slice *bytes, dc_error *err)
{
    dc_pipeline *pipeline = &self->file.pipeline;
    if (self->is_over) return dc_fail(err, DC_ERR_IO, "\"%s\" is closed", self->base.name);
    pthread_mutex_lock(&self->file.lock);
    dc_code st =
        bytes ? dc_pipeline_write(pipeline, *bytes, err) : dc_pipeline_finish(pipeline, err);
    if (st != DC_OK) dc_chain_disconnect(&pipeline->chain);
    pthread_mutex_unlock(&self->file.lock);
    if (st == DC_OK && !bytes) st = complete(self, err);
    self->is_over = st != DC_OK || !bytes;
    return dc_cluster_explain(&pipeline->chain.hdfs->cluster, st, "writing", pipeline->chain.path,
                              err);
}

static dc_status output_write(dc_output *output, const void *bytes, size_t size, dc_error *err)
{
    return advance((hdfs_output *)output, &(dc_slice){bytes, size}, err);
}

static dc_status output_finish(dc_output *output, dc_error *err)
{
    return advance((hdfs_output *)output, NULL, err);
}

static void output_free(dc_output *output)
{
    hdfs_output *self = (hdfs_output *)output;
    dc_hdfs_keeper_remove(self->file.pipeline.chain.hdfs->keeper, &self->file);
    dc_pipeline_release(&self->file.pipeline);
    pthread_mutex_destroy(&self->file.lock);
    dc_arena_release(&self->arena);
    free(self);
}

static dc_status choose_layout(dc_chain *chain, dc_error *err)
{
    const dc_hadoop_settings *settings = &chain->hdfs->cluster.settings;
    dc_hdfs_defaults defaults;
    DC_TRY(dc_hdfs_get_defaults(chain->hdfs, chain->ctx, &defaults, err));
    chain->block_size = settings->block_size ? (uint64_t)settings->block_size : defaults.block_size;
    chain->replication =
        settings->replication ? (uint32_t)settings->replication : defaults.replication;
    chain->checksum = defaults.checksum;
    if (chain->block_size % chain->checksum.chunk_size == 0) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "dfs.blocksize is %llu, which is not a multiple of %u",
                   (unsigned long long)chain->block_size, chain->checksum.chunk_size);
}

static dc_status create(hdfs_output *self, const char *path, dc_error *err)
{
    dc_chain *chain = &self->file.pipeline.chain;
    dc_hdfs *hdfs = chain->hdfs;
    DC_TRY(dc_cluster_resolve(&hdfs->cluster, path, &self->arena, &chain->path, err));
    self->base.name = dc_arena_printf(&self->arena, "%s%s", hdfs->base.url, chain->path);
    if (!self->base.name) return dc_fail_memory(err);
    DC_TRY(choose_layout(chain, err));
    DC_TRY(dc_hdfs_keeper_add(hdfs->keeper, &self->file, err));

    /* Under a default ACL, the NameNode uses the mode without the umask. */
    Hdfs__Permission unmasked = {DC_PB(permission), FILE_MODE};
    Hdfs__Permission masked = {DC_PB(permission),
                               FILE_MODE & ~(uint32_t)hdfs->cluster.settings.umask};
    const Hdfs__Create request = {
        DC_PB(create),
        .path = chain->path,
        .masked = &masked,
        .client = hdfs->name,
        .flags = FLAG_CREATE | FLAG_REPLICATE,
        .replication = chain->replication,
        .block_size = chain->block_size,
        .unmasked = &unmasked,
    };
    Hdfs__StatusReply *reply = NULL;
    DC_TRY(dc_hdfs_ask(hdfs, chain->ctx, "create", &request.base, DC_PB_TYPE(status_reply),
                       &self->arena, &reply, err));
    const Hdfs__FileStatus *status = reply->status;
    if (!status) return dc_fail(err, DC_ERR_CORRUPT, "the NameNode did not describe the new file");
    if (status->encryption) return dc_hadoop_fail_needs_webhdfs("is in an encryption zone", err);
    if (status->erasure_coding) return dc_hadoop_fail_needs_webhdfs("is erasure-coded", err);
    chain->file_id = status->file_id;
    dc_cluster_observe_clock(&hdfs->cluster, (int64_t)status->modified_ms);
    return DC_OK;
}

dc_status dc_hdfs_create(dc_fs *fs, const dc_context *ctx, const char *path, dc_output **out,
                         dc_error *err)
{
    static const dc_output_ops ops = {output_write, output_finish, output_free};
    dc_hdfs *hdfs = (dc_hdfs *)fs;
    hdfs_output *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->base.ops = &ops;
    self->file.pipeline.chain = (dc_chain){hdfs, ctx};
    pthread_mutex_init(&self->file.lock, NULL);
    dc_code st = create(self, path, err);
    if (st == DC_OK)
        *out = &self->base;
    else
        output_free(&self->base);
    return dc_cluster_explain(&hdfs->cluster, st, "creating", path, err);
}
