/* A query's rows, followed by the server's own count and totals of them (engine/testimony.h). */
#ifndef DC_PLUGINS_DB_WITNESS_H
#define DC_PLUGINS_DB_WITNESS_H

#include "db/db.h"
#include "engine/testimony.h"

/* The rows' text and columns outlive the source. */
typedef struct dc_db_hearing {
    dc_db *db; /* its statements all see one moment */
    /* The job's own query, with no range, and the columns that the rows have. */
    dc_db_query whole;
    const char *subject;
    const char *table; /* or NULL for a querySql */
    bool asks;         /* this is the one split of the subject that gets the figures */
} dc_db_hearing;

/* Puts a source in the place of `*rows` that gives the same rows, and then fills `testimony`. */
dc_status dc_db_witness(const dc_db_hearing *hearing, dc_testimony *testimony, dc_source **rows,
                        dc_error *err);

#endif
