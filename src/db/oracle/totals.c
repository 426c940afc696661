/* Oracle keeps 38 digits. Floating point is left out, since a driver may pass it as text. */
#include "db/totals.h"

/* Oracle rounds a sum that needs more digits, so the two sides of the point are added apart. */
static dc_status formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                         dc_error *err)
{
    if (dc_kind_is_real(column->type->kind)) return DC_OK;
    *out = (dc_db_formula){{{"TRUNC(@)"}, {"@ - TRUNC(@)"}},
                           .exact_if = "ABS(@) < 1e26 AND @ = TRUNC(@, 26)"};
    return DC_OK;
}

const dc_db_totals dc_oracle_totals = {formula,
                                       "TO_CHAR(@, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')"};
