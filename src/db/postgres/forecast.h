/* What PostgreSQL stores for a text. */
#ifndef DC_DB_POSTGRES_FORECAST_H
#define DC_DB_POSTGRES_FORECAST_H

#include "db/forecast.h"

/* char(n) is filled with spaces, which do not count in SQL. */
dc_db_foresight dc_pg_foresee_padding;
/* Asks the server, and acts on an answer that differs from the text by the column's `leeway`. */
dc_db_foresight dc_pg_foresee_text;

/* A column's `leeway`. */
typedef enum dc_pg_leeway {
    DC_PG_AS_SENT,   /* no answer differs */
    DC_PG_RESPELLED, /* it is the same value, in the type's own spelling */
    /* It is counted as changed, unless only its spelling differs. */
    DC_PG_AS_JSON,
    DC_PG_AS_INTERVAL,
    DC_PG_AS_FIELDS,
    DC_PG_AS_HEX,
    DC_PG_AS_NETWORK,
    /* It is dirty. */
    DC_PG_CUT,     /* as name cuts text */
    DC_PG_WRAPPED, /* as oid reads -1 as 4294967295 */
} dc_pg_leeway;

#endif
