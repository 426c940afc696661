#include "db/mysql/timestamp.h"

#include <strings.h>

#include "base/system.h"

static dc_status learn_zone(dc_mysql *my, dc_arena *arena, const dc_zone **out, dc_error *err)
{
    const dc_mysql_session *session = &my->session;
    if (session->zone_is_offset)
        return dc_zone_fixed(session->zone_name, session->offset_seconds, arena, out, err);
    if (strcmp(my->learnt_zone, session->zone_name) != 0) {
        my->learnt_zone[0] = '\0';
        DC_TRY(dc_mysql_ask_zone(&my->base, dc_mysql_select, &my->zone, err));
        memcpy(my->learnt_zone, session->zone_name, sizeof my->learnt_zone);
    }
    return dc_zone_from_transitions(session->zone_name, my->zone.starts, my->zone.offsets,
                                    my->zone.count, arena, out, err);
}

dc_status dc_mysql_set_instant(dc_mysql *my, dc_db_column *column, dc_arena *arena, dc_error *err)
{
    dc_type type = {.kind = DC_INSTANT};
    DC_TRY(learn_zone(my, arena, &type.zone, err));
    return dc_db_column_set_type(column, type, arena, err);
}

bool dc_mysql_is_repeated(const dc_zone *zone, int64_t wall_seconds)
{
    int32_t before = dc_zone_offset(zone, wall_seconds - DC_DAY_SECONDS);
    int32_t after = dc_zone_offset(zone, wall_seconds + DC_DAY_SECONDS);
    return before > after && dc_zone_offset(zone, wall_seconds - before) == before &&
           dc_zone_offset(zone, wall_seconds - after) == after;
}

bool dc_mysql_may_repeat(const dc_db_column *column)
{
    return column->type->kind == DC_INSTANT && !dc_zone_is_fixed(column->type->zone);
}

/* Without a LIMIT, MariaDB drops the ORDER BY of a derived table. */
static dc_status write_with_epochs(dc_mysql *my, const dc_db_query *query, dc_buf *sql,
                                   size_t *added, dc_error *err)
{
    DC_TRY(dc_buf_append_text(sql, "SELECT q.*", err));
    for (size_t i = 0; i < query->columns.count; i++) {
        if (!dc_mysql_may_repeat(&query->columns.items[i])) continue;
        DC_TRY(dc_sql_list(&my->base, (dc_db_columns){&query->columns.items[i], 1}, DC_SQL_ALL,
                           ", CAST(FLOOR(UNIX_TIMESTAMP(q.@)) AS SIGNED)", "", sql, err));
        ++*added;
    }
    const char *last_order = NULL;
    for (const char *at = query->sql; (at = strcasestr(at, "order")); at++)
        if (strncasecmp(at + 5 + strspn(at + 5, " \t\r\n"), "by", 2) == 0) last_order = at;
    bool limits = last_order && !strcasestr(last_order, "limit");
    return dc_buf_printf(sql, err, " FROM (%s\n%s) q", query->sql,
                         limits ? "LIMIT 18446744073709551615" : "");
}

dc_status dc_mysql_prepare_with_epochs(dc_mysql *my, const dc_db_query *query, MYSQL_STMT **out,
                                       size_t *added, dc_error *err)
{
    dc_buf sql = {0};
    *out = NULL;
    *added = 0;
    dc_code st = write_with_epochs(my, query, &sql, added, err);
    if (st == DC_OK && *added > 0) st = dc_mysql_prepare(my, dc_buf_text(&sql), out, err);
    dc_buf_release(&sql);
    if (st == DC_OK ? *added > 0 : st != DC_ERR_CONFIG) return st;
    if (*out) my->api.mysql_stmt_close(*out);
    *added = 0;
    return dc_mysql_prepare(my, query->sql, out, err);
}

/* A verbatim TIMESTAMP is text in UTC. */
static bool value_is_repeated(const dc_zone *zone, const dc_column *column, size_t row)
{
    if (dc_column_is_null(column, row)) return false;
    dc_moment moment;
    bool verbatim = column->type->kind != DC_INSTANT;
    if (verbatim && !dc_moment_parse(DC_VALUES(column, dc_slice)[row], &moment)) return false;
    int64_t seconds =
        (verbatim ? dc_moment_timestamp(&moment) : DC_VALUES(column, dc_timestamp)[row]).seconds;
    return dc_mysql_is_repeated(zone, seconds + dc_zone_offset(zone, seconds));
}

/* The zone in which a value of the row is repeated, or NULL. */
static const dc_zone *find_repeated(dc_db_columns columns, const dc_batch *batch, size_t row)
{
    for (size_t i = 0; i < columns.count; i++) {
        const dc_db_column *target = &columns.items[i];
        if (dc_mysql_may_repeat(target) &&
            value_is_repeated(target->type->zone, batch->columns[i], row))
            return target->type->zone;
    }
    return NULL;
}

static dc_status send_at_offset(dc_mysql *my, const dc_zone *zone, dc_mysql_sender *send,
                                dc_db_loader *loader, const dc_batch *batch, const uint32_t *rows,
                                size_t count, dc_error *err)
{
    my->session.offset_seconds = dc_zone_offset(zone, dc_unix_time_ms() / 1000);
    DC_TRY(dc_mysql_set_offset(&my->base, my->session.offset_seconds, err));
    my->session.zone_is_offset = true;
    dc_code st = send(loader, batch, rows, count, err);
    my->session.zone_is_offset = false;

    dc_error restoring;
    if (dc_mysql_set_zone_name(&my->base, my->session.zone_name, &restoring) == DC_OK) return st;
    *err = restoring;
    return dc_failure(err->code);
}

dc_status dc_mysql_send_exactly(dc_mysql *my, dc_db_columns columns, dc_mysql_sender *send,
                                dc_db_loader *loader, const dc_batch *batch, const uint32_t *rows,
                                size_t count, dc_error *err)
{
    bool any = false;
    for (size_t i = 0; i < columns.count; i++) any |= dc_mysql_may_repeat(&columns.items[i]);
    if (!any) return send(loader, batch, rows, count, err);

    for (size_t done = 0, run; done < count; done += run) {
        const dc_zone *zone = find_repeated(columns, batch, rows[done]);
        for (run = 1;
             done + run < count && !find_repeated(columns, batch, rows[done + run]) == !zone;)
            run++;
        DC_TRY(zone ? send_at_offset(my, zone, send, loader, batch, rows + done, run, err)
                    : send(loader, batch, rows + done, run, err));
    }
    return DC_OK;
}
