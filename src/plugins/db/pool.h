/* Connections that all read at one moment, which tasks borrow in turn. Thread safe. */
#ifndef DC_PLUGINS_DB_POOL_H
#define DC_PLUGINS_DB_POOL_H

#include <pthread.h>

#include "db/db.h"

/* Opens from one to `*count` connections at one moment, and sets `*count`. */
typedef dc_code dc_db_pool_filler(const void *user, const dc_context *ctx, dc_db **connections,
                                  size_t *count, dc_error *err);

typedef struct dc_db_pool {
    size_t size; /* how many connections to ask for */
    pthread_mutex_t lock;
    pthread_cond_t returned;
    dc_db **idle;
    size_t idle_count, lent_count;
    bool has_served; /* a split has been read to its end, so no other moment will do */
} dc_db_pool;

#define DC_DB_POOL_INIT                                                                            \
    ((dc_db_pool){                                                                                 \
        .size = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER})

/* Waits for a connection. The first call opens them all. */
dc_status dc_db_pool_borrow(dc_db_pool *pool, dc_db_pool_filler *fill, const void *user,
                            const dc_context *ctx, dc_db **out, dc_error *err);
/* Closes the connection, unless its split was read to the end. `ctx` outlives the pool. */
void dc_db_pool_return(dc_db_pool *pool, dc_db *db, bool read_whole, const dc_context *ctx);
/* Closes the connections, of which none may be lent. The next to borrow gets a new moment. */
void dc_db_pool_empty(dc_db_pool *pool);

#endif
