/* Oracle's types, errors and settings, as its ODBC driver shows them. */
#ifndef DC_DB_ORACLE_SYSTEM_H
#define DC_DB_ORACLE_SYSTEM_H

#include "db/odbc/system.h"

extern const dc_odbc_system dc_odbc_oracle;

#endif
