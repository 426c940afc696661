/* Keeps a job from reading the table that it empties or adds to. */
#ifndef DC_PLUGINS_DB_PLACES_H
#define DC_PLUGINS_DB_PLACES_H

#include "base/json.h"

/* The calls of engine/plugin.h, for a dc_db_reader and a dc_db_writer. */
dc_status dc_db_list_places(void *reader, json_object *places, dc_error *err);
dc_status dc_db_check_places(void *writer, json_object *places, dc_error *err);

#endif
