#include "db/mysql/forecast.h"

#include <ctype.h>
#include <math.h>

#include "db/mysql/client.h"
#include "db/spelling.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/hours.h"

enum {
    FIRST_YEAR = 1901,
    LAST_YEAR = 2155,
    MAX_EXACT_POWER = 22, /* of ten, in a double */
    MAX_TIME_HOURS = 838,
    CASTS_PER_QUERY = 256,
};

static const char out_of_range[] = "out of the range of the column's type";

static size_t width_of(const dc_db_column *column)
{
    return (size_t)(column->modifier >> DC_MYSQL_WIDTH_SHIFT);
}

static bool is_in_range(const dc_db_column *column, dc_int128 value)
{
    int bits;
    switch (column->code) {
    case MYSQL_TYPE_YEAR: return value == 0 || (value >= FIRST_YEAR && value <= LAST_YEAR);
    case MYSQL_TYPE_BIT: bits = (int)DC_MIN(width_of(column), 64); break;
    case MYSQL_TYPE_TINY: bits = 8; break;
    case MYSQL_TYPE_SHORT: bits = 16; break;
    case MYSQL_TYPE_INT24: bits = 24; break;
    case MYSQL_TYPE_LONG: bits = 32; break;
    case MYSQL_TYPE_LONGLONG: bits = 64; break;
    default: return value >= 0;
    }
    dc_int128 count = (dc_int128)1 << bits;
    if (column->code == MYSQL_TYPE_INT24 && !(column->modifier & UNSIGNED_FLAG)) value += count / 2;
    return value >= 0 && value < count;
}

dc_status dc_mysql_foresee_range(dc_db_forecast *forecast, dc_error *err)
{
    const dc_column *sent = forecast->sent;
    for (size_t row = 0; row < sent->rows; row++) {
        if (dc_column_is_null(sent, row) ||
            is_in_range(forecast->column, dc_decimal_get(sent, row)))
            continue;
        bool is_year = forecast->column->code == MYSQL_TYPE_YEAR;
        dc_db_forecast_dirty(
            forecast, row, is_year ? "a year needs four digits, from 1901 to 2155" : out_of_range);
    }
    return DC_OK;
}

static double power_of_ten(int exponent)
{
    return (double)dc_pow10_128[exponent];
}

double dc_mysql_shown_double(double stored, int decimals)
{
    if (decimals > MAX_EXACT_POWER) return stored;
    double units = stored * power_of_ten(decimals);
    return fabs(units) < 0x1p51 ? rint(units) / power_of_ten(decimals) : stored;
}

/* The server's own arithmetic, which has no sign for zero. */
static double stored_fixed_point(double value, const dc_type *type)
{
    double unit = power_of_ten((int)type->digits), whole = floor(value);
    value = rint((value - whole) * unit) / unit + whole;
    return type->kind == DC_FLOAT ? (float)value : dc_mysql_shown_double(value, (int)type->digits);
}

dc_status dc_mysql_foresee_real(dc_db_forecast *forecast, dc_error *err)
{
    const dc_db_column *column = forecast->column;
    const dc_column *sent = forecast->sent;
    bool narrow = column->type->kind == DC_FLOAT;
    bool fixed = column->type->meaning == DC_MEANS_FIXED_POINT;
    double limit = fixed ? pow(10, (double)width_of(column) - column->type->digits) : INFINITY;
    for (size_t row = 0; row < sent->rows; row++) {
        if (dc_column_is_null(sent, row)) continue;
        double value = narrow ? DC_VALUES(sent, float)[row] : DC_VALUES(sent, double)[row];
        if (!(fabs(value) < limit) || (value < 0 && column->modifier & UNSIGNED_FLAG)) {
            dc_db_forecast_dirty(forecast, row, out_of_range);
            continue;
        }
        double stored = fixed ? stored_fixed_point(value, column->type) : value;
        if (stored == value && (value != 0 || !signbit(value))) continue;
        if (stored != value) dc_db_forecast_changed(forecast, row);
        if (stored == 0) stored = 0; /* it is sent with no sign */
        DC_TRY(dc_db_forecast_diverge(forecast, err));
        if (narrow)
            DC_VALUES(forecast->spare, float)[row] = (float)stored;
        else
            DC_VALUES(forecast->spare, double)[row] = stored;
    }
    return DC_OK;
}

dc_status dc_mysql_foresee_hours(dc_db_forecast *forecast, dc_error *err)
{
    const int64_t limit = (MAX_TIME_HOURS + 1) * 3600 * DC_SECOND_NANOS;
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        int64_t nanos;
        if (!dc_column_is_null(forecast->sent, row) &&
            (!dc_hours_parse(dc_db_forecast_text(forecast, row), &nanos) || nanos <= -limit ||
             nanos >= limit))
            dc_db_forecast_dirty(forecast, row, out_of_range);
    }
    return DC_OK;
}

/* Most versions end in 2038, and refuse what comes later. None goes past 32 bits. */
dc_status dc_mysql_foresee_instant(dc_db_forecast *forecast, dc_error *err)
{
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        if (dc_column_is_null(forecast->sent, row)) continue;
        int64_t seconds = DC_VALUES(forecast->sent, dc_timestamp)[row].seconds;
        if (seconds < 1 || seconds > UINT32_MAX) dc_db_forecast_dirty(forecast, row, out_of_range);
    }
    return DC_OK;
}

static dc_slice without_last_spaces(dc_slice text)
{
    while (text.size > 0 && text.data[text.size - 1] == ' ') text.size--;
    return text;
}

dc_status dc_mysql_foresee_char(dc_db_forecast *forecast, dc_error *err)
{
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        if (dc_column_is_null(forecast->sent, row)) continue;
        dc_slice text = dc_db_forecast_text(forecast, row), stored = without_last_spaces(text);
        if (stored.size == text.size) continue;
        dc_db_forecast_changed(forecast, row);
        DC_TRY(dc_db_forecast_store(forecast, row, stored, err));
    }
    return DC_OK;
}

/* BINARY is filled up with zeros. */
dc_status dc_mysql_foresee_bytes(dc_db_forecast *forecast, dc_error *err)
{
    size_t width = width_of(forecast->column);
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        if (dc_column_is_null(forecast->sent, row)) continue;
        dc_slice bytes = dc_db_forecast_text(forecast, row);
        if (bytes.size > width)
            dc_notes_dirty(forecast->notes, row, forecast->index,
                           "longer than the column's %zu bytes", width);
        if (bytes.size >= width || forecast->column->code != MYSQL_TYPE_STRING) continue;
        DC_TRY(dc_buf_resize(&forecast->text, width, 1, err));
        memset(forecast->text.data, 0, width);
        if (bytes.size > 0) memcpy(forecast->text.data, bytes.data, bytes.size);
        dc_db_forecast_changed(forecast, row);
        DC_TRY(dc_db_forecast_store(forecast, row, dc_buf_slice(&forecast->text), err));
    }
    return DC_OK;
}

/* The catalogue has ? for each character of four bytes. */
static bool is_member(const char *member, dc_slice text, bool any_case)
{
    size_t at = 0;
    for (; *member && at < text.size; member++) {
        unsigned char own = (unsigned char)*member, given = (unsigned char)text.data[at];
        bool is_wide = own == '?' && given >= 0xF0;
        if (!is_wide && own != given &&
            !(any_case && given < 0x80 && tolower(own) == tolower(given)))
            return false;
        at += is_wide ? 4 : 1;
    }
    return !*member && at == text.size;
}

/* Its place, or the count of members. `*text` becomes the member's own. */
static size_t find_member(dc_strings members, dc_slice *text)
{
    for (int any_case = 0; any_case < 2; any_case++)
        for (size_t i = 0; i < members.count; i++) {
            if (!is_member(members.items[i], *text, any_case)) continue;
            if (any_case) *text = dc_slice_of(members.items[i]);
            return i;
        }
    return members.count;
}

/* A SET has each of its members once, in the order of the column's own list. */
static dc_status spell_set(dc_strings members, dc_slice text, dc_buf *out, dc_error *err)
{
    enum {
        MAX_MEMBERS = 64
    };
    dc_slice chosen[MAX_MEMBERS] = {0};
    for (size_t start = 0; text.size > 0 && start <= text.size;) {
        dc_slice member = {text.data + start, text.size - start};
        const char *comma = memchr(member.data, ',', member.size);
        if (comma) member.size = (size_t)(comma - member.data);
        start += member.size + 1;
        size_t place = find_member(members, &member);
        if (place >= DC_MIN(members.count, (size_t)MAX_MEMBERS)) return DC_ERR_DATA;
        chosen[place] = member;
    }
    for (size_t i = 0; i < MAX_MEMBERS; i++) {
        if (chosen[i].size > 0 && out->size > 0) DC_TRY(dc_buf_append_text(out, ",", err));
        DC_TRY(dc_buf_append(out, chosen[i].data, chosen[i].size, err));
    }
    return DC_OK;
}

/* The server matches by its collation, and takes digits that are no member for the place of one:
 * '2' in ENUM('0','1') is '1'. So only a member is sent, in whatever case. */
dc_status dc_mysql_foresee_members(dc_db_forecast *forecast, dc_error *err)
{
    dc_strings members = forecast->column->members;
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        if (dc_column_is_null(forecast->sent, row)) continue;
        dc_slice text = dc_db_forecast_text(forecast, row), stored = without_last_spaces(text);
        dc_code st = DC_OK;
        if (forecast->column->modifier & SET_FLAG) {
            forecast->text.size = 0;
            st = spell_set(members, stored, &forecast->text, err);
            stored = dc_buf_slice(&forecast->text);
        } else if (find_member(members, &stored) == members.count) {
            st = DC_ERR_DATA;
        }
        if (st == DC_ERR_DATA) {
            dc_db_forecast_dirty(forecast, row, "not a member of the column's ENUM or SET");
            continue;
        }
        DC_TRY(st);
        if (dc_slice_equal(stored, text)) continue;
        dc_db_forecast_changed(forecast, row);
        DC_TRY(dc_db_forecast_store(forecast, row, stored, err));
    }
    return DC_OK;
}

static dc_status write_casts(dc_db_forecast *forecast, const uint32_t *rows, size_t count,
                             dc_error *err)
{
    dc_mysql *my = dc_mysql_of(forecast->db);
    dc_buf *sql = &forecast->text;
    sql->size = 0;
    for (size_t i = 0; i < count; i++) {
        dc_slice text = dc_db_forecast_text(forecast, rows[i]);
        DC_TRY(dc_buf_append_text(sql, i > 0 ? ", CAST('" : "SELECT CAST('", err));
        DC_TRY(dc_buf_reserve(sql, 2 * text.size + 1, err));
        sql->size +=
            my->api.mysql_real_escape_string(my->conn, sql->data + sql->size, text.data, text.size);
        DC_TRY(dc_buf_printf(sql, err, "' AS %s) v", forecast->column->declared));
        /* Under NO_BACKSLASH_ESCAPES it is left as it is, and would end the query. */
        if (text.size > 0 && memchr(text.data, '\0', text.size))
            return dc_fail(err, DC_ERR_DATA, "it has a NUL character");
        if (sql->size > my->session.max_statement_bytes)
            return dc_fail(err, DC_ERR_DATA, "it is larger than the server's max_allowed_packet");
    }
    return DC_OK;
}

static dc_status read_casts(dc_db_forecast *forecast, MYSQL_ROW answers, const uint32_t *rows,
                            size_t count, dc_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!answers[i]) {
            dc_notes_dirty(forecast->notes, rows[i], forecast->index, "not a valid %s",
                           forecast->column->declared);
            continue;
        }
        dc_slice sent = dc_db_forecast_text(forecast, rows[i]), stored = dc_slice_of(answers[i]);
        if (dc_slice_equal(sent, stored)) continue;
        if (forecast->column->code == MYSQL_TYPE_JSON && !dc_spelling_keeps_json(sent, stored))
            dc_db_forecast_changed(forecast, rows[i]);
        DC_TRY(dc_db_forecast_store(forecast, rows[i], stored, err));
    }
    return DC_OK;
}

static dc_status question(dc_db_forecast *forecast, const uint32_t *rows, size_t count,
                          dc_error *err)
{
    dc_mysql *my = dc_mysql_of(forecast->db);
    MYSQL_RES *result;
    DC_TRY(write_casts(forecast, rows, count, err));
    DC_TRY(dc_mysql_ask(my, dc_buf_text(&forecast->text), &result, err));
    MYSQL_ROW answers = my->api.mysql_fetch_row(result);
    dc_code st = answers && my->api.mysql_num_fields(result) == count
                     ? read_casts(forecast, answers, rows, count, err)
                     : dc_fail(err, DC_ERR_CORRUPT, "the server did not answer for each value");
    my->api.mysql_free_result(result);
    return st;
}

dc_status dc_mysql_foresee_cast(dc_db_forecast *forecast, dc_error *err)
{
    return dc_db_forecast_ask(forecast, question, CASTS_PER_QUERY, err);
}
