#include "db/product.h"
#include "db/sqlite/client.h"

/* jdbc:sqlite:FILE?k=v */
static dc_status parse_url(dc_jdbc_parser *p)
{
    bool is_uri = dc_jdbc_skip(p, "file:");
    if (is_uri && strncmp(p->at, "///", 3) == 0) p->at += 2;
    dc_slice path = dc_jdbc_take_until(p, "?");
    if (path.size == 0) return dc_jdbc_malformed(p, "names no file");
    DC_TRY(is_uri ? dc_jdbc_keep_decoded(p, path, &p->url->database)
                  : dc_jdbc_keep(p, path, &p->url->database));
    return dc_jdbc_parse_query(p);
}

const dc_db_product dc_sqlite_product = {
    .name = "sqlite",
    .schemes = (const char *const[]){"sqlite", NULL},
    .short_forms = (const char *const[]){"sqlite:", NULL},
    .is_file = true,
    .dialect = &dc_sqlite_dialect,
    .parse_url = parse_url,
};
