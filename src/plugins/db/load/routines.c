#include "plugins/db/load/routines.h"

#include <strings.h>

#include "plugins/db/footprint.h"

/* The cells of a row of dc_db_loading's `routines`. */
enum {
    NAME,
    SCHEMA,
    BODY,
};

/* What one step reaches. */
typedef struct reach {
    dc_buf text;
    dc_sql_code code;
    bool has_bodies, has_hidden;
    json_object *removed; /* a footprint */
    bool removes_unnamed;
} reach;

static bool has_verb(const dc_db_step *step, const char *verb)
{
    dc_slice own = step->statement.verb;
    return own.size == strlen(verb) && strncasecmp(own.data, verb, own.size) == 0;
}

/* An EXECUTE runs what earlier steps have prepared. */
static dc_status write_own_text(dc_db_steps steps, size_t at, dc_buf *text, dc_error *err)
{
    const dc_db_step *step = &steps.items[at];
    for (size_t i = 0; i < at && has_verb(step, "execute"); i++)
        if (has_verb(&steps.items[i], "set") || has_verb(&steps.items[i], "prepare"))
            DC_TRY(dc_buf_printf(text, err, "%s\n;", steps.items[i].statement.sql));
    return dc_buf_printf(text, err, "%s\n;", step->statement.sql);
}

/* Whether the text has the name after CALL, or before a parenthesis. */
static bool calls(const char *text, const char *name)
{
    if (!dc_sql_mentions(text, name)) return false;
    if (dc_sql_mentions(text, "call")) return true;
    for (const char *at = text; (at = strcasestr(at, name)); at++) {
        const char *end = at + strlen(name);
        if (end[strspn(end, "\"` \t\r\n")] == '(') return true;
    }
    return false;
}

/* Takes in the routines that the text calls, until they call no others. */
static dc_status follow_calls(const dc_db_loading *loading, dc_db_rows routines, dc_arena *arena,
                              reach *out, dc_error *err)
{
    bool *taken = dc_arena_alloc(arena, routines.count + 1, sizeof *taken);
    if (!taken) return dc_fail_memory(err);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < routines.count; i++) {
            const char **routine = &routines.cells[i * routines.width];
            const char *text = dc_buf_text(&out->text);
            if (taken[i] || !calls(text, routine[NAME]) ||
                (routine[SCHEMA] && !dc_sql_mentions(text, routine[SCHEMA])))
                continue;
            taken[i] = true;
            out->has_hidden |= !routine[BODY];
            if (!routine[BODY]) continue;
            grew = out->has_bodies = true;
            DC_TRY(dc_sql_scan_code(routine[BODY], loading, arena, &out->code, err));
            DC_TRY(dc_buf_printf(&out->text, err, "%s\n;", routine[BODY]));
        }
    }
    return DC_OK;
}

static dc_status find_tables(dc_db *db, dc_db_step *step, reach *found, dc_error *err)
{
    for (size_t i = 0; i < DC_BUF_COUNT(&found->code.changes, dc_sql_statement); i++) {
        const dc_sql_statement *change = &DC_BUF_ITEMS(&found->code.changes, dc_sql_statement)[i];
        bool removes = change->effect == DC_SQL_DELETES || change->effect == DC_SQL_EMPTIES ||
                       change->effect == DC_SQL_DROPS;
        if (change->tables.count == 0) {
            found->removes_unnamed |= removes;
            DC_TRY(dc_db_footprint_make_partial(step->changes, err));
        }
        for (size_t k = 0; k < change->tables.count; k++)
            DC_TRY(dc_db_footprint_add_table(removes ? found->removed : step->changes, db,
                                             change->tables.items[k], err));
    }
    return dc_db_footprint_merge(step->changes, found->removed, err);
}

static dc_status judge_call(const dc_db_session *session, dc_db_rows routines, dc_db_step *step,
                            dc_arena *arena, reach *found, dc_error *err)
{
    const dc_db_loading *loading = session->loading;
    DC_TRY(dc_sql_scan_code(dc_buf_text(&found->text), loading, arena, &found->code, err));
    DC_TRY(follow_calls(loading, routines, arena, found, err));
    DC_TRY(find_tables(session->main.db, step, found, err));
    step->clears = dc_db_footprint_shared(found->removed, session->targets) ||
                   (found->removes_unnamed &&
                    dc_db_footprint_is_mentioned(session->targets, dc_buf_text(&found->text)));
    step->on_target |= step->clears;
    /* Where any procedure may commit, one that is seen not to can join the rows. */
    bool is_seen = found->has_bodies || (loading->routines && has_verb(step, "begin"));
    if (step->clears && is_seen && !found->has_hidden && !found->code.commits)
        step->statement.commits = false;
    return DC_OK;
}

static dc_status read_call(const dc_db_writer *writer, const dc_db_destination *to, size_t at,
                           dc_db_rows routines, dc_error *err)
{
    dc_db_step *step = &to->before.items[at];
    dc_arena arena = {0};
    reach found = {.removed = json_object_new_object()};
    step->changes = json_object_new_object();
    dc_code st = step->changes && found.removed ? write_own_text(to->before, at, &found.text, err)
                                                : dc_fail_memory(err);
    if (st == DC_OK) st = judge_call(to->session, routines, step, &arena, &found, err);
    if (st == DC_OK) step->code = dc_arena_copy(writer->setup.arena, dc_buf_slice(&found.text));
    json_object_put(found.removed);
    dc_buf_release(&found.code.changes);
    dc_buf_release(&found.text);
    dc_arena_release(&arena);
    return st == DC_OK && !step->code ? dc_fail_memory(err) : st;
}

dc_status dc_db_read_routines(dc_db_writer *writer, const dc_db_session *session, dc_error *err)
{
    dc_arena arena = {0};
    dc_db_rows routines = {0};
    bool asked = false;
    dc_code st = DC_OK;
    for (size_t i = 0; i < writer->destination_count && st == DC_OK; i++) {
        const dc_db_destination *to = &writer->destinations[i];
        for (size_t k = 0; to->session == session && k < to->before.count && st == DC_OK; k++) {
            if (to->before.items[k].statement.effect != DC_SQL_CALLS) continue;
            if (!asked)
                st = dc_db_ask_if_known(session->main.db, session->loading->routines, NULL, &arena,
                                        &routines, err);
            asked = true;
            if (st == DC_OK) st = read_call(writer, to, k, routines, err);
        }
    }
    dc_arena_release(&arena);
    return st;
}
