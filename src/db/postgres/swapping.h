/* How PostgreSQL replaces a table that nothing else depends on. */
#ifndef DC_DB_POSTGRES_SWAPPING_H
#define DC_DB_POSTGRES_SWAPPING_H

#include "db/loading.h"

extern const dc_db_swapping dc_postgres_swapping;

#endif
