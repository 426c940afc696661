/* Drivers differ from their documents and from each other, so each connection shows what its own
 * does. */
#ifndef DC_DB_ODBC_SELF_TEST_H
#define DC_DB_ODBC_SELF_TEST_H

#include "db/odbc/client.h"

/* Reads each of the system's probes and, if `writes`, sends it back. Fails if one has changed. */
dc_status dc_odbc_test_values(dc_odbc *odbc, bool writes, dc_error *err);

#endif
