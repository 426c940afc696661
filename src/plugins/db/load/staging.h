/* For a run whose tasks may run twice or elsewhere. Each attempt at a task is one transaction that
 * fills a staging table, and the commit moves all of its rows to the destination in one more. */
#ifndef DC_PLUGINS_DB_STAGING_H
#define DC_PLUGINS_DB_STAGING_H

#include "plugins/db/load/load.h"

extern const dc_db_method dc_db_staging;
extern const dc_resume_calls dc_db_staging_resume_calls;

/* The call of engine/committer.h. It commits the attempt's transaction. */
dc_status dc_db_staging_store_result(void *writer, const dc_attempt *attempt, json_object **result,
                                     dc_error *err);
/* Drops the tables of that run, if they are there. */
dc_status dc_db_staging_drop(dc_db_writer *writer, const char *run, dc_error *err);
/* Rolls back the attempts that have not ended. */
void dc_db_staging_release(dc_db_writer *writer);

#endif
