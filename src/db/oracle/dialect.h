/* Oracle's SQL. */
#ifndef DC_DB_ORACLE_DIALECT_H
#define DC_DB_ORACLE_DIALECT_H

#include "db/dialect.h"

/* A dc_odbc_marker. */
const char *dc_oracle_marker(const dc_db_column *column);

#endif
