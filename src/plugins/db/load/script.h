/* The job's preSql and postSql: what each statement does to the target, when it runs, and running
 * it. */
#ifndef DC_PLUGINS_DB_SCRIPT_H
#define DC_PLUGINS_DB_SCRIPT_H

#include "plugins/db/load/load.h"

/* Fills in the steps of the session's destinations, and what those do to them. */
dc_status dc_db_script_read(dc_db_writer *writer, dc_db_session *session, dc_error *err);
void dc_db_script_release(dc_db_destination *to);

/* Runs the steps of that phase that are not done. */
dc_status dc_db_run_pre_sql(dc_db_writer *writer, dc_db_phase phase, dc_error *err);
dc_status dc_db_run_post_sql(dc_db_writer *writer, dc_db_phase phase, dc_error *err);
/* Runs one step of postSql as written, and leaves it as it is. */
dc_status dc_db_run_last_step(const dc_db_writer *writer, dc_db_destination *to, size_t at,
                              dc_error *err);
bool dc_db_has_pre_sql(const dc_db_writer *writer, dc_db_phase phase);
bool dc_db_has_post_sql(const dc_db_writer *writer, dc_db_phase phase);

/* For a load of no rows, with no transaction open: fails if preSql would remove any. */
dc_status dc_db_guard_old_rows(dc_db_writer *writer, dc_error *err);
/* For such a load too: fails if postSql would put its rows in the place of another table's. */
dc_status dc_db_guard_other_tables(dc_db_writer *writer, dc_error *err);

#endif
