/* One transaction on each database holds preSql, the rows of all channels, and postSql. */
#ifndef DC_PLUGINS_DB_TRANSACTION_H
#define DC_PLUGINS_DB_TRANSACTION_H

#include "plugins/db/load/load.h"

extern const dc_db_method dc_db_transaction;

/* Takes the turns, runs the preSql that is not done, and leaves the transactions open. */
dc_status dc_db_transaction_start(dc_db_writer *writer, dc_error *err);

#endif
