#include "plugins/db/load/swap.h"

#include "plugins/db/load/commit.h"
#include "plugins/db/load/leftovers.h"
#include "plugins/db/load/records.h"
#include "plugins/db/load/script.h"
#include "plugins/db/load/sink.h"
#include "plugins/db/load/transaction.h"
#include "plugins/db/load/turns.h"

/* The swap stands in for every statement that would have run with the rows. */
static bool only_truncates(const dc_db_destination *to)
{
    for (size_t i = 0; i < to->before.count; i++) {
        const dc_db_step *step = &to->before.items[i];
        if (step->phase == DC_DB_WITH_ROWS &&
            !(step->statement.truncates && step->statement.effect == DC_SQL_EMPTIES &&
              step->on_target && step->statement.tables.count == 1))
            return false;
    }
    return to->emptied && json_object_object_length(to->footprint) == 1;
}

bool dc_db_swap_fits(const dc_db_writer *writer)
{
    const dc_db_session *session = &writer->sessions[0];
    const dc_db_swapping *swapping = session->loading->swapping;
    if (writer->session_count > 1 || !swapping || writer->setup.durable ||
        (size_t)json_object_object_length(session->targets) != writer->destination_count)
        return false;
    bool is_parallel = writer->run && writer->run->task_count > 1 && writer->setup.channels > 1;
    if (swapping->replace ? !is_parallel || session->replicates_new_tables || session->pooled
                          : dc_db_has_post_sql(writer, DC_DB_WITH_ROWS))
        return false;
    for (size_t i = 0; i < writer->destination_count; i++)
        if (!only_truncates(&writer->destinations[i])) return false;
    return true;
}

static dc_status name_table(const dc_db_writer *writer, const dc_db_destination *to,
                            dc_db_purpose purpose, dc_arena *arena, dc_db_relation *out,
                            dc_error *err)
{
    return dc_db_own_table(to->session->main.db, to, purpose, writer->run->id, arena, out, err);
}

/* Without the table's name, and without the next id, which TRUNCATE would start again. */
static dc_status read_definition(dc_db *db, const dc_db_relation *table, dc_arena *arena,
                                 const char **out, dc_error *err)
{
    static const char counter[] = " AUTO_INCREMENT=";
    dc_db_rows rows;
    DC_TRY(db->dialect->loading->swapping->show_definition(db, table->sql, arena, &rows, err));
    const char *whole = rows.count == 1 ? rows.cells[rows.width - 1] : NULL;
    const char *body = whole ? strchr(whole, '\n') : NULL;
    if (!body)
        return dc_fail(err, DC_ERR_CONFIG, "the server gave no definition of %s", table->sql);
    const char *options = strstr(body, "\n)");
    const char *cut = options ? strstr(options, counter) : NULL;
    const char *rest = cut ? cut + strlen(counter) : "";
    *out = dc_arena_printf(arena, "%.*s%s", (int)(cut ? (size_t)(cut - body) : strlen(body)), body,
                           rest + strspn(rest, "0123456789"));
    return *out ? DC_OK : dc_fail_memory(err);
}

static dc_status check_possible(const dc_db_destination *to, dc_error *err)
{
    bool possible;
    DC_TRY(dc_db_ask_flag(to->session->main.db, to->session->loading->swapping->possible,
                          &to->relation, &possible, err));
    return possible ? DC_OK
                    : dc_fail(err, DC_ERR_CONFIG,
                              "other objects depend on the table, or the login may not replace it");
}

static dc_status check_equal(const dc_db_destination *to, const dc_db_relation *fresh,
                             dc_arena *arena, dc_error *err)
{
    const char *old_text, *new_text;
    DC_TRY(read_definition(to->session->main.db, &to->relation, arena, &old_text, err));
    DC_TRY(read_definition(to->session->main.db, fresh, arena, &new_text, err));
    return strcmp(old_text, new_text) == 0
               ? DC_OK
               : dc_fail(err, DC_ERR_CONFIG,
                         "the new table's definition differs from the old one's");
}

/* Runs the statements that a query of dc_db_swapping gives. */
static dc_status run_given(const dc_db_destination *to, const char *query,
                           const dc_db_relation *fresh, dc_arena *arena, dc_error *err)
{
    dc_db *db = to->session->main.db;
    dc_db_relation both = {to->table, to->relation.schema, fresh->name};
    dc_db_rows statements;
    DC_TRY(dc_db_ask(db, query, &both, arena, &statements, err));
    for (size_t i = 0; i < statements.count; i++)
        if (statements.cells[i]) DC_TRY(db->driver->execute(db, statements.cells[i], err));
    return DC_OK;
}

static dc_status create_table(const dc_db_writer *writer, const dc_db_destination *to,
                              dc_arena *arena, dc_error *err)
{
    dc_db *db = to->session->main.db;
    dc_db_relation fresh;
    DC_TRY(name_table(writer, to, DC_DB_NEW_TABLE, arena, &fresh, err));
    if (to->definition) {
        const char *sql = to->definition->sql;
        dc_slice name = to->definition->first_table;
        return dc_db_executef(db, err, "%.*s%s%s", (int)(name.data - sql), sql, fresh.sql,
                              name.data + name.size);
    }
    DC_TRY(check_possible(to, err));
    const dc_db_swapping *swapping = to->session->loading->swapping;
    DC_TRY(dc_db_executef(db, err, "CREATE TABLE %s %s%s%s", fresh.sql, swapping->like_start,
                          to->table, swapping->like_end));
    DC_TRY(run_given(to, swapping->complete, &fresh, arena, err));
    return check_equal(to, &fresh, arena, err);
}

static dc_status recheck_table(const dc_db_writer *writer, const dc_db_destination *to,
                               dc_arena *arena, dc_error *err)
{
    dc_db_relation fresh;
    if (to->definition) return DC_OK;
    DC_TRY(name_table(writer, to, DC_DB_NEW_TABLE, arena, &fresh, err));
    if (check_possible(to, err) == DC_OK && check_equal(to, &fresh, arena, err) == DC_OK)
        return DC_OK;
    return dc_error_context(err, "checking that the table was not altered during the load");
}

static dc_status for_each_table(const dc_db_writer *writer, __typeof__(create_table) *work,
                                dc_error *err)
{
    for (size_t i = 0; i < writer->destination_count; i++) {
        dc_arena arena = {0};
        dc_code st = work(writer, &writer->destinations[i], &arena, err);
        dc_arena_release(&arena);
        if (st != DC_OK) return dc_db_destination_context(&writer->destinations[i], err);
    }
    return DC_OK;
}

static dc_status add_names(const dc_db_writer *writer, dc_db_purpose purpose, dc_arena *arena,
                           dc_buf *sql, dc_error *err)
{
    for (size_t i = 0; i < writer->destination_count; i++) {
        dc_db_relation table;
        DC_TRY(name_table(writer, &writer->destinations[i], purpose, arena, &table, err));
        DC_TRY(dc_buf_printf(sql, err, "%s%s", i > 0 ? ", " : "DROP TABLE IF EXISTS ", table.sql));
    }
    return DC_OK;
}

static dc_status drop_tables(const dc_db_writer *writer, dc_db_purpose purpose, dc_error *err)
{
    dc_db *db = writer->sessions[0].main.db;
    dc_arena arena = {0};
    dc_buf sql = {0};
    dc_code st = add_names(writer, purpose, &arena, &sql, err);
    if (st == DC_OK) st = db->driver->execute(db, dc_buf_text(&sql), err);
    dc_buf_release(&sql);
    dc_arena_release(&arena);
    return st;
}

static bool can_do_without(const dc_db_writer *writer)
{
    for (size_t i = 0; i < writer->destination_count; i++)
        if (writer->destinations[i].definition) return false;
    return writer->sessions[0].transactional;
}

static dc_status prepare(dc_db_writer *writer, json_object *state, dc_error *err)
{
    DC_TRY(dc_db_session_connect(writer, &writer->sessions[0], err));
    DC_TRY(dc_db_take_turns_early(writer, true, err));
    DC_TRY(dc_db_run_pre_sql(writer, DC_DB_FIRST, err));
    dc_db_clear_leftovers(writer, NULL);
    dc_code st = for_each_table(writer, create_table, err);
    if (st == DC_OK)
        dc_info(writer->setup.ctx,
                "in place of preSql, the rows fill a new table, which then replaces the old one");
    if (!dc_db_was_rejected(st)) return st;
    if (!can_do_without(writer))
        return dc_error_hint(
            err, "Only a new table can make this load all or nothing. " DC_DB_BY_BATCH_HINT
                 ", and preSql runs as written.");

    dc_debug(writer->setup.ctx, "no new table can take the old one's place: %s", err->message);
    st = drop_tables(writer, DC_DB_NEW_TABLE, err);
    if (st != DC_ERR_DENIED) DC_TRY(st);
    writer->method = &dc_db_transaction;
    return dc_db_transaction.prepare(writer, state, err);
}

static dc_status open_sink(dc_db_writer *writer, const dc_attempt *attempt, dc_sink **out,
                           dc_error *err)
{
    dc_arena arena = {0};
    dc_db_relation fresh;
    dc_code st = name_table(writer, &writer->destinations[attempt->destination], DC_DB_NEW_TABLE,
                            &arena, &fresh, err);
    if (st == DC_OK)
        st = dc_db_sink_open(writer, attempt, (dc_db_route){.replacement = fresh.sql}, out, err);
    dc_arena_release(&arena);
    return st;
}

static dc_status write_rename(const dc_db_writer *writer, dc_db_purpose leaving,
                              dc_db_purpose coming, dc_arena *arena, dc_buf *sql, dc_error *err)
{
    for (size_t i = 0; i < writer->destination_count; i++) {
        const dc_db_destination *to = &writer->destinations[i];
        dc_db_relation aside, next;
        DC_TRY(name_table(writer, to, leaving, arena, &aside, err));
        DC_TRY(name_table(writer, to, coming, arena, &next, err));
        DC_TRY(dc_buf_printf(sql, err, "%s %s TO %s, %s TO %s", i > 0 ? "," : "RENAME TABLE",
                             to->table, aside.sql, next.sql, to->table));
    }
    return DC_OK;
}

/* A RENAME that waits for an open transaction holds up all later readers, so it waits in short
 * spells. A stop comes between two, where the outcome is known. */
static dc_status rename_patiently(const dc_db_writer *writer, const char *sql,
                                  const dc_context *steady, dc_error *err)
{
    dc_db *db = writer->sessions[0].main.db;
    for (bool waited = false;; waited = true) {
        db->ctx = steady;
        dc_code st = db->driver->execute(db, sql, err);
        db->ctx = writer->setup.ctx;
        if (st != DC_ERR_TRANSIENT) return st;
        if (!waited) dc_info(db->ctx, "waiting for other transactions to let go of the table");
        DC_TRY(dc_context_sleep(db->ctx, 100, err));
    }
}

static dc_status rename_tables(dc_db_writer *writer, dc_db_purpose leaving, dc_db_purpose coming,
                               const dc_context *steady, dc_error *err)
{
    dc_arena arena = {0};
    dc_buf sql = {0};
    dc_code st = write_rename(writer, leaving, coming, &arena, &sql, err);
    if (st == DC_OK) st = rename_patiently(writer, dc_buf_text(&sql), steady, err);
    if (st == DC_OK)
        writer->progress.outcome = coming == DC_DB_NEW_TABLE ? DC_COMMIT_PENDING : DC_COMMIT_NONE;
    if (dc_db_had_no_answer(st)) writer->progress.outcome = DC_COMMIT_UNKNOWN;
    dc_buf_release(&sql);
    dc_arena_release(&arena);
    return st;
}

/* A foreign key that the login cannot see has left with the old table, and keeps it from being
 * dropped. It would have stopped TRUNCATE too. */
static dc_status replace_tables(dc_db_writer *writer, const dc_context *steady, dc_error *err)
{
    dc_db *db = writer->sessions[0].main.db;
    const dc_db_swapping *swapping = db->dialect->loading->swapping;
    DC_TRY(for_each_table(writer, recheck_table, err));
    DC_TRY(dc_db_run(db, swapping->wait_briefly, NULL, err));
    DC_TRY(rename_tables(writer, DC_DB_OLD_TABLE, DC_DB_NEW_TABLE, steady, err));
    db->ctx = steady;
    dc_code st = dc_db_run(db, swapping->wait_as_before, NULL, err);
    if (st == DC_OK) st = drop_tables(writer, DC_DB_OLD_TABLE, err);
    db->ctx = writer->setup.ctx;
    if (!dc_db_was_rejected(st)) return st;
    dc_error later;
    if (rename_tables(writer, DC_DB_NEW_TABLE, DC_DB_OLD_TABLE, steady, &later) != DC_OK)
        dc_log_failure(steady->log, DC_LOG_WARN, &later);
    return dc_error_context(err, "replacing table %s", writer->destinations[0].table);
}

/* The table is locked first, so that nothing alters it between the check and the swap. */
static dc_status replace_in_transaction(const dc_db_writer *writer, const dc_db_destination *to,
                                        dc_arena *arena, dc_error *err)
{
    dc_db_relation fresh;
    DC_TRY(dc_db_run(to->session->main.db, "LOCK TABLE $T", &to->relation, err));
    DC_TRY(recheck_table(writer, to, arena, err));
    DC_TRY(name_table(writer, to, DC_DB_NEW_TABLE, arena, &fresh, err));
    return run_given(to, to->session->loading->swapping->replace, &fresh, arena, err);
}

/* With a RENAME TABLE, the key is filed just after the swap. A reload that is killed between them
 * is made again. */
static dc_status commit(dc_db_writer *writer, const dc_commit_request *request, dc_error *err)
{
    json_object *twin = NULL;
    if (request->names.key) DC_TRY(dc_db_records_find(writer, request->names.key, &twin, err));
    if (twin) {
        json_object_put(twin);
        writer->progress.outcome = DC_COMMIT_DUPLICATE;
        return drop_tables(writer, DC_DB_NEW_TABLE, err);
    }
    if (request->rows == 0 && request->run->guards_old_rows)
        DC_TRY(dc_db_guard_old_rows(writer, err));
    bool renames = !writer->sessions[0].loading->swapping->replace;
    if (renames) DC_TRY(replace_tables(writer, request->ctx, err));
    DC_TRY(dc_db_sessions_begin(writer, err));
    if (!renames) DC_TRY(for_each_table(writer, replace_in_transaction, err));
    return dc_db_commit(writer, request, err);
}

static void undo(dc_db_writer *writer, const dc_context *ctx)
{
    dc_error err;
    if (!writer->sessions[0].main.db || !writer->destinations[0].has_turn) return;
    if (dc_db_sessions_rollback(writer, &err) != DC_OK ||
        drop_tables(writer, DC_DB_NEW_TABLE, &err) != DC_OK)
        dc_debug(ctx, "the next load will drop the new table: %s", err.message);
}

const dc_db_method dc_db_swap = {prepare, open_sink, commit, undo};
