/* The end of a run, which all methods of loading share. */
#ifndef DC_PLUGINS_DB_COMMIT_H
#define DC_PLUGINS_DB_COMMIT_H

#include "plugins/db/load/load.h"

/* Adds postSql and the record to the sessions' open transactions, commits them, and does what must
 * follow. `writer->progress.outcome` says how far it came. */
dc_status dc_db_commit(dc_db_writer *writer, const dc_commit_request *request, dc_error *err);

/* Rolls back, and adds to the failure and the receipt what the run has left in the target. */
void dc_db_abort(dc_db_writer *writer, const dc_context *ctx, json_object *receipt,
                 dc_error *failure);

#endif
