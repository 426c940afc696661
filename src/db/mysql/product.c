#include "db/product.h"
#include "db/mysql/dialect.h"

/* jdbc:mysql://h:3306,h2/db?k=v&k=v */
static dc_status parse_url(dc_jdbc_parser *p)
{
    /* Each of these modes comes down to trying the hosts in order. */
    (void)(dc_jdbc_skip(p, "loadbalance:") || dc_jdbc_skip(p, "replication:") ||
           dc_jdbc_skip(p, "failover:") || dc_jdbc_skip(p, "sequential:"));
    if (!dc_jdbc_skip(p, "//")) return dc_jdbc_malformed(p, "needs // before its host");
    DC_TRY(dc_jdbc_parse_hosts(p));
    return dc_jdbc_parse_database(p);
}

const dc_db_product dc_mysql_product = {
    .name = "mysql",
    .schemes = (const char *const[]){"mysql", "mariadb", NULL},
    .short_forms = (const char *const[]){"mysql://", "mariadb://", NULL},
    .default_port = 3306,
    .dialect = &dc_mysql_dialect,
    .parse_url = parse_url,
};
