/* The connect strings of Microsoft's driver and of FreeTDS. */
#ifndef DC_DB_SQLSERVER_ADDRESS_H
#define DC_DB_SQLSERVER_ADDRESS_H

#include "db/odbc/connect_string.h"
#include "db/url.h"

dc_status dc_sqlserver_write_address(const dc_db_url *url, dc_strings drivers,
                                     dc_odbc_connect_string *out, dc_error *err);

#endif
