#include "db/watch.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    PERIOD_MS = 200,
    PERIOD_NANOS = PERIOD_MS * 1000 * 1000,
    SECOND_NANOS = 1000 * 1000 * 1000,
    BLOCKED_LIMIT_MS = 4000,
    EXIT_STOPPED = 143,
};

struct dc_db_watch {
    dc_db_interrupt *interrupt;
    pthread_t thread;
    /* A second thread, since the interruption itself may block. It starts after a signal. */
    pthread_t deadline;
    bool has_deadline;
    atomic_bool overdue, closing;

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t closed;
    const dc_context *ctx; /* NULL between calls */
    void *user;
    int since_signal_ms; /* of this call */
    bool cancelled;
};

static void *keep_deadline(void *argument)
{
    dc_db_watch *watch = argument;
    for (int blocked_ms = 0; blocked_ms < BLOCKED_LIMIT_MS;) {
        if (watch->closing) return NULL;
        (void)poll(NULL, 0, PERIOD_MS);
        blocked_ms = watch->overdue ? blocked_ms + PERIOD_MS : 0;
    }
    (void)fputs("error: the job was stopped while a database did not answer\n", stderr);
    _exit(EXIT_STOPPED);
}

static void look_at_call(dc_db_watch *watch)
{
    bool signalled = dc_context_stop_requested(watch->ctx);
    bool cancelled = dc_context_cancelled(watch->ctx);
    if (signalled) watch->since_signal_ms += PERIOD_MS;
    if (!cancelled && watch->since_signal_ms < DC_DB_GRACE_MS) return;

    watch->cancelled |= cancelled;
    watch->overdue = signalled;
    if (signalled && !watch->has_deadline)
        watch->has_deadline = pthread_create(&watch->deadline, NULL, keep_deadline, watch) == 0;
    if (watch->interrupt) watch->interrupt(watch->user);
}

static void *keep_watch(void *argument)
{
    dc_db_watch *watch = argument;
    pthread_mutex_lock(&watch->lock);
    while (!watch->closing) {
        if (watch->ctx) look_at_call(watch);
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + PERIOD_NANOS) / SECOND_NANOS;
        until.tv_nsec = (until.tv_nsec + PERIOD_NANOS) % SECOND_NANOS;
        pthread_cond_timedwait(&watch->closed, &watch->lock, &until);
    }
    pthread_mutex_unlock(&watch->lock);
    return NULL;
}

dc_status dc_db_watch_new(dc_db_interrupt *interrupt, dc_db_watch **out, dc_error *err)
{
    dc_db_watch *watch = malloc(sizeof *watch);
    if (!watch) return dc_fail_memory(err);
    *watch = (dc_db_watch){.interrupt = interrupt, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&watch->closed, &steady);
    pthread_condattr_destroy(&steady);

    int failure = pthread_create(&watch->thread, NULL, keep_watch, watch);
    if (failure) {
        pthread_cond_destroy(&watch->closed);
        free(watch);
        return dc_fail_errno(err, failure, "could not start a thread");
    }
    *out = watch;
    return DC_OK;
}

void dc_db_watch_free(dc_db_watch *watch)
{
    if (!watch) return;
    pthread_mutex_lock(&watch->lock);
    watch->closing = true;
    pthread_cond_signal(&watch->closed);
    pthread_mutex_unlock(&watch->lock);
    pthread_join(watch->thread, NULL);
    if (watch->has_deadline) pthread_join(watch->deadline, NULL);
    pthread_cond_destroy(&watch->closed);
    pthread_mutex_destroy(&watch->lock);
    free(watch);
}

void dc_db_watch_enter(dc_db_watch *watch, const dc_context *ctx, void *user)
{
    pthread_mutex_lock(&watch->lock);
    watch->ctx = ctx;
    watch->user = user;
    watch->since_signal_ms = 0;
    pthread_mutex_unlock(&watch->lock);
}

dc_status dc_db_watch_leave(dc_db_watch *watch, dc_code st, dc_error *err)
{
    pthread_mutex_lock(&watch->lock);
    watch->ctx = NULL;
    watch->overdue = false;
    bool cancelled = watch->cancelled;
    pthread_mutex_unlock(&watch->lock);
    return st != DC_OK && cancelled ? dc_fail(err, DC_ERR_CANCELLED, "the job was stopped") : st;
}

/* Failures are passed over: a socket that is not TCP has no such options. */
void dc_db_keep_alive(int socket)
{
    static const int on = 1, idle_seconds = 60, interval_seconds = 10, probes = 6;
    (void)setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    (void)setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof idle_seconds);
    (void)setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &interval_seconds,
                     sizeof interval_seconds);
    (void)setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &probes, sizeof probes);
}
