/* SQL Server keeps 38 digits. Floating point is left out, since a driver may pass it as text. */
#include "db/totals.h"

/* SQL Server adds integers and money in their own types, and fails where a sum overflows. */
static dc_status formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                         dc_error *err)
{
    if (dc_kind_is_real(column->type->kind)) return DC_OK;
    bool has_scale = column->precision > 0 || dc_kind_is_integer(column->type->kind);
    out->terms[0].sql =
        has_scale ? dc_arena_printf(arena, "CAST(@ AS DECIMAL(38,%d))", column->scale) : "@";
    return out->terms[0].sql ? DC_OK : dc_fail_memory(err);
}

const dc_db_totals dc_sqlserver_totals = {formula, "CAST(@ AS VARCHAR(50))",
                                          "COALESCE(SUM(CAST(1 AS BIGINT)), 0)"};
