/* A result with a LOB can be fetched in arrays if the driver lets us go back for the rest of a
 * value that did not fit. ODBC does not promise that of a forward-only cursor, so we try it. */
#ifndef DC_DB_ODBC_LOB_ARRAYS_H
#define DC_DB_ODBC_LOB_ARRAYS_H

#include "db/odbc/client.h"

/* The first call runs a query, so no result may be open. */
dc_status dc_odbc_has_lob_arrays(dc_odbc *odbc, bool *out, dc_error *err);

#endif
