/* The first byte chooses: a JDBC URL, a job's table list and statements, or a binary COPY. */
#include <stdlib.h>

#include "base/cursor.h"
#include "db/mysql/outline.h"
#include "db/postgres/wire.h"
#include "plugins/db/endpoint.h"
#include "plugins/db/statements.h"
#include "plugins/db/warnings.h"
#include "types/cast.h"

enum {
    MAX_WIDTH = 4,
    MAX_ROWS = 8,
    MAX_TEXT_BYTES = 512,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void parse_url(const char *text, dc_arena *arena)
{
    dc_error err;
    dc_db_url url;
    if (dc_db_url_parse(text, arena, &url, &err) == DC_OK && strncmp(url.label, "jdbc:", 5) != 0)
        abort();
    const char *complete;
    if (dc_db_url_complete(text, arena, &complete, &err) != DC_OK) abort();
    dc_log *log = NULL;
    if (dc_log_new(DC_LOG_ERROR, NULL, NULL, &log, &err) != DC_OK) return;
    if (dc_db_url_hide_secrets(text, log, &err) == DC_ERR_MEMORY) abort();
    dc_log_free(log);
}

static void parse_sql(const char *text, dc_arena *arena)
{
    dc_error err;
    dc_strings tables;
    if (dc_db_expand_tables((dc_strings){&text, 1}, arena, &tables, &err) == DC_OK &&
        tables.count > DC_DB_MAX_TABLES)
        abort();
    if (strlen(dc_db_trim_statement(text, arena)) > strlen(text)) abort();
    if (strlen(dc_db_trim_condition(text, arena)) > strlen(text)) abort();
    if (dc_db_check_dates(text, (dc_strings){0}, &err) != DC_OK && !strchr(text, '\'')) abort();
    const char *from = dc_mysql_outline_of(text).from;
    if (from && strlen(from) < strlen("from")) abort();

    const dc_db_loading *systems[] = {&dc_postgres_loading, &dc_mysql_loading,
                                      &dc_sqlserver_loading};
    for (size_t i = 0; i < DC_COUNT(systems); i++) {
        dc_buf statements = {0};
        dc_sql_query query;
        dc_sql_code code = {0};
        if (dc_sql_parse_script(text, systems[i], arena, &statements, &err) != DC_OK ||
            dc_sql_scan_code(text, systems[i], arena, &code, &err) != DC_OK ||
            dc_sql_parse_query(text, systems[i], arena, &query, &err) != DC_OK)
            abort();
        for (size_t k = 0; k < DC_BUF_COUNT(&statements, dc_sql_statement); k++)
            if (!strstr(text, DC_BUF_ITEMS(&statements, dc_sql_statement)[k].sql)) abort();
        dc_buf_release(&code.changes);
        dc_buf_release(&statements);
    }
}

static const struct {
    dc_pg_form form;
    dc_type type;
} shapes[] = {
    {DC_PG_BOOL, {.kind = DC_BOOLEAN}},
    {DC_PG_BIT, {.kind = DC_BOOLEAN}},
    {DC_PG_INT2, {.kind = DC_INT16}},
    {DC_PG_INT4, {.kind = DC_INT32}},
    {DC_PG_INT8, {.kind = DC_INT64}},
    {DC_PG_FLOAT4, {.kind = DC_FLOAT}},
    {DC_PG_FLOAT8, {.kind = DC_DOUBLE}},
    {DC_PG_MONEY, {.kind = DC_DECIMAL, .precision = 19, .scale = 2}},
    {DC_PG_DECIMAL, {.kind = DC_DECIMAL, .precision = 5, .scale = 2}},
    {DC_PG_DECIMAL, {.kind = DC_DECIMAL, .precision = 18, .scale = 7}},
    {DC_PG_DECIMAL, {.kind = DC_DECIMAL, .precision = 38, .scale = 0}},
    {DC_PG_DECIMAL, {.kind = DC_DECIMAL, .precision = 38, .scale = 17}},
    {DC_PG_DECIMAL, {.kind = DC_DECIMAL, .precision = 38, .scale = 38}},
    {DC_PG_NUMERIC, {.kind = DC_NUMERIC}},
    {DC_PG_DATE, {.kind = DC_DATE}},
    {DC_PG_TIME, {.kind = DC_TIME}},
    {DC_PG_TIMESTAMP, {.kind = DC_TIMESTAMP}},
    {DC_PG_VERBATIM_DATE, {.kind = DC_STRING}},
    {DC_PG_VERBATIM_TIME, {.kind = DC_STRING}},
    {DC_PG_VERBATIM_TIMESTAMP, {.kind = DC_STRING}},
    {DC_PG_VERBATIM_INSTANT, {.kind = DC_STRING}},
    {DC_PG_BYTES, {.kind = DC_BINARY}},
};

/* Prints the rows of a COPY to `text`, and encodes them again in `again`. */
static dc_status recode(dc_pg_decoder decoder, dc_slice bytes, dc_buf *text, dc_buf *again,
                        dc_error *err)
{
    const dc_column *views[MAX_WIDTH];
    for (size_t i = 0; i < decoder.width; i++) views[i] = &decoder.columns[i];
    dc_batch batch = {.width = decoder.width, .columns = views};
    dc_notes notes = {0};
    dc_code st = dc_pg_decode(&decoder, bytes, MAX_ROWS, &batch.rows, &notes, err);
    dc_notes_release(&notes);
    DC_TRY(st);
    for (size_t row = 0; row < batch.rows; row++) {
        DC_TRY(dc_pg_encode_row(decoder.forms, &batch, row, again, err));
        for (size_t i = 0; i < batch.width; i++)
            if (!dc_column_is_null(views[i], row)) DC_TRY(dc_value_print(views[i], row, text, err));
    }
    return DC_OK;
}

/* What was decoded must survive being encoded and decoded again. */
static void decode_copy(uint8_t choice, dc_cursor in)
{
    dc_error err;
    dc_pg_form forms[MAX_WIDTH];
    dc_column columns[MAX_WIDTH] = {0};
    dc_pg_decoder decoder = {forms, columns, 1 + choice % MAX_WIDTH, .started = choice & MAX_WIDTH};
    for (size_t i = 0; i < decoder.width; i++) {
        size_t shape = dc_cursor_be(&in, 1) % DC_COUNT(shapes);
        forms[i] = shapes[shape].form;
        if (dc_column_init(&columns[i], &shapes[shape].type, &err) != DC_OK) abort();
    }

    dc_buf padded = {0}, first = {0}, encoded = {0}, second = {0}, unused = {0};
    if (dc_buf_append(&padded, in.at, in.left, &err) == DC_OK &&
        recode(decoder, dc_buf_slice(&padded), &first, &encoded, &err) == DC_OK) {
        decoder.started = true;
        if (recode(decoder, dc_buf_slice(&encoded), &second, &unused, &err) != DC_OK) abort();
        if (!dc_slice_equal(dc_buf_slice(&first), dc_buf_slice(&second))) abort();
    }
    dc_buf *buffers[] = {&padded, &first, &encoded, &second, &unused};
    for (size_t i = 0; i < DC_COUNT(buffers); i++) dc_buf_release(buffers[i]);
    for (size_t i = 0; i < decoder.width; i++) dc_column_release(&columns[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    dc_slice rest = {(const char *)data + 1, size - 1};
    dc_arena arena = {0};
    if (data[0] == 'U')
        parse_url(dc_arena_copy(&arena, rest), &arena);
    else if (data[0] == 'S' && size <= MAX_TEXT_BYTES)
        parse_sql(dc_arena_copy(&arena, rest), &arena);
    else
        decode_copy(data[0], dc_cursor_over(rest));
    dc_arena_release(&arena);
    return 0;
}
