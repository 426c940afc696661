#include "db/column.h"

#include "types/decimal.h"

dc_status dc_db_column_set_type(dc_db_column *column, dc_type type, dc_arena *arena, dc_error *err)
{
    dc_type *copy = dc_arena_alloc(arena, 1, sizeof *copy);
    if (!copy) return dc_fail_memory(err);
    *copy = type;
    column->type = copy;
    return DC_OK;
}

dc_status dc_db_column_set_number(dc_db_column *column, int precision, int scale, dc_arena *arena,
                                  dc_error *err)
{
    column->precision = precision;
    column->scale = scale;
    dc_type type = {.kind = DC_NUMERIC};
    if (precision > 0 && precision <= DC_DECIMAL_MAX_DIGITS && scale >= 0 && scale <= precision)
        type =
            (dc_type){.kind = DC_DECIMAL, .precision = (uint8_t)precision, .scale = (uint8_t)scale};
    return dc_db_column_set_type(column, type, arena, err);
}

dc_status dc_db_column_set_text(dc_db_column *column, uint32_t length, dc_arena *arena,
                                dc_error *err)
{
    return dc_db_column_set_type(
        column, (dc_type){.kind = length ? DC_VARCHAR : DC_STRING, .length = length}, arena, err);
}
