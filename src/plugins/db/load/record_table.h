/* A table of decant's own that holds JSON objects by id, with types that every system has. An
 * object is cut into parts, one to a row, and what is not plain ASCII is written as %XX. */
#ifndef DC_PLUGINS_DB_RECORD_TABLE_H
#define DC_PLUGINS_DB_RECORD_TABLE_H

#include "base/json.h"
#include "db/catalog.h"

dc_status dc_db_record_table_create(dc_db *db, const char *table, dc_error *err);
/* Fails with DC_ERR_DATA if the id is taken. An id has at most 64 bytes. */
dc_status dc_db_record_table_add(dc_db *db, const char *table, const char *id, json_object *record,
                                 dc_error *err);
/* Gives the object of that id, or any if `id` is NULL; NULL if there is none. The caller puts it.
 */
dc_status dc_db_record_table_get(dc_db *db, const char *table, const char *id, json_object **out,
                                 dc_error *err);
dc_status dc_db_record_table_remove(dc_db *db, const char *table, const char *id, dc_error *err);

#endif
