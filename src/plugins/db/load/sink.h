/* Writes one task's rows, and finds those that the server refuses. */
#ifndef DC_PLUGINS_DB_SINK_H
#define DC_PLUGINS_DB_SINK_H

#include "plugins/db/load/load.h"

/* Where a sink's rows go. When zeroed, that is the destination, on a connection of the sink's own
 * that commits each batch. The sink copies the names. */
typedef struct dc_db_route {
    dc_db_shared *shared;    /* an open transaction to join instead */
    const char *replacement; /* a table that will take the destination's place */
    const char *staging;     /* a table with its columns, from which it will be filled */
    bool tries_destination;  /* with `staging`: each row is first written there, and taken back */
    bool lasting;            /* a batch is in the target once it has committed */
    bool discards;           /* nothing is sent */
    /* Optional. Called when the first row comes; the table is described only after that. */
    dc_status (*before_rows)(dc_db_writer *writer, dc_error *err);
} dc_db_route;

/* The most rows in one batch from the reader. */
size_t dc_db_batch_rows(const dc_db_writer *writer);

dc_status dc_db_sink_open(dc_db_writer *writer, const dc_attempt *attempt, dc_db_route route,
                          dc_sink **out, dc_error *err);

#endif
