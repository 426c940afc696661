/* The text that SQLDriverConnect takes: KEY=value;KEY=value; */
#ifndef DC_DB_ODBC_CONNECT_STRING_H
#define DC_DB_ODBC_CONNECT_STRING_H

#include "base/buf.h"
#include "base/option.h"

typedef struct dc_odbc_connect_string {
    dc_buf *text;
    bool has_no_braces; /* the driver takes braces as part of a value, as Oracle's does */
} dc_odbc_connect_string;

/* Adds nothing for a NULL value. Fails for one that the driver would take for another. */
dc_status dc_odbc_add_setting(dc_odbc_connect_string *out, const char *key, const char *value,
                              dc_error *err);

/* Adds the key Driver: `*driver`, or if that is NULL, the newest of the installed drivers whose
 * names hold one of `marks`, tried in order. `package` is what to install if there is none. */
dc_status dc_odbc_add_driver(dc_odbc_connect_string *out, dc_strings installed,
                             const char *const *marks, const char *package, const char **driver,
                             dc_error *err);

#endif
