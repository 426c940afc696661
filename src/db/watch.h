/* Ends a call that is blocked inside a client library once the job has been stopped.
 *
 * A call whose context is cancelled is interrupted at once. One that must end, such as a COMMIT,
 * first gets DC_DB_GRACE_MS after a signal. Some libraries stay blocked even so, while the server
 * is silent. Then the process exits with 143, which is as safe as being killed. */
#ifndef DC_DB_WATCH_H
#define DC_DB_WATCH_H

#include "base/context.h"

enum {
    DC_DB_GRACE_MS = 3000
};

typedef struct dc_db_watch dc_db_watch;

/* Runs on the watch's own thread, perhaps more than once. */
typedef void dc_db_interrupt(void *user);

/* `interrupt` is NULL for calls that nothing can interrupt. */
dc_status dc_db_watch_new(dc_db_interrupt *interrupt, dc_db_watch **out, dc_error *err);
void dc_db_watch_free(dc_db_watch *watch);

/* These two go around the blocking calls, and do not nest. */
void dc_db_watch_enter(dc_db_watch *watch, const dc_context *ctx, void *user);
/* Yields `st`, or DC_ERR_CANCELLED in place of a failure that followed a cancellation. */
dc_status dc_db_watch_leave(dc_db_watch *watch, dc_code st, dc_error *err);

/* Makes the kernel notice, within two minutes, a peer that is gone while the socket is idle. */
void dc_db_keep_alive(int socket);

#endif
