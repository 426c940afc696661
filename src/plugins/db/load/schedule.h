/* Gives each of the job's statements its phase. */
#ifndef DC_PLUGINS_DB_SCHEDULE_H
#define DC_PLUGINS_DB_SCHEDULE_H

#include "plugins/db/load/load.h"

/* Fails if no order keeps both the statements' meaning and the old rows. It is called again once
 * more is known: what the reader reads, or that a procedure commits. */
dc_status dc_db_schedule(dc_db_writer *writer, dc_error *err);

bool dc_db_pre_sql_may_fill_source(const dc_db_writer *writer);

#endif
