/* The postSql that follows the commit. A commit record says how far it has come, so that a later
 * run neither skips a statement nor repeats one. */
#ifndef DC_PLUGINS_DB_PENDING_H
#define DC_PLUGINS_DB_PENDING_H

#include "plugins/db/load/load.h"

/* Stores the record, and commits. */
typedef dc_status dc_db_refile(dc_db_writer *writer, dc_record_names names, json_object *record,
                               dc_error *err);

/* Notes in a new record the steps whose phase is last, if there are any. */
dc_status dc_db_pending_note(const dc_db_writer *writer, json_object *record, dc_error *err);
/* Runs the steps that the record still lacks. */
dc_status dc_db_pending_run(dc_db_writer *writer, json_object *record, dc_record_names names,
                            dc_db_refile *refile, dc_error *err);

#endif
