/* What a server will store for the values of one column, worked out before they are sent. Totals
 * and hashes are taken from the forecast, so it is what a reader of the table will get. */
#ifndef DC_DB_FORECAST_H
#define DC_DB_FORECAST_H

#include "db/db.h"

struct dc_db_forecast {
    dc_db *db;
    const dc_db_column *column;
    size_t index; /* for notes */
    dc_notes *notes;
    const dc_column *sent;
    const dc_column *stored; /* `sent` until a value differs, and then `spare` */
    dc_column *spare;
    dc_buf rows, text; /* scratch, which the owner releases */
};

/* Makes `spare` the stored column, so that its values can be set. */
dc_status dc_db_forecast_diverge(dc_db_forecast *forecast, dc_error *err);
/* Copies `bytes`. */
dc_status dc_db_forecast_store(dc_db_forecast *forecast, size_t row, dc_slice bytes, dc_error *err);

static inline dc_slice dc_db_forecast_text(const dc_db_forecast *forecast, size_t row)
{
    return DC_VALUES(forecast->sent, dc_slice)[row];
}

static inline void dc_db_forecast_changed(dc_db_forecast *forecast, size_t row)
{
    dc_notes_mark(forecast->notes, DC_NOTE_CHANGED, row, forecast->index);
}

/* `reason` is static. */
static inline void dc_db_forecast_dirty(dc_db_forecast *forecast, size_t row, const char *reason)
{
    dc_notes_add(forecast->notes,
                 (dc_note){DC_NOTE_DIRTY, (uint32_t)row, (uint32_t)forecast->index, reason});
}

/* Has the server read some of the texts, without storing them. DC_ERR_DATA if it refuses any: the
 * connection is then good, and nothing has been noted. */
typedef dc_status dc_db_question(dc_db_forecast *forecast, const uint32_t *rows, size_t count,
                                 dc_error *err);
/* Asks about all texts that are not NULL, up to `most` at a time, and about fewer until it has
 * found those that the server refuses. They are dirty. */
dc_status dc_db_forecast_ask(dc_db_forecast *forecast, dc_db_question *question, size_t most,
                             dc_error *err);

/* Slices still point where they did. */
dc_status dc_db_copy_column(const dc_column *in, dc_column *copy, dc_error *err);

#endif
