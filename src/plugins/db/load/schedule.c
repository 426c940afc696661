#include "plugins/db/load/schedule.h"

#include <strings.h>

#include "plugins/db/footprint.h"

static dc_status refuse(const dc_db_step *step, const char *why, dc_error *err)
{
    dc_slice verb = step->statement.verb;
    dc_error_set(err, DC_ERR_UNSUPPORTED, "\"atomic\" refuses %.*s in %s[%zu], %s", (int)verb.size,
                 verb.data, step->option, step->index, why);
    return dc_error_hint(err, "Use INSERT, UPDATE, DELETE or TRUNCATE. " DC_DB_BY_BATCH_HINT
                              ", and the statements run as written.");
}

/* A DELETE stands in for a TRUNCATE of the target, or of a table that then gets its rows. */
static bool needs_own_transaction(const dc_db_step *step)
{
    const dc_sql_statement *statement = &step->statement;
    return statement->commits && !(statement->truncates && (step->on_target || step->makes_room) &&
                                   statement->tables.count == 1);
}

/* The reader has connections of its own, which see only what has been committed. */
static bool may_fill_source(const dc_db_session *session, const dc_db_step *step)
{
    const dc_sql_statement *statement = &step->statement;
    if (!session->source || statement->effect < DC_SQL_WRITES) return false;
    if (statement->effect == DC_SQL_CALLS)
        return !step->on_target || dc_db_footprint_shared(step->changes, session->source) ||
               ((!step->clears || dc_db_footprint_is_partial(step->changes)) &&
                dc_db_footprint_is_mentioned(session->source, step->code));
    if (dc_db_footprint_shared(step->footprint, session->source)) return true;
    if (step->on_target) return false;
    return dc_db_footprint_is_partial(session->source) ||
           (statement->effect == DC_SQL_DEFINES &&
            dc_db_footprint_is_mentioned(session->source, statement->sql));
}

bool dc_db_pre_sql_may_fill_source(const dc_db_writer *writer)
{
    for (size_t i = 0; i < writer->destination_count; i++) {
        const dc_db_destination *to = &writer->destinations[i];
        for (size_t k = 0; k < to->before.count; k++)
            if (may_fill_source(to->session, &to->before.items[k])) return true;
    }
    return false;
}

/* From the first removal on, preSql waits for a row, so that an empty source removes none. */
static void schedule_by_batch(const dc_db_writer *writer, dc_db_destination *to)
{
    size_t waiting = to->before.count;
    for (size_t i = to->before.count; i-- > 0 && !writer->setup.durable;) {
        const dc_db_step *step = &to->before.items[i];
        if (may_fill_source(to->session, step)) break;
        if (step->removes) waiting = i;
    }
    for (size_t i = 0; i < to->before.count; i++)
        to->before.items[i].phase = i < waiting ? DC_DB_FIRST : DC_DB_WITH_ROWS;
}

static bool may_interact(const dc_db_step *a, const dc_db_step *b)
{
    return dc_db_footprint_is_mentioned(a->footprint, b->statement.sql) ||
           dc_db_footprint_is_mentioned(b->footprint, a->statement.sql) ||
           (a->on_target && b->on_target);
}

/* A step runs first if a later one that does may depend on it. One that changes the target cannot,
 * so the later one overtakes it, where that is harmless. */
static dc_status precede(dc_db_step *step, const dc_db_step *later, dc_error *err)
{
    dc_sql_effect effect = step->statement.effect;
    if (!step->on_target || effect == DC_SQL_DEFINES) {
        if (effect == DC_SQL_NEUTRAL || later->statement.effect == DC_SQL_CALLS ||
            may_interact(step, later))
            step->phase = DC_DB_FIRST;
        return DC_OK;
    }
    bool keeps_table = effect != DC_SQL_DROPS && effect != DC_SQL_CREATES;
    if (!may_interact(step, later) || (keeps_table && later->statement.effect == DC_SQL_DEFINES))
        return DC_OK;
    return refuse(later, "which must run first, but depends on an earlier change to the target",
                  err);
}

/* Whether these are a DROP and a CREATE of this table alone, and the last steps to name it. */
static bool is_redefinition(const dc_db_destination *to, size_t at)
{
    const dc_db_step *drop = &to->before.items[at], *create = drop + 1;
    const dc_db_loading *loading = to->session->loading;
    if (!loading->swapping || !loading->ddl_commits || at + 1 == to->before.count) return false;
    for (size_t i = at + 2; i < to->before.count; i++)
        if (dc_db_footprint_is_mentioned(to->footprint, to->before.items[i].statement.sql))
            return false;
    return strncasecmp(drop->statement.verb.data, "drop", 4) == 0 &&
           drop->statement.tables.count == 1 && create->statement.effect == DC_SQL_CREATES &&
           dc_db_footprint_covers(drop->footprint, to->footprint) &&
           dc_db_footprint_covers(create->footprint, to->footprint);
}

static dc_status schedule_pre_sql(const dc_db_writer *writer, dc_db_destination *to, dc_error *err)
{
    bool strict = writer->options.atomic == DC_DB_ATOMIC_ON;
    dc_db_step *steps = to->before.items;
    for (size_t i = 0; i < to->before.count; i++) {
        dc_db_step *step = &steps[i];
        dc_sql_effect effect = step->statement.effect;
        bool commits = needs_own_transaction(step);
        bool fills = may_fill_source(to->session, step) && !(strict && effect == DC_SQL_CALLS);
        if (effect == DC_SQL_UNDOES || (strict && commits))
            return refuse(step, "which can end a transaction", err);
        if (strict && fills) return refuse(step, "whose work the reader would not see", err);
        step->phase = effect == DC_SQL_FRAMES ? DC_DB_NEVER
                      : commits || fills      ? DC_DB_FIRST
                                              : DC_DB_WITH_ROWS;
        if (step->phase != DC_DB_FIRST || !step->on_target || !step->removes) continue;
        if (!writer->setup.durable && is_redefinition(to, i)) {
            to->definition = &steps[++i].statement;
            step->phase = steps[i].phase = DC_DB_NEVER;
        } else if (effect != DC_SQL_CALLS || step->clears ||
                   dc_sql_mentions(step->statement.sql, "delete") ||
                   dc_sql_mentions(step->statement.sql, "truncate")) {
            return refuse(step, "which would remove the old rows before the new ones are safe",
                          err);
        }
    }
    for (size_t i = to->before.count; i-- > 0;) {
        if (to->definition && steps[i].phase == DC_DB_WITH_ROWS && !steps[i].removes)
            steps[i].phase = DC_DB_FIRST;
        for (size_t k = i + 1; k < to->before.count && steps[i].phase == DC_DB_WITH_ROWS; k++)
            if (steps[k].phase == DC_DB_FIRST) DC_TRY(precede(&steps[i], &steps[k], err));
    }
    return DC_OK;
}

/* From the first statement that cannot join the rows, all run after the commit. */
static dc_status schedule_post_sql(const dc_db_writer *writer, dc_db_destination *to, dc_error *err)
{
    dc_db_atomic atomic = writer->options.atomic;
    bool last = atomic == DC_DB_ATOMIC_OFF || !to->transactional || to->definition;
    for (size_t i = 0; i < to->after.count; i++) {
        dc_db_step *step = &to->after.items[i];
        dc_sql_effect effect = step->statement.effect;
        bool commits = needs_own_transaction(step);
        if (atomic == DC_DB_ATOMIC_ON ? commits || last : !last && effect == DC_SQL_UNDOES)
            return refuse(step, "which can end a transaction", err);
        last |= commits && effect != DC_SQL_FRAMES;
        step->phase = last ? DC_DB_LAST : effect == DC_SQL_FRAMES ? DC_DB_NEVER : DC_DB_WITH_ROWS;
    }
    return DC_OK;
}

dc_status dc_db_schedule(dc_db_writer *writer, dc_error *err)
{
    for (size_t i = 0; i < writer->destination_count; i++) {
        dc_db_destination *to = &writer->destinations[i];
        if (writer->by_batch) schedule_by_batch(writer, to);
        if ((!writer->by_batch && schedule_pre_sql(writer, to, err) != DC_OK) ||
            schedule_post_sql(writer, to, err) != DC_OK)
            return dc_db_destination_context(to, err);
    }
    return DC_OK;
}
