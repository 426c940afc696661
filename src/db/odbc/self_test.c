/* The probes take the very path of a job's values. The server makes each from a literal, and
 * compares what comes back with another, so a loss in one direction cannot hide one in the other.
 */
#include "db/odbc/self_test.h"

#include "db/odbc/parameters.h"
#include "types/cast.h"

static const char hint[] =
    "Use the database maker's own Unicode driver, with its default settings.";

typedef struct trial {
    dc_odbc *odbc;
    const dc_odbc_probe *probe;
    dc_arena arena;
    dc_db_query query;
    dc_source *source;
    dc_batch batch;
    dc_notes notes;
    dc_buf text;
    dc_odbc_parameters parameters;
    SQLHSTMT comparison;
} trial;

static const char *from_nothing(const trial *t)
{
    return t->odbc->system->from_nothing ? t->odbc->system->from_nothing : "";
}

static dc_status receive(trial *t, dc_error *err)
{
    const dc_odbc_probe *probe = t->probe;
    t->query.sql =
        dc_arena_printf(&t->arena, "SELECT %s AS v%s", probe->expression, from_nothing(t));
    if (!t->query.sql) return dc_fail_memory(err);
    DC_TRY(dc_odbc_ask_columns(t->odbc, t->query.sql, &t->arena, &t->query.columns, err));
    DC_TRY(dc_odbc_query(&t->odbc->base, &t->query, &t->source, err));
    /* Asking for two rows takes the result to its end, which frees the connection. */
    DC_TRY(t->source->ops->next(t->source, 2, &t->batch, &t->notes, err));
    if (t->batch.rows == 1 && !dc_column_is_null(t->batch.columns[0], 0))
        DC_TRY(dc_value_print(t->batch.columns[0], 0, &t->text, err));
    if (strcmp(dc_buf_text(&t->text), probe->printed) == 0) return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED, "the ODBC driver does not keep %s: it read %s as \"%s\"",
                 probe->what, probe->printed, dc_buf_text(&t->text));
    return dc_error_hint(err, "%s", hint);
}

static dc_status send_back(trial *t, dc_error *err)
{
    const char *sql = dc_arena_printf(&t->arena, "SELECT CASE WHEN %s THEN 1 ELSE 0 END%s",
                                      t->probe->condition, from_nothing(t));
    if (!sql) return dc_fail_memory(err);
    size_t bound = 0;
    int is_same = 0;
    DC_TRY(dc_odbc_parameters_init(&t->parameters, t->odbc, t->query.columns, err));
    DC_TRY(dc_odbc_parameters_fill(&t->parameters, &t->batch, (const uint32_t[]){0}, 1, err));
    DC_TRY(dc_odbc_prepare(t->odbc, sql, &t->comparison, err));
    DC_TRY(dc_odbc_parameters_bind(&t->parameters, t->comparison, DC_SQL_ALL, &bound, err));
    DC_TRY(dc_odbc_run_for_number(t->odbc, t->comparison, &is_same, err));
    if (is_same) return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED,
                 "the ODBC driver does not keep %s: it changed %s on the way to the server",
                 t->probe->what, t->probe->printed);
    return dc_error_hint(err, "%s", hint);
}

static dc_status try_probe(dc_odbc *odbc, const dc_odbc_probe *probe, bool writes, dc_error *err)
{
    trial t = {.odbc = odbc, .probe = probe, .query.fetch_rows = 2};
    dc_code st = receive(&t, err);
    if (st == DC_OK && writes) st = send_back(&t, err);
    dc_odbc_free_statement(odbc, t.comparison);
    dc_odbc_parameters_release(&t.parameters);
    dc_source_free(t.source);
    dc_notes_release(&t.notes);
    dc_buf_release(&t.text);
    dc_arena_release(&t.arena);
    return st;
}

dc_status dc_odbc_test_values(dc_odbc *odbc, bool writes, dc_error *err)
{
    for (const dc_odbc_probe *probe = odbc->system->probes; probe && probe->what; probe++) {
        dc_code st = try_probe(odbc, probe, writes, err);
        /* What a server refuses, it does not lose: it may lack the type, or the characters. */
        if (st == DC_ERR_CONFIG || st == DC_ERR_DATA)
            dc_debug(odbc->base.ctx, "the server refused the test of %s: %s", probe->what,
                     err->message);
        else
            DC_TRY(st);
    }
    return DC_OK;
}
