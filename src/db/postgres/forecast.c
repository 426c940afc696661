/* A type's input function may round, cut, sort or drop parts of a text without a word, and an
 * extension's may do anything. So the server is given the texts first, in a query that stores
 * nothing, and its answers are compared with them. */
#include "db/postgres/forecast.h"

#include <ctype.h>

#include "db/postgres/text.h"
#include "db/spelling.h"
#include "types/digits.h"
#include "types/number.h"

enum {
    MICROSECOND_DIGITS = 6
};

dc_status dc_pg_foresee_padding(dc_db_forecast *forecast, dc_error *err)
{
    bool counts_bytes = dc_pg_has_no_encoding(dc_pg_of(forecast->db));
    size_t length = forecast->column->type->length;
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        if (dc_column_is_null(forecast->sent, row)) continue;
        dc_slice text = dc_db_forecast_text(forecast, row);
        size_t characters = 0;
        for (size_t i = 0; i < text.size; i++)
            characters += counts_bytes || (text.data[i] & 0xC0) != 0x80;
        if (characters >= length) continue;

        DC_TRY(dc_db_forecast_diverge(forecast, err));
        size_t size = text.size + length - characters;
        char *padded = dc_arena_bytes(&forecast->spare->heap, size);
        if (!padded) return dc_fail_memory(err);
        memset(padded, ' ', size);
        if (text.size > 0) memcpy(padded, text.data, text.size);
        DC_VALUES(forecast->spare, dc_slice)[row] = (dc_slice){padded, size};
    }
    return DC_OK;
}

static bool is_number(dc_slice text)
{
    dc_number number;
    return dc_number_scan(text, &number) && number.form == DC_NUMBER_FINITE;
}

/* The server rounds a fraction of a second to six digits, and one of a year to months. */
static bool has_exact_fractions(dc_slice interval)
{
    const char *end = interval.data + interval.size;
    for (const char *point = interval.data; point < end; point++) {
        if (*point != '.') continue;
        const char *before = point, *after = point + 1;
        while (before > interval.data && dc_is_digit(before[-1])) before--;
        while (after < end && dc_is_digit(*after)) after++;
        bool is_seconds =
            (before > interval.data && before[-1] == ':') || (after < end && (*after | ' ') == 's');
        if (!is_seconds || after - point - 1 > MICROSECOND_DIGITS) return false;
    }
    return true;
}

static size_t count_hex_digits(dc_slice text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += isxdigit((unsigned char)text.data[i]) != 0;
    return count;
}

/* The server guesses the rest of a network from its first numbers: 10 is 10.0.0.0/8. */
static bool is_whole_network(dc_slice text)
{
    size_t points = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '/' || text.data[i] == ':') return true;
        points += text.data[i] == '.';
    }
    return points == 3;
}

static bool is_kept(dc_pg_leeway leeway, dc_slice sent, dc_slice stored)
{
    switch (leeway) {
    case DC_PG_RESPELLED: return true;
    case DC_PG_AS_JSON: return dc_spelling_keeps_json(sent, stored);
    case DC_PG_AS_INTERVAL: return !is_number(sent) && has_exact_fractions(sent);
    case DC_PG_AS_HEX: return count_hex_digits(sent) == count_hex_digits(stored);
    case DC_PG_AS_NETWORK: return is_whole_network(sent);
    case DC_PG_CUT: return false;
    default: return dc_spelling_keeps_fields(sent, stored);
    }
}

/* For a text that comes back as another. */
static void judge(dc_db_forecast *forecast, size_t row, dc_slice stored)
{
    dc_pg_leeway leeway = (dc_pg_leeway)forecast->column->leeway;
    dc_slice sent = dc_db_forecast_text(forecast, row);
    if (is_kept(leeway, sent, stored)) return;
    if (leeway == DC_PG_CUT)
        dc_db_forecast_dirty(forecast, row, "longer than the column's type holds");
    else if (leeway == DC_PG_WRAPPED)
        dc_db_forecast_dirty(forecast, row, "not a number that the column's type holds");
    else if (leeway == DC_PG_AS_INTERVAL && is_number(sent))
        dc_db_forecast_dirty(forecast, row, "a number with no unit, which an interval needs");
    else
        dc_db_forecast_changed(forecast, row);
}

/* Gives each text as it would be read, and whether the column's bounds, as in numeric(5,2)[] or
 * interval(0), alter its value. An extension's type may have no <> to tell. */
static dc_status write_question(const dc_db_column *column, dc_buf *sql, dc_error *err)
{
    const char *const *cast = dc_pg_text_cast(column);
    const char *type = column->type_name, *bounded = column->declared;
    DC_TRY(dc_buf_printf(sql, err, "SELECT %sv::%s::%s%s, ", cast[0], type, bounded, cast[1]));
    DC_TRY(column->modifier >= 0 && column->code < DC_PG_FIRST_USER_OID
               ? dc_buf_printf(sql, err, "v::%s <> v::%s::%s", type, type, bounded)
               : dc_buf_append_text(sql, "false", err));
    return dc_buf_append_text(sql, " FROM pg_catalog.unnest($1::text[]) v", err);
}

static dc_status send_question(dc_db_forecast *forecast, const uint32_t *rows, size_t count,
                               PGresult **out, dc_error *err)
{
    static const int binary = 1;
    dc_pg *pg = dc_pg_of(forecast->db);
    dc_buf *text = &forecast->text;
    text->size = 0;
    DC_TRY(dc_pg_encode_array(DC_PG_BYTES, DC_PG_OID_TEXT, forecast->sent, rows, count, text, err));
    int size = (int)text->size;
    DC_TRY(write_question(forecast->column, text, err));
    const char *texts = dc_buf_text(text);
    int sent = pg->pq.PQsendQueryParams(pg->conn, texts + size, 1, NULL, &texts, &size, &binary, 0);
    return dc_pg_finish(pg, sent, out, err);
}

static dc_status read_answers(dc_db_forecast *forecast, const PGresult *answers,
                              const uint32_t *rows, size_t count, dc_error *err)
{
    const dc_pg_api *pq = &dc_pg_of(forecast->db)->pq;
    if ((size_t)pq->PQntuples(answers) != count || pq->PQnfields(answers) != 2)
        return dc_fail(err, DC_ERR_CORRUPT, "PostgreSQL did not answer for each value");
    for (int i = 0; i < (int)count; i++) {
        dc_slice stored = dc_slice_of(pq->PQgetvalue(answers, i, 0));
        if (*pq->PQgetvalue(answers, i, 1) == 't') {
            dc_notes_dirty(forecast->notes, rows[i], forecast->index,
                           "%s would round or cut the value", forecast->column->declared);
        } else if (!dc_slice_equal(stored, dc_db_forecast_text(forecast, rows[i]))) {
            judge(forecast, rows[i], stored);
            DC_TRY(dc_db_forecast_store(forecast, rows[i], stored, err));
        }
    }
    return DC_OK;
}

static dc_status recover(dc_pg *pg, dc_error *err)
{
    if (pg->pq.PQtransactionStatus(pg->conn) != PQTRANS_INERROR) return DC_OK;
    return dc_pg_execute(&pg->base, "ROLLBACK TO SAVEPOINT decant_forecast", err);
}

/* Many input functions call a bad text a syntax error, an unknown object or an internal error. So
 * the text is at fault unless the server lacks a resource, was told to stop, or cannot do I/O. */
static bool blames_text(const dc_error *err)
{
    static const char *const others[] = {"(SQLSTATE 53", "(SQLSTATE 57", "(SQLSTATE 58"};
    for (size_t i = 0; err->code == DC_ERR_CONFIG && i < DC_COUNT(others); i++)
        if (strstr(err->message, others[i])) return false;
    return err->code == DC_ERR_DATA || err->code == DC_ERR_CONFIG;
}

static dc_status question(dc_db_forecast *forecast, const uint32_t *rows, size_t count,
                          dc_error *err)
{
    dc_pg *pg = dc_pg_of(forecast->db);
    PGresult *answers = NULL;
    dc_code st = send_question(forecast, rows, count, &answers, err);
    if (st == DC_OK) st = read_answers(forecast, answers, rows, count, err);
    pg->pq.PQclear(answers);
    if (st == DC_OK || !blames_text(err)) return st;

    dc_error refusal = *err;
    DC_TRY(recover(pg, err));
    /* The query itself is at fault if it fails with no text. */
    if (st == DC_ERR_CONFIG) DC_TRY(send_question(forecast, rows, 0, NULL, err));
    *err = refusal;
    err->code = DC_ERR_DATA;
    return DC_ERR_DATA;
}

static dc_status ask_in_session(dc_db_forecast *forecast, dc_error *err)
{
    dc_pg *pg = dc_pg_of(forecast->db);
    bool in_transaction = pg->pq.PQtransactionStatus(pg->conn) != PQTRANS_IDLE;
    if (in_transaction) DC_TRY(dc_pg_execute(&pg->base, "SAVEPOINT decant_forecast", err));
    DC_TRY(dc_db_forecast_ask(forecast, question, DC_BATCH_MAX_ROWS, err));
    return in_transaction ? dc_pg_execute(&pg->base, "RELEASE decant_forecast", err) : DC_OK;
}

dc_status dc_pg_foresee_text(dc_db_forecast *forecast, dc_error *err)
{
    const dc_column *sent = forecast->sent;
    if (sent->has_nulls && !memchr(sent->nulls.data, 0, sent->rows)) return DC_OK;
    bool pinned;
    DC_TRY(dc_pg_pin(dc_pg_of(forecast->db), &pinned, err));
    return dc_pg_unpin(dc_pg_of(forecast->db), pinned, ask_in_session(forecast, err), err);
}
