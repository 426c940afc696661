#include "plugins/db/places.h"

#include "db/identity.h"
#include "db/product.h"
#include "plugins/db/footprint.h"
#include "plugins/db/load/by_batch.h"
#include "plugins/db/load/schedule.h"
#include "plugins/db/load/transaction.h"
#include "plugins/db/reader.h"

/* ---- The reader's ---- */

static size_t count_tables(json_object *footprint)
{
    size_t count = 0;
    json_object_object_foreach(footprint, key, table)
    {
        count += table || *key == '\0';
    }
    return count;
}

static dc_status add_query(const char *sql, dc_db *db, json_object *place, dc_arena *arena,
                           dc_error *err)
{
    dc_sql_query query;
    json_object *read = json_object_new_object();
    dc_code st = dc_db_footprint_add_query(read, db, sql, err);
    if (st == DC_OK) st = dc_sql_parse_query(sql, db->dialect->loading, arena, &query, err);
    if (st == DC_OK) st = dc_db_footprint_merge(dc_json_member(place, "tables"), read, err);
    /* A query of one table that picks no rows, or changes none, gives its own output again. */
    if (st == DC_OK && query.tables.count == 1 && (query.selects_all || !query.filters) &&
        (count_tables(read) == 1 || json_object_object_length(read) == (int)count_tables(read)))
        st = dc_db_footprint_merge(dc_json_member(place, "unchanged"), read, err);
    json_object_put(read);
    return st;
}

static dc_status add_table(const dc_db_reader *reader, const char *table, dc_db *db,
                           json_object *place, dc_arena *arena, dc_error *err)
{
    const dc_db_reader_options *given = &reader->options;
    dc_buf sql = {0};
    dc_code st = DC_OK;
    for (size_t i = 0; i < given->columns.count && st == DC_OK; i++)
        st = dc_buf_printf(&sql, err, "%s %s\n", i > 0 ? "," : "SELECT", given->columns.items[i]);
    if (st == DC_OK)
        st = dc_buf_printf(&sql, err, "FROM %s%s%s", table, given->where ? " WHERE " : "",
                           given->where ? given->where : "");
    if (st == DC_OK) st = add_query(dc_buf_text(&sql), db, place, arena, err);
    dc_buf_release(&sql);
    return st;
}

static dc_status describe_place(const dc_db_reader *reader, const dc_db_server *server,
                                const dc_db_login *login, dc_db *db, json_object *place,
                                dc_arena *arena, dc_error *err)
{
    const char *identity;
    json_object *unused;
    DC_TRY(dc_db_identify_server(db, &login->url, arena, &identity, err));
    DC_TRY(dc_json_set_text(place, "kind", "tables", err));
    DC_TRY(dc_json_set_text(place, "server", identity, err));
    DC_TRY(dc_json_ensure(place, "tables", json_type_object, &unused, err));
    DC_TRY(dc_json_ensure(place, "unchanged", json_type_object, &unused, err));
    for (size_t i = 0; i < server->tables.count; i++)
        DC_TRY(add_table(reader, server->tables.items[i], db, place, arena, err));
    for (size_t i = 0; i < server->queries.count; i++)
        DC_TRY(add_query(server->queries.items[i], db, place, arena, err));
    return DC_OK;
}

/* So that a file writer does not delete it. */
static dc_status add_file(const char *path, json_object *places, dc_error *err)
{
    json_object *place;
    DC_TRY(dc_json_push_object(places, &place, err));
    DC_TRY(dc_json_set_text(place, "kind", "files", err));
    return dc_json_set_text(place, "path", path, err);
}

dc_status dc_db_list_places(void *self, json_object *places, dc_error *err)
{
    const dc_db_reader *reader = self;
    for (size_t i = 0; i < reader->endpoint.count; i++) {
        const dc_db_server *server = &reader->endpoint.servers[i];
        const dc_db_login *login = &server->logins[reader->links[i].url];
        json_object *place;
        dc_db *db = NULL;
        dc_arena arena = {0};
        DC_TRY(dc_json_push_object(places, &place, err));
        DC_TRY(dc_db_reader_reach(reader, login, reader->setup.ctx, &db, err));
        dc_code st = describe_place(reader, server, login, db, place, &arena, err);
        if (st == DC_OK && login->url.product->is_file)
            st = add_file(login->url.database, places, err);
        dc_arena_release(&arena);
        dc_db_reader_put_back(reader, db);
        if (st != DC_OK) return dc_error_context(err, "%s", login->url.label);
    }
    return DC_OK;
}

/* ---- The writer's ---- */

static bool is_refilled(dc_db_steps steps, size_t emptying)
{
    for (size_t i = emptying + 1; i < steps.count; i++) {
        const dc_db_step *step = &steps.items[i];
        dc_sql_effect effect = step->statement.effect;
        if (effect == DC_SQL_CALLS || effect == DC_SQL_CREATES || effect == DC_SQL_DROPS ||
            (effect == DC_SQL_WRITES && !step->on_target))
            return true;
    }
    return false;
}

static dc_status check_pre_sql(const dc_db_writer *writer, const dc_db_destination *to,
                               dc_error *err)
{
    for (size_t i = 0; i < to->before.count; i++) {
        const dc_db_step *step = &to->before.items[i];
        dc_sql_effect effect = step->statement.effect;
        const char *table = dc_db_footprint_shared(step->footprint, to->session->source);
        bool empties = effect == DC_SQL_EMPTIES || effect == DC_SQL_DROPS;
        if (table && empties && (step->on_target || !is_refilled(to->before, i))) {
            dc_error_set(err, DC_ERR_CONFIG,
                         "preSql[%zu] would empty %s, which is also the job's source", step->index,
                         table);
            return dc_error_hint(err, "Load another table, or update this one with the writeMode "
                                      "update.");
        }
        if (table && step->removes && writer->options.atomic != DC_DB_ATOMIC_OFF) {
            dc_error_set(err, DC_ERR_CONFIG,
                         "preSql[%zu] would delete rows of %s, which is also the job's source",
                         step->index, table);
            return dc_error_hint(err, "The reader would still see them. " DC_DB_BY_BATCH_HINT
                                      ", and they are deleted before the source is read.");
        }
    }
    return DC_OK;
}

static dc_status check_place(const dc_db_writer *writer, const dc_db_destination *to,
                             json_object *place, dc_error *err)
{
    DC_TRY(check_pre_sql(writer, to, err));
    const char *table = dc_db_footprint_shared(to->footprint, dc_json_member(place, "unchanged"));
    if (!table || writer->repeatable) return DC_OK;
    dc_error_set(err, DC_ERR_CONFIG,
                 "%s is the job's source too, so each run would copy the rows of the last", table);
    return dc_error_hint(err, "Load another table, or update this one with the writeMode update.");
}

static dc_status note_place(dc_db_writer *writer, json_object *place, dc_error *err)
{
    const char *kind = dc_json_text(place, "kind"), *server = dc_json_text(place, "server");
    if (!kind || strcmp(kind, "tables") != 0) return DC_OK;
    for (size_t i = 0; i < writer->destination_count; i++) {
        const dc_db_destination *to = &writer->destinations[i];
        dc_db_session *session = to->session;
        if (strcmp(session->server, server) != 0) continue;
        if (to == session->first) {
            if (!session->source) session->source = json_object_new_object();
            DC_TRY(dc_db_footprint_merge(session->source, dc_json_member(place, "tables"), err));
        }
        if (check_place(writer, to, place, err) != DC_OK) return dc_db_destination_context(to, err);
        /* No batch could commit while the reader is at work. */
        if (session->readers_block_writers && writer->method == &dc_db_by_batch &&
            writer->options.atomic == DC_DB_ATOMIC_AUTO && !writer->setup.durable) {
            writer->method = &dc_db_transaction;
            writer->by_batch = false;
        }
    }
    return DC_OK;
}

dc_status dc_db_check_places(void *self, json_object *places, dc_error *err)
{
    for (size_t i = 0; i < dc_json_count(places); i++)
        DC_TRY(note_place(self, dc_json_item(places, i), err));
    return dc_db_schedule(self, err);
}
