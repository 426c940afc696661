/* Writes rows through one prepared statement. */
#include <stdlib.h>
#include <strings.h>

#include "db/catalog.h"
#include "db/sqlite/client.h"
#include "db/sqlite/number.h"
#include "db/table_name.h"
#include "types/datetime.h"
#include "types/real.h"

typedef struct loader {
    dc_db_loader base;
    dc_sqlite *lite;
    dc_db_columns columns;
    sqlite3_stmt *statement;
    dc_buf bytes;
    dc_arena arena;
    bool *fills_nulls; /* by column */
    bool upserts;
    bool is_view;
    bool refers_to_itself;
} loader;

static int bind_text(loader *l, int place, dc_slice text, sqlite3_destructor_type lifetime)
{
    return l->lite->api.sqlite3_bind_text64(l->statement, place, text.data ? text.data : "",
                                            text.size, lifetime, SQLITE_UTF8);
}

static int bind_blob(loader *l, int place, dc_slice bytes, sqlite3_destructor_type lifetime)
{
    return l->lite->api.sqlite3_bind_blob64(l->statement, place, bytes.data ? bytes.data : "",
                                            bytes.size, lifetime);
}

static int bind_numeric(loader *l, int place, dc_slice text)
{
    dc_sqlite_number number;
    if (!dc_sqlite_number_of(text, &number)) return SQLITE_MISMATCH;
    return number.is_integer ? l->lite->api.sqlite3_bind_int64(l->statement, place, number.integer)
                             : l->lite->api.sqlite3_bind_double(l->statement, place, number.real);
}

/* SQLite's own reading of a number's text is not always the nearest double. */
static int bind_string(loader *l, int place, dc_slice text)
{
    dc_slice bare;
    bool converts = l->columns.items[place - 1].code == DC_SQLITE_PREFERS_NUMBERS &&
                    dc_sqlite_sees_number(text, &bare);
    return converts ? bind_numeric(l, place, bare) : bind_text(l, place, text, SQLITE_STATIC);
}

static int hex_value(char digit)
{
    return (digit & 15) + (digit > '9' ? 9 : 0);
}

static int bind_hex(loader *l, int place, dc_slice digits)
{
    dc_error unused;
    if (dc_buf_resize(&l->bytes, digits.size / 2, 1, &unused) != DC_OK) return SQLITE_NOMEM;
    for (size_t i = 0; i < l->bytes.size; i++)
        l->bytes.data[i] =
            (char)(hex_value(digits.data[2 * i]) << 4 | hex_value(digits.data[2 * i + 1]));
    return bind_blob(l, place, dc_buf_slice(&l->bytes), SQLITE_TRANSIENT);
}

static int bind_verbatim(loader *l, int place, dc_slice text)
{
    if (text.size >= 2 && text.data[0] == '\'')
        return bind_text(l, place, (dc_slice){text.data + 1, text.size - 2}, SQLITE_STATIC);
    if (text.size >= 3 && text.data[0] == 'X')
        return bind_hex(l, place, (dc_slice){text.data + 2, text.size - 3});

    double real;
    if (text.size > 0 && !memchr(text.data, '.', text.size)) return bind_numeric(l, place, text);
    if (!dc_double_parse(text.data, text.size, &real)) return SQLITE_MISMATCH;
    return l->lite->api.sqlite3_bind_double(l->statement, place, real);
}

static int bind_temporal(loader *l, int place, const dc_column *column, size_t row)
{
    char text[DC_DATETIME_TEXT_SIZE];
    dc_kind kind = column->type->kind;
    char *end = kind == DC_DATE   ? dc_date_print(text, DC_VALUES(column, int64_t)[row])
                : kind == DC_TIME ? dc_time_print(text, DC_VALUES(column, int64_t)[row])
                                  : dc_timestamp_print(text, DC_VALUES(column, dc_timestamp)[row]);
    return bind_text(l, place, (dc_slice){text, (size_t)(end - text)}, SQLITE_TRANSIENT);
}

static int bind_value(loader *l, size_t i, const dc_column *column, size_t row)
{
    const dc_sqlite_api *api = &l->lite->api;
    int place = (int)i + 1;
    if (dc_column_is_null(column, row)) return api->sqlite3_bind_null(l->statement, place);
    if (l->columns.items[i].verbatim)
        return bind_verbatim(l, place, DC_VALUES(column, dc_slice)[row]);
    switch (column->type->kind) {
    case DC_BOOLEAN:
        return api->sqlite3_bind_int64(l->statement, place, DC_VALUES(column, uint8_t)[row]);
    case DC_INT64:
        return api->sqlite3_bind_int64(l->statement, place, DC_VALUES(column, int64_t)[row]);
    case DC_DOUBLE:
        return api->sqlite3_bind_double(l->statement, place, DC_VALUES(column, double)[row]);
    case DC_NUMERIC: return bind_numeric(l, place, DC_VALUES(column, dc_slice)[row]);
    case DC_STRING: return bind_string(l, place, DC_VALUES(column, dc_slice)[row]);
    case DC_BINARY: return bind_blob(l, place, DC_VALUES(column, dc_slice)[row], SQLITE_STATIC);
    default: return bind_temporal(l, place, column, row);
    }
}

static dc_status send_row(loader *l, const dc_batch *batch, size_t row, dc_error *err)
{
    for (size_t i = 0; i < l->columns.count; i++) {
        int outcome = bind_value(l, i, batch->columns[i], row);
        if (outcome == SQLITE_NOMEM) return dc_fail_memory(err);
        if (outcome != SQLITE_OK)
            return dc_fail(err, DC_ERR_DATA, "SQLite cannot hold the value of column \"%s\"",
                           l->columns.items[i].name);
    }
    const dc_sqlite_api *api = &l->lite->api;
    int earlier = api->sqlite3_total_changes(l->lite->file);
    bool done = api->sqlite3_step(l->statement) == SQLITE_DONE;
    dc_code st = done ? DC_OK : dc_sqlite_fail(l->lite, err);
    api->sqlite3_reset(l->statement);
    /* Of a view, only what its trigger did is counted. */
    bool stored = l->is_view ? api->sqlite3_total_changes(l->lite->file) != earlier
                             : api->sqlite3_changes(l->lite->file) > 0;
    *(l->upserts ? &l->base.counts.upserted : &l->base.counts.inserted) += done && stored;
    return st;
}

static bool has_broken_keys(const loader *l)
{
    int now = 0, most;
    l->lite->api.sqlite3_db_status(l->lite->file, SQLITE_DBSTATUS_DEFERRED_FKS, &now, &most, 0);
    return now > 0;
}

static dc_status send_rows(dc_db_loader *base, const dc_batch *batch, const uint32_t *rows,
                           size_t count, dc_error *err)
{
    loader *l = (loader *)base;
    /* A deferred key would fail the COMMIT, which names no row. A later row may still mend one that
     * is broken already, or that refers to this table. */
    bool checks_keys = !l->refers_to_itself && !has_broken_keys(l);
    for (size_t i = 0; i < count; i++) DC_TRY(send_row(l, batch, rows[i], err));
    return checks_keys && has_broken_keys(l)
               ? dc_fail(err, DC_ERR_DATA, "FOREIGN KEY constraint failed")
               : DC_OK;
}

static dc_status survey_table(loader *l, const dc_db_load *load, dc_error *err)
{
    dc_db *db = &l->lite->base;
    dc_db_location found;
    DC_TRY(dc_db_locate(db, load->table, &l->arena, &found, err));
    l->upserts = load->mode == DC_DB_UPDATE || load->mode == DC_DB_REPLACE;
    l->is_view = found.query != NULL;
    return dc_db_ask_flag(db, db->dialect->loading->self_references, &found.relation,
                          &l->refers_to_itself, err);
}

/* A key that says ON CONFLICT REPLACE would make a plain insert delete another row, and SQLite
 * counts that nowhere. With DO NOTHING, the new row is seen to be dropped. */
static dc_status keep_old_rows(loader *l, const dc_db_load *load, dc_error *err)
{
    dc_db *db = &l->lite->base;
    dc_db_location found;
    bool replaces = false;
    if (load->mode != DC_DB_INSERT) return DC_OK;
    DC_TRY(dc_db_locate(db, load->table, &l->arena, &found, err));
    DC_TRY(dc_db_ask_flag(db,
                          "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = $n COLLATE "
                          "NOCASE AND sql LIKE '%conflict%replace%'",
                          &found.relation, &replaces, err));
    return replaces ? dc_buf_append_text(&l->bytes, " ON CONFLICT DO NOTHING", err) : DC_OK;
}

static void audit(dc_db_loader *base, const dc_batch *batch, dc_notes *notes)
{
    loader *l = (loader *)base;
    for (size_t i = 0; i < l->columns.count; i++)
        for (size_t row = 0; l->fills_nulls[i] && row < batch->rows; row++)
            if (dc_column_is_null(batch->columns[i], row))
                dc_notes_mark(notes, DC_NOTE_CHANGED, row, i);
}

/* NULL becomes the next row number in an INTEGER PRIMARY KEY. Under REPLACE, which a table can ask
 * for too, it becomes the default of a NOT NULL column; otherwise the row is refused. */
static dc_status write_filled_query(const dc_table_name *name, dc_buf *sql, dc_error *err)
{
    sql->size = 0;
    DC_TRY(dc_buf_append_text(sql, "WITH c AS (SELECT * FROM pragma_table_info(", err));
    DC_TRY(dc_sql_quote('\'', '\'', name->table, sql, err));
    if (name->schema) {
        DC_TRY(dc_buf_append_text(sql, ", ", err));
        DC_TRY(dc_sql_quote('\'', '\'', name->schema, sql, err));
    }
    return dc_buf_append_text(sql,
                              ")) SELECT name FROM c WHERE (`notnull` AND dflt_value IS NOT NULL) "
                              "OR (pk AND type LIKE 'integer' AND (SELECT max(pk) FROM c) = 1)",
                              err);
}

static dc_status find_filled_columns(loader *l, const char *table, dc_error *err)
{
    l->fills_nulls = dc_arena_alloc(&l->arena, l->columns.count, sizeof *l->fills_nulls);
    if (!l->fills_nulls) return dc_fail_memory(err);
    dc_table_name name;
    dc_db_rows filled;
    DC_TRY(dc_table_name_parse(table, DC_NAME_KEPT, &l->arena, &name, err));
    if (!name.table) return DC_OK;
    DC_TRY(write_filled_query(&name, &l->bytes, err));
    DC_TRY(dc_db_select(&l->lite->base, dc_buf_text(&l->bytes), &l->arena, &filled, err));
    for (size_t i = 0; i < l->columns.count; i++)
        for (size_t k = 0; k < filled.count; k++)
            l->fills_nulls[i] |= strcasecmp(l->columns.items[i].name, filled.cells[k]) == 0;
    return DC_OK;
}

static void free_loader(dc_db_loader *base)
{
    loader *l = (loader *)base;
    l->lite->api.sqlite3_finalize(l->statement);
    dc_buf_release(&l->bytes);
    dc_arena_release(&l->arena);
    free(l);
}

dc_status dc_sqlite_load(dc_db *db, const dc_db_load *load, dc_db_loader **out, dc_error *err)
{
    static const dc_db_loader_ops ops = {.send = send_rows, .audit = audit, .free = free_loader};
    loader *l = malloc(sizeof *l);
    if (!l) return dc_fail_memory(err);
    *l = (loader){.base = {&ops}, .lite = dc_sqlite_of(db), .columns = load->columns};
    dc_code st = db->dialect->write_statement(db, load, &l->bytes, err);
    if (st == DC_OK) st = keep_old_rows(l, load, err);
    if (st == DC_OK) st = dc_sqlite_prepare(l->lite, dc_buf_text(&l->bytes), &l->statement, err);
    if (st == DC_OK) st = survey_table(l, load, err);
    if (st == DC_OK) st = find_filled_columns(l, load->table, err);
    if (st == DC_OK)
        *out = &l->base;
    else
        free_loader(&l->base);
    return st;
}
