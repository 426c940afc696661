/* How Oracle's ODBC driver is told where to connect. These are members of dc_odbc_system. */
#ifndef DC_DB_ORACLE_ADDRESS_H
#define DC_DB_ORACLE_ADDRESS_H

#include "db/odbc/connect_string.h"
#include "db/url.h"

dc_status dc_oracle_write_address(const dc_db_url *url, dc_strings drivers,
                                  dc_odbc_connect_string *out, dc_error *err);
dc_status dc_oracle_set_environment(dc_error *err);

#endif
