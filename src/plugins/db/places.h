/* Keeps a job from reading the table that it empties or adds to. */
#ifndef DC_PLUGINS_DB_PLACES_H
#define DC_PLUGINS_DB_PLACES_H

#include "base/json.h"

/* The calls of engine/plugin.h, for a dc_db_reader and a dc_db_writer. There is one place for each
 * connection of the reader:
 *   "kind"       "tables"
 *   "server"     from dc_db_identify_server
 *   "tables"     the footprint of all that it reads
 *   "unchanged"  that of the tables whose rows it gives as they are, or gives all of */
dc_status dc_db_list_places(void *reader, json_object *places, dc_error *err);
dc_status dc_db_check_places(void *writer, json_object *places, dc_error *err);

#endif
