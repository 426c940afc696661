/* A database product that URLs can name. Each is one folder under db/, which defines its
 * descriptor dc_NAME_product, and one line in db/list.def. */
#ifndef DC_DB_PRODUCT_H
#define DC_DB_PRODUCT_H

#include "db/dialect.h"
#include "db/jdbc.h"

struct dc_db_product {
    const char *name;           /* as in the list; its plugins are NAMEreader and NAMEwriter */
    const char *const *schemes; /* what follows "jdbc:", in lower case; ends with NULL */
    /* Optional. How init and copy may be given a URL without "jdbc:"; ends with NULL. A form that
     * is none of the schemes stands for the first. */
    const char *const *short_forms;
    int default_port;
    bool is_file;               /* a URL's database is a path on this host */
    bool slash_before_password; /* a login is user/password@, and not //user:password@ */
    const dc_db_dialect *dialect;
    const void *driver_data; /* for a driver that serves several products */
    /* Takes apart what follows "jdbc:SCHEME:". */
    dc_status (*parse_url)(dc_jdbc_parser *p);
};

/* Ends with NULL. */
extern const dc_db_product *const dc_db_products[];

/* The product that has this scheme, in any case, and its own spelling of it. NULL if none has. */
const dc_db_product *dc_db_product_find(dc_slice scheme, const char **spelling);

#endif
