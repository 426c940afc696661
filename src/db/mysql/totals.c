/* MySQL adds integers and decimals as DECIMAL, which ends at 65 digits. */
#include <strings.h>

#include "db/totals.h"

enum {
    MAX_DIGITS = 65,
    CARRY_DIGITS = 12, /* room for the total of 10^12 rows */
};

static dc_status decimal_formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                                 dc_error *err)
{
    /* A quotient has more digits inside the server than it shows. */
    out->terms[0].sql = dc_arena_printf(arena, "ROUND(@, %d)", column->scale);
    if (!out->terms[0].sql) return dc_fail_memory(err);
    if (column->precision <= MAX_DIGITS - CARRY_DIGITS) return DC_OK;
    int zeros = MAX_DIGITS - CARRY_DIGITS - column->scale;
    out->exact_if = dc_arena_printf(arena, "ABS(@) < 1%0*d", zeros, 0);
    return out->exact_if ? DC_OK : dc_fail_memory(err);
}

static dc_status formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                         dc_error *err)
{
    if (strcasestr(column->type_name, "DECIMAL")) return decimal_formula(column, arena, out, err);
    if (strcasestr(column->type_name, "INT")) out->terms[0].sql = "@";
    /* FLOAT(7,2) is read as the server shows it, and not as it holds it. */
    if (!dc_kind_is_real(column->type->kind) || column->scale > 0) return DC_OK;
    out->terms[0] =
        (dc_db_term){"CASE WHEN ABS(@) < 9e12 THEN CAST(TRUNCATE(@ * 1e6, 0) AS SIGNED) END", -6};
    out->millionths = true;
    return DC_OK;
}

const dc_db_totals dc_mysql_totals = {formula, "CAST(@ AS CHAR)"};
