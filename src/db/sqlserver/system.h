/* SQL Server's types, errors and settings, as its ODBC drivers show them. */
#ifndef DC_DB_SQLSERVER_SYSTEM_H
#define DC_DB_SQLSERVER_SYSTEM_H

#include "db/odbc/system.h"

extern const dc_odbc_system dc_odbc_sqlserver;

#endif
