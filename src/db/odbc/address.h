/* From a login to the connect string of its ODBC driver. */
#ifndef DC_DB_ODBC_ADDRESS_H
#define DC_DB_ODBC_ADDRESS_H

#include "db/db.h"

/* `drivers` are the installed ones or, for a URL that names a data source, that source's driver.
 * The result holds the password. */
dc_status dc_odbc_address(const dc_db_login *login, dc_strings drivers, dc_buf *out, dc_error *err);

#endif
