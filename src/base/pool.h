/* Helper threads, which let a task use cores that would otherwise idle. Thread safe. */
#ifndef DC_BASE_POOL_H
#define DC_BASE_POOL_H

#include "base/error.h"

typedef struct dc_pool dc_pool;

/* The caller sets `run` and `user`, and keeps the struct in place until it has waited for it. */
typedef struct dc_work {
    void (*run)(void *user);
    void *user;
    struct dc_work *next;
    int state;
} dc_work;

dc_status dc_pool_new(size_t threads, dc_pool **out, dc_error *err);
/* All work must have been waited for. */
void dc_pool_free(dc_pool *pool);
size_t dc_pool_thread_count(const dc_pool *pool);

/* With a NULL pool, the work runs at once. */
void dc_pool_submit(dc_pool *pool, dc_work *work);
/* Returns when `work` is done, running queued work meanwhile. Zeroed work counts as done. */
void dc_pool_wait(dc_pool *pool, dc_work *work);

#endif
