#include "db/postgres/catalogue.h"

/* A restored copy keeps the system's identifier and its OIDs, but has a start of its own. No
 * snapshot reaches from one database to another, so each counts as a server. */
dc_status dc_pg_identify_server(dc_db *db, dc_arena *arena, const char **out, dc_error *err)
{
    return dc_db_select_text(
        db,
        "SELECT 'PostgreSQL ' || extract(epoch FROM pg_catalog.pg_postmaster_start_time()) || ' ' "
        "|| pg_catalog.current_setting('port') || ' ' || pg_catalog.current_database()",
        arena, out, err);
}

dc_status dc_pg_identify_table(dc_db *db, const char *table, const dc_table_name *name,
                               dc_arena *arena, const char **out, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = dc_buf_append_text(&sql, "SELECT ", err);
    if (st == DC_OK) st = db->dialect->literal(db, dc_type_simple(DC_STRING), table, &sql, err);
    if (st == DC_OK) st = dc_buf_append_text(&sql, "::regclass::oid::text", err);
    if (st == DC_OK) st = dc_db_select_text(db, dc_buf_text(&sql), arena, out, err);
    dc_buf_release(&sql);
    return st;
}

/* The server follows POSIX, where UTC-8 is east of Greenwich. So a name that is only an offset
 * gives way to the offset itself. */
dc_status dc_pg_name_zone(dc_db *db, dc_arena *arena, const char **out, dc_error *err)
{
    DC_TRY(dc_db_select_text(
        db,
        "SELECT CASE WHEN z !~ '^(<.*>|[A-Za-z]*)[-+]?[0-9][0-9:]*$' THEN z "
        "ELSE CASE WHEN s < 0 THEN '-' ELSE '+' END || to_char(abs(s) * interval '1 s', 'HH24:MI') "
        "END FROM (SELECT pg_catalog.current_setting('TimeZone') z, "
        "extract(timezone FROM now())::int s) t",
        arena, out, err));
    const dc_zone *zone;
    dc_code st = dc_zone_load(*out, arena, &zone, err);
    if (st != DC_ERR_CONFIG) return st;
    *out = NULL;
    return DC_OK;
}
