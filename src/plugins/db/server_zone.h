/* Asks a job's database for its time zone, so that init can name it. */
#ifndef DC_PLUGINS_DB_SERVER_ZONE_H
#define DC_PLUGINS_DB_SERVER_ZONE_H

#include "base/context.h"
#include "base/option.h"

/* `parameters` are a database reader's or writer's, and the first URL is asked. `*name` is a value
 * for "timeZone", or NULL if the server has no zone, or none that has a name. */
dc_status dc_db_server_zone(const dc_context *ctx, json_object *parameters, dc_arena *arena,
                            const char **name, dc_error *err);

#endif
