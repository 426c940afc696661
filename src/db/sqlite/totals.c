/* SQLite's SUM fails past 64 bits, and adds as doubles once one value is REAL, as most amounts are.
 * So every term here is a small integer: a value's billions, the rest of its whole part, and its
 * fraction. A shortcut is one term, which makes the sum a double or an error where it would be
 * wrong. Any column may hold any value, and text sorts after all numbers. */
#include "db/totals.h"

enum {
    SURE_DIGITS = 15, /* a decimal of so many digits is the shortest text of its nearest double */
    UNDECLARED_SCALE = 4,
    MAX_SCALE = 6,
};

/* The remainder bounds the term of a value that is too large to pass `exact_if`. */
static dc_status add_fraction(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                              dc_error *err)
{
    int scale = column->precision > 0 ? DC_MIN(column->scale, MAX_SCALE) : UNDECLARED_SCALE;
    int whole = SURE_DIGITS - scale;
    if (scale == 0) return DC_OK;
    out->terms[2] = (dc_db_term){
        dc_arena_printf(arena, "(round((@ - (@ | 0)) * 1e%d) | 0) %% 10000000", scale), -scale};
    out->exact_if = dc_arena_printf(
        arena, "@ = (@ | 0) OR (@ > -1e%d AND @ < 1e%d AND round(@ * 1e%d) / 1e%d = @)", whole,
        whole, scale, scale);
    /* Adding 1.5 * 2^52 rounds a double to an integer, in a fraction of the time of round(). */
    const char *units =
        dc_arena_printf(arena, "(@ * 1e%d + 6755399441055744.0 - 6755399441055744.0)", scale);
    if (!units) return dc_fail_memory(err);
    out->shortcut =
        (dc_db_term){dc_arena_printf(arena,
                                     "CASE WHEN @ <= -1e%d OR @ >= 1e%d OR %s / 1e%d <> @ "
                                     "THEN 0.5 ELSE %s | 0 END",
                                     whole, whole, units, scale, units),
                     -scale};
    return out->terms[2].sql && out->exact_if && out->shortcut.sql ? DC_OK : dc_fail_memory(err);
}

/* "| 0" cuts a value to an integer. */
static dc_status formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                         dc_error *err)
{
    if (dc_kind_is_real(column->type->kind)) {
        *out = (dc_db_formula){
            {{"CASE WHEN @ > -9e12 AND @ < 9e12 THEN ((@ * 1e6) | 0) / 1000000000 END", 3},
             {"CASE WHEN @ > -9e12 AND @ < 9e12 THEN ((@ * 1e6) | 0) % 1000000000 END", -6}},
            .shortcut = {"CASE WHEN @ > -9e12 AND @ < 9e12 THEN (@ * 1e6) | 0 END", -6},
            .millionths = true};
        return DC_OK;
    }
    *out = (dc_db_formula){{{"(@ | 0) / 1000000000", 9}, {"(@ | 0) % 1000000000", 0}},
                           .exact_if = "@ = (@ | 0)",
                           .shortcut = {"@"}};
    return dc_kind_is_integer(column->type->kind) ? DC_OK : add_fraction(column, arena, out, err);
}

const dc_db_totals dc_sqlite_totals = {formula, "CAST(@ AS TEXT)"};
