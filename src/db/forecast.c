#include "db/forecast.h"

#include "db/dialect.h"

dc_status dc_db_copy_column(const dc_column *in, dc_column *copy, dc_error *err)
{
    DC_TRY(dc_column_start_like(copy, in, err));
    memcpy(copy->values.data, in->values.data, in->rows * dc_type_width(in->type));
    return DC_OK;
}

dc_status dc_db_forecast_diverge(dc_db_forecast *forecast, dc_error *err)
{
    if (forecast->stored == forecast->spare) return DC_OK;
    forecast->stored = forecast->spare;
    return dc_db_copy_column(forecast->sent, forecast->spare, err);
}

dc_status dc_db_forecast_store(dc_db_forecast *forecast, size_t row, dc_slice bytes, dc_error *err)
{
    DC_TRY(dc_db_forecast_diverge(forecast, err));
    return dc_column_set_bytes(forecast->spare, row, bytes, err);
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the rows.
static dc_status ask_or_halve(dc_db_forecast *forecast, dc_db_question *question,
                              const uint32_t *rows, size_t count, dc_error *err)
{
    const dc_db *db = forecast->db;
    DC_TRY(dc_context_check(db->ctx, err));
    dc_code st = question(forecast, rows, count, err);
    if (st != DC_ERR_DATA) return st;
    if (count > 1) {
        DC_TRY(ask_or_halve(forecast, question, rows, count / 2, err));
        return ask_or_halve(forecast, question, rows + count / 2, count - count / 2, err);
    }
    /* The server's words may quote the value. */
    bool hidden = db->ctx->hide_values;
    dc_notes_dirty(forecast->notes, rows[0], forecast->index, "%s cannot read the value as %s%s%s",
                   db->dialect->name, forecast->column->declared, hidden ? "" : ": ",
                   hidden ? "" : err->message);
    return DC_OK;
}

dc_status dc_db_forecast_ask(dc_db_forecast *forecast, dc_db_question *question, size_t most,
                             dc_error *err)
{
    DC_TRY(dc_buf_resize(&forecast->rows, forecast->sent->rows, sizeof(uint32_t), err));
    uint32_t *rows = DC_BUF_ITEMS(&forecast->rows, uint32_t);
    size_t count = dc_column_present_rows(forecast->sent, rows);
    for (size_t done = 0, step; done < count; done += step) {
        step = DC_MIN(most, count - done);
        DC_TRY(ask_or_halve(forecast, question, rows + done, step, err));
    }
    return DC_OK;
}
