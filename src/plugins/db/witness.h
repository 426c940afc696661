/* Asks a server for its own count and totals of a query (engine/testimony.h). */
#ifndef DC_PLUGINS_DB_WITNESS_H
#define DC_PLUGINS_DB_WITNESS_H

#include "db/totals.h"
#include "engine/testimony.h"

/* The caller sets the first four members. */
typedef struct dc_db_witness {
    dc_testimony *testimony;
    dc_db *db; /* its statements all see one moment */
    /* The job's own query, with no range, and the columns that its rows have. */
    dc_db_query query;
    const char *table; /* or NULL for a querySql */
    dc_db_totalling work;
} dc_db_witness;

/* Before the rows: says in the testimony how each column is totalled. */
dc_status dc_db_witness_begin(dc_db_witness *witness, const char *subject, dc_error *err);
/* After them, with the connection idle: fills in the figures, or the server's refusal. */
dc_status dc_db_witness_ask(dc_db_witness *witness, dc_error *err);

#endif
