#include "fs/hdfs/keeper.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

enum {
    LEASE_MS = 60000, /* after which another client may take a file over */
    /* The DataNodes' patience is their own setting; this is its default. */
    DATANODE_PATIENCE_MS = 60000,
    THREADS = 2, /* so that a NameNode that is slow to answer delays no heartbeat */
};

struct dc_hdfs_keeper {
    dc_hdfs *hdfs;
    atomic_bool stopping;
    dc_context ctx;
    pthread_mutex_t lock; /* over what follows */
    pthread_cond_t stopped;
    dc_durable_file *files;
    pthread_t threads[THREADS];
    size_t thread_count;
};

/* With the lock held. False when it is time to stop. */
static bool rest(dc_hdfs_keeper *self, int64_t duration_ms)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t nanoseconds = until.tv_nsec + DC_MAX(duration_ms, 10) * 1000000;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    while (!self->stopping)
        if (pthread_cond_timedwait(&self->stopped, &self->lock, &until) == ETIMEDOUT) return true;
    return false;
}

static void *renew_leases(void *user)
{
    dc_hdfs_keeper *self = user;
    dc_hdfs *hdfs = self->hdfs;
    const Hdfs__RenewLease request = {DC_PB(renew_lease), hdfs->name};
    pthread_mutex_lock(&self->lock);
    while (rest(self, DC_MIN(LEASE_MS, hdfs->cluster.settings.call_timeout_ms) / 2)) {
        if (!self->files) continue;
        pthread_mutex_unlock(&self->lock);
        dc_error err;
        dc_code st = dc_hdfs_tell(hdfs, &self->ctx, "renewLease", &request.base, &err);
        /* If the lease is lost, the writer's next call to the NameNode fails. */
        if (st != DC_OK && st != DC_ERR_CANCELLED)
            dc_warn(&self->ctx, "could not renew the lease on %s: %s", hdfs->base.url, err.message);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void *send_heartbeats(void *user)
{
    dc_hdfs_keeper *self = user;
    int64_t period_ms =
        DC_MIN(DATANODE_PATIENCE_MS, self->hdfs->cluster.settings.socket_timeout_ms) / 6;
    pthread_mutex_lock(&self->lock);
    while (rest(self, period_ms)) {
        for (dc_durable_file *file = self->files; file; file = file->next) {
            if (pthread_mutex_trylock(&file->lock) != 0) continue;
            dc_pipeline_keep_open(&file->pipeline, &self->ctx, period_ms);
            pthread_mutex_unlock(&file->lock);
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

dc_status dc_hdfs_keeper_new(dc_hdfs *hdfs, dc_log *log, dc_hdfs_keeper **out, dc_error *err)
{
    dc_hdfs_keeper *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    self->hdfs = hdfs;
    self->ctx = (dc_context){.log = log, .cancelled = &self->stopping};
    pthread_mutex_init(&self->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&self->stopped, &attributes);
    pthread_condattr_destroy(&attributes);
    *out = self;
    return DC_OK;
}

dc_status dc_hdfs_keeper_add(dc_hdfs_keeper *self, dc_durable_file *file, dc_error *err)
{
    static void *(*const duties[THREADS])(void *) = {renew_leases, send_heartbeats};
    int failure = 0;
    pthread_mutex_lock(&self->lock);
    while (failure == 0 && self->thread_count < THREADS) {
        size_t next = self->thread_count;
        failure = pthread_create(&self->threads[next], NULL, duties[next], self);
        self->thread_count += failure == 0;
    }
    file->next = self->files;
    self->files = file;
    pthread_mutex_unlock(&self->lock);
    return failure ? dc_fail_errno(err, failure, "could not start a thread") : DC_OK;
}

void dc_hdfs_keeper_remove(dc_hdfs_keeper *self, dc_durable_file *file)
{
    pthread_mutex_lock(&self->lock);
    dc_durable_file **link = &self->files;
    while (*link && *link != file) link = &(*link)->next;
    if (*link) *link = file->next;
    pthread_mutex_unlock(&self->lock);
}

void dc_hdfs_keeper_free(dc_hdfs_keeper *self)
{
    if (!self) return;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_broadcast(&self->stopped);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->thread_count; i++) pthread_join(self->threads[i], NULL);
    pthread_cond_destroy(&self->stopped);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
