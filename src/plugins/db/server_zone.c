#include "plugins/db/server_zone.h"

#include "plugins/db/endpoint.h"

dc_status dc_db_server_zone(const dc_context *ctx, json_object *parameters, dc_arena *arena,
                            const char **name, dc_error *err)
{
    dc_plugin_setup setup = {
        .ctx = ctx, .parameters = parameters, .rules = &(dc_cast_rules){0}, .arena = arena};
    dc_db_endpoint endpoint;
    *name = NULL;
    DC_TRY(dc_db_endpoint_read(&setup, false, &endpoint, err));
    const dc_db_login *login = &endpoint.servers[0].logins[0];
    dc_db *db = NULL;
    DC_TRY(dc_db_endpoint_open(&endpoint, login, ctx, &db, err));
    dc_code st = db->dialect->name_zone ? db->dialect->name_zone(db, arena, name, err) : DC_OK;
    dc_db_close(db);
    return dc_db_is_refusal(st) ? DC_OK : st;
}
