/* Looks into the procedures, functions and blocks that preSql runs, for what they do to tables. */
#ifndef DC_PLUGINS_DB_ROUTINES_H
#define DC_PLUGINS_DB_ROUTINES_H

#include "plugins/db/load/load.h"

/* Completes each call among the preSql steps of the session's destinations. */
dc_status dc_db_read_routines(dc_db_writer *writer, const dc_db_session *session, dc_error *err);

#endif
