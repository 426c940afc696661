/* Writes arrays of rows through one prepared statement.
 *
 * Oracle takes a long value in an INSERT or an UPDATE, but not in a MERGE. An upsert therefore
 * writes a row that has one by itself: it looks for the key, and then updates or inserts. */
#include <stdlib.h>

#include "db/odbc/parameters.h"
#include "db/odbc/standard.h"

typedef struct loader {
    dc_db_loader base;
    dc_odbc *odbc;
    const dc_db_load *load;
    dc_arena arena;
    const char **declared; /* for each column */
    dc_odbc_parameters parameters;
    SQLHSTMT statement;
    SQLHSTMT row_statements[DC_STANDARD_ROW_STEPS]; /* NULL until needed */
    dc_buf sql;
    dc_buf states; /* of SQLUSMALLINT, one for each row */
} loader;

static dc_status check_rows(loader *l, size_t count, dc_error *err)
{
    for (size_t k = 0; k < count; k++) {
        SQLUSMALLINT state = DC_BUF_ITEMS(&l->states, SQLUSMALLINT)[k];
        if (state == SQL_PARAM_ERROR || state == SQL_PARAM_UNUSED)
            return dc_fail(err, DC_ERR_DATA,
                           "the driver did not write the row, and gave no reason");
    }
    return DC_OK;
}

static void count_rows(loader *l, size_t sent, int64_t affected)
{
    dc_db_counts *counts = &l->base.counts;
    dc_db_write_mode mode = l->load->mode;
    bool is_upsert = mode == DC_DB_UPDATE || mode == DC_DB_REPLACE;
    /* MySQL counts a row that it finds as 0, 1 or 2. More rows than were sent include a trigger's.
     */
    bool is_mysql_conflict = mode != DC_DB_INSERT && l->odbc->base.dialect->upsert_finds_keys;
    if (is_upsert && (is_mysql_conflict || !dc_standard_updates(l->load)))
        counts->upserted += sent;
    else if (affected < 0 || (uint64_t)affected > sent || is_mysql_conflict)
        counts->unknown += sent;
    else if (is_upsert)
        counts->upserted += (uint64_t)affected;
    else
        counts->inserted += (uint64_t)affected;
}

/* Runs a statement for the rows that are bound to it. */
static dc_status execute(loader *l, SQLHSTMT statement, dc_error *err)
{
    dc_odbc *odbc = l->odbc;
    size_t count = l->parameters.rows;
    DC_TRY(dc_buf_resize(&l->states, count, sizeof(SQLUSMALLINT), err));
    memset(l->states.data, 0, l->states.size);
    DC_TRY(
        dc_odbc_set_attribute(odbc, statement, SQL_ATTR_PARAMSET_SIZE, dc_odbc_number(count), err));
    DC_TRY(dc_odbc_set_attribute(odbc, statement, SQL_ATTR_PARAM_STATUS_PTR, l->states.data, err));

    int64_t affected = -1;
    dc_odbc_enter(odbc, statement);
    SQLRETURN outcome = odbc->api.SQLExecute(statement);
    dc_code st = outcome == SQL_SUCCESS_WITH_INFO ? dc_odbc_check_warnings(odbc, statement, err)
                                                  : dc_odbc_check(odbc, statement, outcome, err);
    st = dc_odbc_leave(odbc, st, err);
    if (st == DC_OK) st = dc_odbc_drain(odbc, statement, &affected, err);
    if (st == DC_OK) st = check_rows(l, count, err);
    if (st == DC_OK) count_rows(l, count, affected);
    odbc->api.SQLFreeStmt(statement, SQL_CLOSE);
    /* After a single row, MariaDB's driver 3.1 keeps the address of a binary value, and writes the
     * next array's pointers over the values there. */
    odbc->api.SQLFreeStmt(statement, SQL_RESET_PARAMS);
    return st;
}

static dc_status prepare(loader *l, SQLHSTMT *out, dc_error *err)
{
    dc_debug(l->odbc->base.ctx, "writing with %s", dc_buf_text(&l->sql));
    dc_code st = dc_odbc_prepare(l->odbc, dc_buf_text(&l->sql), out, err);
    l->sql.size = 0;
    return st;
}

static dc_status bind_step(loader *l, dc_standard_row_step step, dc_error *err)
{
    SQLHSTMT *statement = &l->row_statements[step];
    if (!*statement) {
        DC_TRY(dc_standard_row_statement(&l->odbc->base, l->load, l->odbc->language->marker, step,
                                         &l->sql, err));
        DC_TRY(prepare(l, statement, err));
    }
    size_t bound = 0;
    if (step == DC_STANDARD_UPDATE)
        DC_TRY(dc_odbc_parameters_bind(&l->parameters, *statement, DC_SQL_NON_KEYS, &bound, err));
    dc_sql_choice rest = step == DC_STANDARD_INSERT ? DC_SQL_ALL : DC_SQL_KEYS;
    return dc_odbc_parameters_bind(&l->parameters, *statement, rest, &bound, err);
}

static dc_status upsert_long_row(loader *l, dc_error *err)
{
    int found = 0;
    DC_TRY(bind_step(l, DC_STANDARD_COUNT, err));
    DC_TRY(dc_odbc_run_for_number(l->odbc, l->row_statements[DC_STANDARD_COUNT], &found, err));
    if (found > 0 && !dc_standard_updates(l->load)) {
        count_rows(l, 1, 0);
        return DC_OK;
    }
    dc_standard_row_step step = found > 0 ? DC_STANDARD_UPDATE : DC_STANDARD_INSERT;
    DC_TRY(bind_step(l, step, err));
    return execute(l, l->row_statements[step], err);
}

static dc_status write_array(loader *l, dc_error *err)
{
    size_t bound = 0;
    DC_TRY(dc_odbc_parameters_bind(&l->parameters, l->statement, DC_SQL_ALL, &bound, err));
    return execute(l, l->statement, err);
}

/* How many rows come before the first that the load's statement cannot take. */
static size_t count_short_rows(const loader *l, const dc_batch *batch, const uint32_t *rows,
                               size_t count)
{
    size_t limit = l->odbc->language->merge_value_bytes;
    if (limit == 0 || l->load->mode == DC_DB_INSERT) return count;
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < batch->width; i++)
            if (dc_odbc_value_bytes(batch->columns[i], rows[k]) > limit) return k;
    return count;
}

static dc_status send_rows(dc_db_loader *base, const dc_batch *batch, const uint32_t *rows,
                           size_t count, dc_error *err)
{
    loader *l = (loader *)base;
    DC_TRY(dc_odbc_set_commit_mode(l->odbc, err));
    for (size_t sent = 0; sent < count; sent += l->parameters.rows) {
        size_t short_rows = count_short_rows(l, batch, rows + sent, count - sent);
        DC_TRY(dc_odbc_parameters_fill(&l->parameters, batch, rows + sent, DC_MAX(short_rows, 1),
                                       err));
        DC_TRY(short_rows > 0 ? write_array(l, err) : upsert_long_row(l, err));
    }
    return DC_OK;
}

static void audit_instants(const dc_zone *zone, const dc_column *column, size_t index,
                           dc_notes *notes)
{
    for (size_t row = 0; row < column->rows; row++) {
        if (dc_column_is_null(column, row)) continue;
        int64_t seconds = DC_VALUES(column, dc_timestamp)[row].seconds;
        if (dc_odbc_occurs_twice(zone, seconds + dc_zone_offset(zone, seconds)))
            dc_notes_dirty(notes, row, index, DC_ODBC_OCCURS_TWICE);
    }
}

static void audit(dc_db_loader *base, const dc_batch *batch, dc_notes *notes)
{
    loader *l = (loader *)base;
    const dc_odbc_system *system = l->odbc->system;
    for (size_t i = 0; i < batch->width; i++) {
        const dc_db_column *target = &l->load->columns.items[i];
        const char *declared = l->declared[i] ? l->declared[i] : "";
        if (target->type->zone) audit_instants(target->type->zone, batch->columns[i], i, notes);
        for (size_t row = 0; system->audit && row < batch->rows; row++)
            system->audit(target, declared, batch->columns[i], i, row, notes);
    }
}

static void free_loader(dc_db_loader *base)
{
    loader *l = (loader *)base;
    dc_odbc_free_statement(l->odbc, l->statement);
    for (size_t i = 0; i < DC_COUNT(l->row_statements); i++)
        dc_odbc_free_statement(l->odbc, l->row_statements[i]);
    dc_odbc_parameters_release(&l->parameters);
    dc_buf_release(&l->sql);
    dc_buf_release(&l->states);
    dc_arena_release(&l->arena);
    free(l);
}

static dc_status start(loader *l, dc_error *err)
{
    dc_db *db = &l->odbc->base;
    const dc_odbc_system *system = l->odbc->system;
    l->declared =
        (const char **)dc_arena_alloc(&l->arena, l->load->columns.count, sizeof *l->declared);
    if (!l->declared) return dc_fail_memory(err);
    if (system->find_declarations)
        DC_TRY(system->find_declarations(db, l->load, &l->arena, l->declared, err));
    DC_TRY(dc_odbc_parameters_init(&l->parameters, l->odbc, l->load->columns, err));
    DC_TRY(db->dialect->write_statement(db, l->load, &l->sql, err));
    return prepare(l, &l->statement, err);
}

dc_status dc_odbc_load(dc_db *db, const dc_db_load *load, dc_db_loader **out, dc_error *err)
{
    static const dc_db_loader_ops ops = {.send = send_rows, .audit = audit, .free = free_loader};
    loader *l = malloc(sizeof *l);
    if (!l) return dc_fail_memory(err);
    *l = (loader){.base = {&ops}, .odbc = dc_odbc_of(db), .load = load};
    dc_code st = start(l, err);
    if (st == DC_OK)
        *out = &l->base;
    else
        free_loader(&l->base);
    return st;
}
