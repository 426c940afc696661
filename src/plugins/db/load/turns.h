/* Loads that remove rows of one table take turns. Every wait here can be cancelled, and every lock
 * ends with the process that holds it. */
#ifndef DC_PLUGINS_DB_TURNS_H
#define DC_PLUGINS_DB_TURNS_H

#include "plugins/db/load/load.h"

/* Takes the turns that do not belong to the sessions' transactions. With `all`, that is every turn:
 * one that needs a transaction gets a connection of its own. */
dc_status dc_db_take_turns_early(dc_db_writer *writer, bool all, dc_error *err);
/* Takes the rest, in the transactions that have just begun. They end with those. */
dc_status dc_db_take_turns_late(dc_db_writer *writer, dc_error *err);
/* Fails if a connection that holds a turn has been lost. */
dc_status dc_db_check_turns(dc_db_writer *writer, dc_error *err);
/* Closes the sessions too. */
void dc_db_end_turns(dc_db_writer *writer);

/* The dialect's named locks, on a connection with an open transaction. A session that has none
 * takes each at once. */
dc_status dc_db_try_lock(const dc_db_session *session, const char *name, bool *taken,
                         dc_error *err);
dc_status dc_db_lock(const dc_db_session *session, const char *name, dc_error *err);
/* After the transaction's end. */
dc_status dc_db_unlock(const dc_db_session *session, const char *name, dc_error *err);

#endif
