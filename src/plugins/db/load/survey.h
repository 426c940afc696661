/* Finds out, changing nothing, what the writer must know of its servers and its tables. */
#ifndef DC_PLUGINS_DB_SURVEY_H
#define DC_PLUGINS_DB_SURVEY_H

#include "plugins/db/load/load.h"

/* Fills in the session, its destinations and their steps. The first gives the writer its columns.
 */
dc_status dc_db_survey_target(dc_db_writer *writer, dc_db_session *session, dc_error *err);

#endif
