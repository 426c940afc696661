#include "app/check/charsets.h"

#include "app/probe.h"
#include "db/sql.h"

static bool has_charsets(dc_db_columns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].narrow_charset) return true;
    return false;
}

static dc_status write_query(dc_db *db, dc_db_columns columns, const char *from, dc_buf *sql,
                             dc_error *err)
{
    for (size_t i = 0; i < columns.count; i++) {
        const char *pattern = columns.items[i].narrow_charset;
        DC_TRY(dc_buf_append_text(sql, i > 0 ? ", " : "SELECT ", err));
        DC_TRY(dc_sql_list(db, (dc_db_columns){&columns.items[i], 1}, DC_SQL_ALL,
                           pattern ? pattern : "NULL", "", sql, err));
    }
    return dc_buf_printf(sql, err, " FROM %s WHERE 1 = 0", from);
}

static dc_status ask(dc_db *db, dc_db_columns columns, const char *from, dc_arena *arena,
                     const char ***out, dc_error *err)
{
    dc_buf sql = {0};
    dc_db_rows rows = {0};
    dc_code st = write_query(db, columns, from, &sql, err);
    if (st == DC_OK) st = dc_db_select(db, dc_buf_text(&sql), arena, &rows, err);
    if (st == DC_OK && rows.count == 1 && rows.width == columns.count) *out = rows.cells;
    dc_buf_release(&sql);
    return dc_db_is_refusal(st) ? DC_OK : st;
}

static dc_status ask_source(const dc_db_reader *reader, dc_db *db, dc_arena *arena,
                            const char ***out, dc_error *err)
{
    const dc_db_server *server = &reader->endpoint.servers[0];
    const char *query = server->tables.count > 0 ? NULL : server->queries.items[0];
    if (!query)
        DC_TRY(dc_db_reader_select(reader, db, (dc_db_part){.table = server->tables.items[0]},
                                   arena, &query, err));
    /* With no rows, the server need not run the query. */
    const char *from = dc_arena_printf(arena, "(SELECT * FROM (%s\n) a LIMIT 0) b", query);
    return from ? ask(db, reader->columns, from, arena, out, err) : dc_fail_memory(err);
}

dc_status dc_charsets_ask(const dc_copy *copy, dc_arena *arena, dc_charsets *out, dc_error *err)
{
    const dc_db_writer *writer = dc_probe_db_writer(copy);
    const dc_db_reader *reader = dc_probe_db_reader(copy);
    *out = (dc_charsets){0};
    if (!writer || !has_charsets(writer->columns)) return DC_OK;

    const dc_db_server *server = &writer->endpoint.servers[0];
    dc_db *db = NULL;
    DC_TRY(dc_db_endpoint_open(&writer->endpoint, &server->logins[0], copy->ctx, &db, err));
    dc_code st = ask(db, writer->columns, server->tables.items[0], arena, &out->target, err);
    dc_db_close(db);
    if (st != DC_OK || !reader || !has_charsets(reader->columns)) return st;

    DC_TRY(dc_db_reader_reach(reader, dc_db_reader_login(reader, 0), copy->ctx, &db, err));
    st = ask_source(reader, db, arena, &out->source, err);
    dc_db_close(db);
    return st;
}

const char *dc_charsets_narrower(const dc_charsets *charsets, size_t column)
{
    const char *target = charsets->target ? charsets->target[column] : NULL;
    const char *source = charsets->source ? charsets->source[column] : NULL;
    return target && source && (strcmp(source, target) == 0 || strcmp(source, "ascii") == 0)
               ? NULL
               : target;
}
