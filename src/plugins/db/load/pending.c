#include "plugins/db/load/pending.h"

#include <xxhash.h>

#include "plugins/db/load/script.h"

/* An array with, for each destination, the mark of the steps that have run. */
#define PENDING "postSqlPending"

/* Not a count, since a job that has been edited may come with the same --run-key. */
static int64_t mark_of(dc_db_steps steps, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        const char *sql = steps.items[i].statement.sql;
        hash = XXH3_64bits_withSeed(sql, strlen(sql), hash);
    }
    return (int64_t)(hash >> 1);
}

static size_t first_last(dc_db_steps steps)
{
    size_t at = 0;
    while (at < steps.count && steps.items[at].phase != DC_DB_LAST) at++;
    return at;
}

static size_t first_pending(dc_db_steps steps, json_object *mark)
{
    for (size_t at = 0; mark && at <= steps.count; at++)
        if (mark_of(steps, at) == json_object_get_int64(mark)) return at;
    return first_last(steps);
}

dc_status dc_db_pending_note(const dc_db_writer *writer, json_object *record, dc_error *err)
{
    if (!dc_db_has_post_sql(writer, DC_DB_LAST)) return DC_OK;
    json_object *marks;
    DC_TRY(dc_json_ensure(record, PENDING, json_type_array, &marks, err));
    for (size_t i = 0; i < writer->destination_count; i++) {
        dc_db_steps steps = writer->destinations[i].after;
        DC_TRY(dc_json_push_take(marks, json_object_new_int64(mark_of(steps, first_last(steps))),
                                 err));
    }
    return DC_OK;
}

/* Whether a step may need what an earlier one left in the session, other than a setting, or
 * cannot share a transaction with the record. That then changes only once all have run. */
static bool must_run_as_one(const dc_db_writer *writer)
{
    static const char *const words[] = {"temporary", "temp", "lock", "prepare", "autocommit"};
    for (size_t i = 0; i < writer->destination_count; i++) {
        const dc_db_destination *to = &writer->destinations[i];
        for (size_t k = 0; k < to->after.count; k++) {
            const dc_db_step *step = &to->after.items[k];
            const dc_sql_statement *statement = &step->statement;
            bool frames = statement->effect == DC_SQL_FRAMES || statement->effect == DC_SQL_UNDOES;
            if (frames && step->phase == DC_DB_LAST) return true;
            if (statement->effect != DC_SQL_NEUTRAL && strstr(statement->sql, " @")) return true;
            for (size_t w = 0; w < DC_COUNT(words); w++)
                if (dc_sql_mentions(statement->sql, words[w])) return true;
        }
    }
    return writer->session_count > 1 || writer->options.atomic == DC_DB_ATOMIC_OFF;
}

static bool changes_only_rows(const dc_sql_statement *statement)
{
    return !statement->commits &&
           (statement->effect == DC_SQL_WRITES || statement->effect == DC_SQL_DELETES ||
            statement->effect == DC_SQL_EMPTIES);
}

static dc_status run_destination(dc_db_writer *writer, dc_db_destination *to, json_object *record,
                                 dc_record_names names, dc_db_refile *refile, dc_error *err)
{
    json_object *mark =
        dc_json_item(dc_json_member(record, PENDING), (size_t)(to - writer->destinations));
    size_t first = first_pending(to->after, mark);
    for (size_t at = 0; at < to->after.count; at++) {
        const dc_db_step *step = &to->after.items[at];
        bool is_setting = step->statement.effect == DC_SQL_NEUTRAL;
        if (step->phase == DC_DB_NEVER ||
            (at < first && !(is_setting && step->phase == DC_DB_LAST)))
            continue;
        bool is_noted = refile && mark && !is_setting;
        if (is_noted && changes_only_rows(&step->statement))
            DC_TRY(dc_db_sessions_begin(writer, err));
        DC_TRY(dc_db_run_last_step(writer, to, at, err));
        if (!is_noted) continue;
        json_object_set_int64(mark, mark_of(to->after, at + 1));
        DC_TRY(refile(writer, names, record, err));
    }
    return DC_OK;
}

dc_status dc_db_pending_run(dc_db_writer *writer, json_object *record, dc_record_names names,
                            dc_db_refile *refile, dc_error *err)
{
    if (!dc_json_member(record, PENDING)) return DC_OK;
    bool is_filed = names.job || names.key;
    dc_db_refile *after_each = is_filed && !must_run_as_one(writer) ? refile : NULL;
    for (size_t i = 0; i < writer->destination_count; i++)
        DC_TRY(run_destination(writer, &writer->destinations[i], record, names, after_each, err));
    json_object_object_del(record, PENDING);
    return is_filed ? refile(writer, names, record, err) : DC_OK;
}
