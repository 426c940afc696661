#include "db/identity.h"

#include "db/catalog.h"

/* An ODBC URL has its host among the properties, which the label leaves out. */
static dc_status identify_url(const dc_db_url *url, dc_arena *arena, const char **out,
                              dc_error *err)
{
    const char *host = dc_db_url_either_property(url, "server", "host");
    const char *port = dc_db_url_property(url, "port");
    *out = dc_arena_printf(arena, "%s %s %s %s", url->label, url->instance ? url->instance : "",
                           host ? host : "", port ? port : "");
    return *out ? DC_OK : dc_fail_memory(err);
}

dc_status dc_db_identify_server(dc_db *db, const dc_db_url *url, dc_arena *arena, const char **out,
                                dc_error *err)
{
    *out = NULL;
    dc_code st =
        db->dialect->identify_server ? db->dialect->identify_server(db, arena, out, err) : DC_OK;
    /* Systems that only imitate another lack its functions. */
    if (st != DC_OK && !dc_db_is_refusal(st)) return st;
    return *out ? DC_OK : identify_url(url, arena, out, err);
}

dc_status dc_db_identify_table(dc_db *db, const dc_db_url *url, const char *table, dc_arena *arena,
                               const char **out, dc_error *err)
{
    dc_table_name name;
    *out = NULL;
    DC_TRY(dc_table_name_parse(table, DC_NAME_KEPT, arena, &name, err));
    if (!name.table) return DC_OK;
    if (db->dialect->identify_table) {
        dc_code st = db->dialect->identify_table(db, table, &name, arena, out, err);
        if (*out || (st != DC_OK && !dc_db_is_refusal(st))) return st;
    }
    dc_db_location found;
    DC_TRY(dc_db_locate(db, table, arena, &found, err));
    const char *database = url->database ? url->database : "";
    *out = dc_arena_printf(arena, "%s\n%s\n%s",
                           name.catalog && !found.listed ? name.catalog : database,
                           found.relation.schema ? found.relation.schema : "", found.relation.name);
    return *out ? DC_OK : dc_fail_memory(err);
}
