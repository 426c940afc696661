#include "plugins/db/pool.h"

#include <stdlib.h>

/* Not DC_ERR_DISCONNECTED, since trying the task again would not help. */
static dc_status fail_lost(dc_error *err)
{
    dc_error_set(err, DC_ERR_IO, "the connections that held the source's snapshot are lost");
    return dc_error_hint(err, "Run the job again.");
}

static dc_status refill(dc_db_pool *pool, dc_db_pool_filler *fill, const void *user,
                        const dc_context *ctx, dc_error *err)
{
    if (pool->has_served) return fail_lost(err);
    if (!pool->idle) pool->idle = (dc_db **)calloc(pool->size, sizeof(dc_db *));
    if (!pool->idle) return dc_fail_memory(err);
    size_t count = pool->size;
    DC_TRY(fill(user, ctx, pool->idle, &count, err));
    pool->idle_count = count;
    return DC_OK;
}

/* The wait needs no limit: when a job is stopped, the tasks that have connections return them. */
dc_status dc_db_pool_borrow(dc_db_pool *pool, dc_db_pool_filler *fill, const void *user,
                            const dc_context *ctx, dc_db **out, dc_error *err)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->idle_count == 0 && pool->lent_count > 0)
        pthread_cond_wait(&pool->returned, &pool->lock);
    dc_code st = dc_context_check(ctx, err);
    if (st == DC_OK && pool->idle_count == 0) st = refill(pool, fill, user, ctx, err);
    if (st == DC_OK) {
        *out = pool->idle[--pool->idle_count];
        (*out)->ctx = ctx;
        pool->lent_count++;
    }
    pthread_mutex_unlock(&pool->lock);
    return st;
}

void dc_db_pool_return(dc_db_pool *pool, dc_db *db, bool read_whole, const dc_context *ctx)
{
    db->ctx = ctx;
    if (!read_whole) dc_db_close(db);
    pthread_mutex_lock(&pool->lock);
    if (read_whole) pool->idle[pool->idle_count++] = db;
    pool->has_served |= read_whole;
    pool->lent_count--;
    pthread_cond_broadcast(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
}

void dc_db_pool_empty(dc_db_pool *pool)
{
    while (pool->idle_count > 0) dc_db_close(pool->idle[--pool->idle_count]);
    free((void *)pool->idle);
    pool->idle = NULL;
    pool->has_served = false;
}
