#include "db/product.h"
#include "db/odbc/system.h"

/* jdbc:odbc:DSN or jdbc:odbc:Driver=...;k={v} */
static dc_status parse_url(dc_jdbc_parser *p)
{
    if (p->at[strcspn(p->at, "=;")] != '=') {
        dc_slice source = dc_jdbc_trim(dc_jdbc_take_until(p, ";"));
        if (source.size > 0) DC_TRY(dc_jdbc_keep(p, source, &p->url->database));
    }
    DC_TRY(dc_jdbc_parse_pairs(p));
    return p->url->database || p->url->property_count > 0
               ? DC_OK
               : dc_jdbc_malformed(p, "names no data source and no driver");
}

const dc_db_product dc_rdbms_product = {
    .name = "rdbms",
    .schemes = (const char *const[]){"odbc", NULL},
    .dialect = &dc_odbc_dialect,
    .parse_url = parse_url,
};
