/* The totals of Oracle and SQL Server. Both keep 38 digits. Floating point is left out, since a
 * driver may pass it as text. */
#include "db/totals.h"

/* Oracle rounds a sum that needs more digits, so the two sides of the point are added apart. */
static dc_status oracle_formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                                dc_error *err)
{
    if (dc_kind_is_real(column->type->kind)) return DC_OK;
    *out = (dc_db_formula){{{"TRUNC(@)"}, {"@ - TRUNC(@)"}},
                           .exact_if = "ABS(@) < 1e26 AND @ = TRUNC(@, 26)"};
    return DC_OK;
}

/* SQL Server adds integers and money in their own types, and fails where a sum overflows. */
static dc_status sqlserver_formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                                   dc_error *err)
{
    if (dc_kind_is_real(column->type->kind)) return DC_OK;
    out->terms[0].sql = dc_arena_printf(arena, "CAST(@ AS DECIMAL(38,%d))", column->scale);
    return out->terms[0].sql ? DC_OK : dc_fail_memory(err);
}

const dc_db_totals dc_oracle_totals = {oracle_formula,
                                       "TO_CHAR(@, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')"};
const dc_db_totals dc_sqlserver_totals = {sqlserver_formula, "CAST(@ AS VARCHAR(50))",
                                          "COUNT_BIG(*)"};
