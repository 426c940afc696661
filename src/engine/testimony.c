#include "engine/testimony.h"

#include <math.h>

#include "types/decimal.h"
#include "types/real.h"

enum {
    MILLIONTHS_SCALE = 6
};

static dc_status add_texts(const dc_column *column, dc_sum *sum, dc_error *err)
{
    for (size_t row = 0; row < column->rows; row++) {
        if (dc_column_is_null(column, row)) continue;
        dc_code st = dc_sum_add_text(sum, DC_VALUES(column, dc_slice)[row], false, err);
        if (st != DC_OK && st != DC_ERR_DATA) return st;
    }
    return DC_OK;
}

static double real_at(const dc_column *column, size_t row)
{
    if (column->type->kind == DC_FLOAT) return DC_VALUES(column, float)[row];
    if (column->type->kind == DC_DOUBLE) return DC_VALUES(column, double)[row];
    double value;
    dc_slice text = DC_VALUES(column, dc_slice)[row];
    return dc_double_parse(text.data, text.size, &value) ? value : 0;
}

static dc_status add_millionths(const dc_column *column, dc_sum *sum, dc_error *err)
{
    dc_int128 total = 0;
    for (size_t row = 0; row < column->rows; row++) {
        double value = dc_column_is_null(column, row) ? 0 : real_at(column, row);
        if (fabs(value) < DC_MILLIONTHS_LIMIT) total += (int64_t)(value * 1e6);
    }
    char text[DC_DECIMAL_TEXT_SIZE];
    size_t size = (size_t)(dc_decimal_print(text, total, MILLIONTHS_SCALE) - text);
    return dc_sum_add_text(sum, (dc_slice){text, size}, false, err);
}

dc_status dc_total_add(dc_total_kind kind, const dc_column *column, dc_sum *sum, dc_error *err)
{
    if (kind == DC_TOTAL_NONE) return DC_OK;
    if (kind == DC_TOTAL_MILLIONTHS) return add_millionths(column, sum, err);
    if (dc_kind_is_text(column->type->kind)) return add_texts(column, sum, err);
    return dc_sum_add_column(sum, column, err);
}
