#include "base/pool.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    DONE,
    PENDING,
};

struct dc_pool {
    pthread_mutex_t lock;
    pthread_cond_t queued;
    pthread_cond_t finished;
    dc_work *first;
    dc_work *last;
    bool closing;
    size_t thread_count;
    pthread_t threads[];
};

/* Called with the lock held, which it gives up while the work runs. */
static void run_first(dc_pool *pool)
{
    dc_work *work = pool->first;
    pool->first = work->next;
    pthread_mutex_unlock(&pool->lock);
    work->run(work->user);
    pthread_mutex_lock(&pool->lock);
    work->state = DONE;
    pthread_cond_broadcast(&pool->finished);
}

static void *serve(void *user)
{
    dc_pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->first)
            run_first(pool);
        else
            pthread_cond_wait(&pool->queued, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

dc_status dc_pool_new(size_t threads, dc_pool **out, dc_error *err)
{
    dc_pool *pool = calloc(1, sizeof *pool + threads * sizeof(pthread_t));
    if (!pool) return dc_fail_memory(err);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->queued, NULL);
    pthread_cond_init(&pool->finished, NULL);

    for (; pool->thread_count < threads; pool->thread_count++) {
        int cause = pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool);
        if (cause != 0) {
            dc_pool_free(pool);
            return dc_fail_errno(err, cause, "could not start a helper thread");
        }
    }
    *out = pool;
    return DC_OK;
}

void dc_pool_free(dc_pool *pool)
{
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->queued);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++) pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->queued);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t dc_pool_thread_count(const dc_pool *pool)
{
    return pool->thread_count;
}

void dc_pool_submit(dc_pool *pool, dc_work *work)
{
    if (!pool) {
        work->run(work->user);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    work->state = PENDING;
    work->next = NULL;
    *(pool->first ? &pool->last->next : &pool->first) = work;
    pool->last = work;
    pthread_cond_signal(&pool->queued);
    pthread_mutex_unlock(&pool->lock);
}

void dc_pool_wait(dc_pool *pool, dc_work *work)
{
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    while (work->state != DONE) {
        if (pool->first)
            run_first(pool);
        else
            pthread_cond_wait(&pool->finished, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}
