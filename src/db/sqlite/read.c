/* Steps through a result. Each value has a storage class of its own, whatever its column says. */
#include <stdlib.h>

#include "db/result.h"
#include "db/sqlite/client.h"
#include "types/digits.h"
#include "types/real.h"

enum {
    NUMBER_TEXT_BYTES = 64
};

typedef struct reader {
    dc_db_result result;
    dc_sqlite *lite;
    sqlite3_stmt *statement;
    dc_buf literal;
    bool ended;
} reader;

static dc_status keep_integer(reader *r, size_t i, size_t row, int64_t value, dc_error *err)
{
    dc_column *column = &r->result.columns[i];
    if (column->type->kind == DC_INT64) {
        DC_VALUES(column, int64_t)[row] = value;
        r->result.bytes += sizeof value;
        return DC_OK;
    }
    if (column->type->kind == DC_DOUBLE) {
        DC_VALUES(column, double)[row] = (double)value;
        if ((dc_int128)(double)value != value)
            dc_notes_mark(r->result.notes, DC_NOTE_CHANGED, row, i);
        return DC_OK;
    }
    char text[NUMBER_TEXT_BYTES];
    return dc_db_result_set(&r->result, i, row,
                            (dc_slice){text, (size_t)(dc_print_int(text, value) - text)}, err);
}

static dc_status keep_real(reader *r, size_t i, size_t row, double value, dc_error *err)
{
    dc_column *column = &r->result.columns[i];
    if (column->type->kind == DC_DOUBLE) {
        DC_VALUES(column, double)[row] = value;
        r->result.bytes += sizeof value;
        return DC_OK;
    }
    char text[NUMBER_TEXT_BYTES];
    return dc_db_result_set(&r->result, i, row,
                            (dc_slice){text, (size_t)(dc_double_print(text, value) - text)}, err);
}

static dc_status write_literal(dc_slice bytes, bool is_text, dc_buf *out, dc_error *err)
{
    out->size = 0;
    DC_TRY(dc_buf_append_text(out, is_text ? "'" : "X'", err));
    DC_TRY(is_text ? dc_buf_append(out, bytes.data, bytes.size, err) : dc_sql_hex(bytes, out, err));
    return dc_buf_append_text(out, "'", err);
}

static dc_status keep_bytes(reader *r, size_t i, size_t row, sqlite3_value *value, bool is_text,
                            dc_error *err)
{
    const dc_sqlite_api *api = &r->lite->api;
    dc_slice bytes = {is_text ? (const char *)api->sqlite3_value_text(value)
                              : (const char *)api->sqlite3_value_blob(value)};
    bytes.size = (size_t)api->sqlite3_value_bytes(value);
    if (!bytes.data && (is_text || bytes.size > 0)) return dc_fail_memory(err);
    if (!bytes.data) bytes.data = "";

    if (r->result.described.items[i].verbatim) {
        DC_TRY(write_literal(bytes, is_text, &r->literal, err));
        bytes = dc_buf_slice(&r->literal);
    }
    return dc_db_result_set(&r->result, i, row, bytes, err);
}

/* Why a value of this storage class cannot be one of this kind, or NULL. */
static const char *mismatch(dc_kind kind, int storage)
{
    if (kind == DC_DOUBLE && storage != SQLITE_FLOAT && storage != SQLITE_INTEGER)
        return "not a number";
    if (kind < DC_STRING && storage == SQLITE_BLOB) return "bytes, and not a number";
    if (dc_kind_is_temporal(kind) && storage != SQLITE_TEXT)
        return "not ISO text, and a number may count days, seconds or milliseconds";
    return NULL;
}

static dc_status keep_value(reader *r, size_t i, size_t row, dc_error *err)
{
    const dc_sqlite_api *api = &r->lite->api;
    sqlite3_value *value = api->sqlite3_column_value(r->statement, (int)i);
    int storage = api->sqlite3_value_type(value);
    dc_kind kind = r->result.columns[i].type->kind;
    const char *fault = mismatch(kind, storage);
    if (storage == SQLITE_NULL)
        dc_column_set_null(&r->result.columns[i], row);
    else if (fault)
        dc_db_result_refuse(&r->result, i, row, fault);
    else if (storage == SQLITE_FLOAT)
        return keep_real(r, i, row, api->sqlite3_value_double(value), err);
    else if (storage == SQLITE_INTEGER)
        return keep_integer(r, i, row, api->sqlite3_value_int64(value), err);
    else
        return keep_bytes(r, i, row, value, storage == SQLITE_TEXT, err);
    return DC_OK;
}

static dc_status next(dc_source *source, size_t max_rows, dc_batch *out, dc_notes *notes,
                      dc_error *err)
{
    reader *r = (reader *)source;
    DC_TRY(dc_db_result_start(&r->result, max_rows, notes, err));
    size_t rows = 0;
    for (; !r->ended && rows < max_rows && !dc_db_result_is_full(&r->result); rows++) {
        int outcome = r->lite->api.sqlite3_step(r->statement);
        r->ended = outcome == SQLITE_DONE;
        if (r->ended) break;
        if (outcome != SQLITE_ROW) return dc_sqlite_fail(r->lite, err);
        for (size_t i = 0; i < r->result.described.count; i++) DC_TRY(keep_value(r, i, rows, err));
    }
    dc_db_result_finish(&r->result, rows, out);
    return DC_OK;
}

static void free_reader(dc_source *source)
{
    reader *r = (reader *)source;
    r->lite->api.sqlite3_finalize(r->statement);
    dc_buf_release(&r->literal);
    dc_db_result_release(&r->result);
    free(r);
}

dc_status dc_sqlite_query(dc_db *db, const dc_db_query *query, dc_source **out, dc_error *err)
{
    static const dc_source_ops ops = {.next = next, .free = free_reader};
    reader *r = calloc(1, sizeof *r);
    if (!r) return dc_fail_memory(err);
    r->lite = dc_sqlite_of(db);
    dc_code st = dc_db_result_init(&r->result, &ops, query->columns, err);
    if (st == DC_OK) st = dc_sqlite_prepare(r->lite, query->sql, &r->statement, err);
    if (st == DC_OK)
        *out = &r->result.base;
    else
        free_reader(&r->result.base);
    return st;
}
