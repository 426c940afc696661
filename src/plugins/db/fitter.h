/* All that happens to a batch between the engine's casts and the server: values are fitted to their
 * columns, and what the server will make of them is noted. */
#ifndef DC_PLUGINS_DB_FITTER_H
#define DC_PLUGINS_DB_FITTER_H

#include "db/db.h"
#include "types/rules.h"

typedef struct dc_db_fitter dc_db_fitter;

/* Borrows its arguments. The caller frees `*out`, even after a failure. */
dc_status dc_db_fitter_new(dc_db *db, const dc_db_load *load, dc_db_loader *loader,
                           const dc_cast_rules *rules, dc_db_fitter **out, dc_error *err);
void dc_db_fitter_free(dc_db_fitter *fitter);

/* Makes `*batch` what is to be sent, until the next call. It may run queries that change nothing,
 * so it needs the connection to itself. An open transaction stays good. */
dc_status dc_db_fitter_run(dc_db_fitter *fitter, dc_batch *batch, dc_notes *notes, dc_error *err);
/* What a reader of the table will get for that batch: a sink's `stored`. */
const dc_column *const *dc_db_fitter_stored(const dc_db_fitter *fitter);

#endif
