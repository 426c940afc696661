/* The dialect's calls for reading at one moment. */
#ifndef DC_DB_MYSQL_SNAPSHOT_H
#define DC_DB_MYSQL_SNAPSHOT_H

#include "db/db.h"

dc_status dc_mysql_begin_snapshot(dc_db *db, dc_strings tables, dc_error *err);
dc_status dc_mysql_begin_snapshots(dc_db *guard, dc_db *const *connections, size_t count,
                                   dc_strings tables, dc_error *err);

#endif
