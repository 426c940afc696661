#include "db/sqlite/number.h"

#include <math.h>

#include "types/decimal.h"
#include "types/digits.h"
#include "types/real.h"

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool dc_sqlite_sees_number(dc_slice text, dc_slice *bare)
{
    while (text.size > 0 && is_space(*text.data)) text = (dc_slice){text.data + 1, text.size - 1};
    while (text.size > 0 && is_space(text.data[text.size - 1])) text.size--;
    *bare = text;
    dc_number number;
    return dc_number_scan(text, &number) && number.form == DC_NUMBER_FINITE;
}

bool dc_sqlite_number_of(dc_slice text, dc_sqlite_number *out)
{
    dc_int128 whole = 0;
    dc_fit fit = dc_decimal_parse(text, DC_DECIMAL_MAX_DIGITS, 0, DC_ROUND_DOWN, &whole);
    *out = (dc_sqlite_number){fit == DC_FIT_EXACT && whole == (int64_t)whole, (int64_t)whole};
    if (out->is_integer) return true;
    if (!dc_double_parse(text.data, text.size, &out->real) || isnan(out->real)) return false;
    /* SQLite turns a double into the integer that it equals. */
    out->is_integer = fabs(out->real) < 0x1p63 && out->real == trunc(out->real);
    if (out->is_integer) out->integer = (int64_t)out->real;
    return true;
}

static dc_slice print_number(const dc_sqlite_number *number, char text[DC_REAL_TEXT_SIZE])
{
    char *end = number->is_integer ? dc_print_int(text, number->integer)
                                   : dc_double_print(text, number->real);
    return (dc_slice){text, (size_t)(end - text)};
}

static bool is_held_exactly(dc_slice text)
{
    dc_sqlite_number stored;
    char back[DC_REAL_TEXT_SIZE];
    dc_number sent, kept;
    if (!dc_sqlite_number_of(text, &stored) || !dc_number_scan(text, &sent)) return false;
    /* Some versions make the integer -2^63 of that double, and some do not. */
    if (!stored.is_integer && stored.real == -0x1p63) return false;
    return dc_number_scan(print_number(&stored, back), &kept) &&
           dc_number_compare(&sent, &kept) == 0;
}

static void refuse_digits(dc_db_forecast *forecast, size_t row)
{
    dc_notes_add(forecast->notes, (dc_note){DC_NOTE_DIRTY, (uint32_t)row, (uint32_t)forecast->index,
                                            "more digits than SQLite keeps in a number",
                                            "Declare the column as TEXT to keep every digit."});
}

dc_status dc_sqlite_foresee_numeric(dc_db_forecast *forecast, dc_error *err)
{
    for (size_t row = 0; row < forecast->sent->rows; row++)
        if (!dc_column_is_null(forecast->sent, row) &&
            !is_held_exactly(dc_db_forecast_text(forecast, row)))
            refuse_digits(forecast, row);
    return DC_OK;
}

/* A whole double is stored as an integer, which has no sign for zero. */
dc_status dc_sqlite_foresee_real(dc_db_forecast *forecast, dc_error *err)
{
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        if (dc_column_is_null(forecast->sent, row)) continue;
        double value = DC_VALUES(forecast->sent, double)[row];
        if (isnan(value)) dc_db_forecast_dirty(forecast, row, "SQLite has no NaN");
        if (value != 0 || !signbit(value)) continue;
        DC_TRY(dc_db_forecast_diverge(forecast, err));
        DC_VALUES(forecast->spare, double)[row] = 0;
    }
    return DC_OK;
}

/* 007 comes back as 7. */
dc_status dc_sqlite_foresee_text(dc_db_forecast *forecast, dc_error *err)
{
    for (size_t row = 0; row < forecast->sent->rows; row++) {
        dc_slice bare;
        dc_sqlite_number number;
        if (dc_column_is_null(forecast->sent, row) ||
            !dc_sqlite_sees_number(dc_db_forecast_text(forecast, row), &bare))
            continue;
        if (!dc_sqlite_number_of(bare, &number)) {
            refuse_digits(forecast, row);
            continue;
        }
        char text[DC_REAL_TEXT_SIZE];
        dc_slice stored = print_number(&number, text);
        if (dc_slice_equal(stored, dc_db_forecast_text(forecast, row))) continue;
        dc_db_forecast_changed(forecast, row);
        DC_TRY(dc_db_forecast_store(forecast, row, stored, err));
    }
    return DC_OK;
}
