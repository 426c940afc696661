#include "db/product.h"
#include "db/sqlserver/system.h"

/* jdbc:sqlserver://h\instance:1433;k=v;k={v} */
static dc_status parse_url(dc_jdbc_parser *p)
{
    dc_db_url *url = p->url;
    if (!dc_jdbc_skip(p, "//")) return dc_jdbc_malformed(p, "needs // before its host");
    dc_db_host *host = &p->hosts[url->host_count++];
    DC_TRY(dc_jdbc_parse_host_name(p, host));
    if (dc_jdbc_skip(p, "\\")) DC_TRY(dc_jdbc_keep(p, dc_jdbc_take_until(p, ":;"), &url->instance));
    if (dc_jdbc_skip(p, ":"))
        DC_TRY(dc_jdbc_parse_port(p, dc_jdbc_trim(dc_jdbc_take_until(p, ";")), &host->port));
    if (*p->at && !dc_jdbc_skip(p, ";"))
        return dc_jdbc_malformed(p, "needs ; before its properties");
    DC_TRY(dc_jdbc_parse_pairs(p));

    const char *server = dc_db_url_either_property(url, "serverName", "server");
    const char *port = dc_db_url_either_property(url, "portNumber", "port");
    const char *instance = dc_db_url_property(url, "instanceName");
    if (server) host->name = server;
    if (port) DC_TRY(dc_jdbc_parse_port(p, dc_slice_of(port), &host->port));
    if (instance) url->instance = instance;
    url->database = dc_db_url_either_property(url, "databaseName", "database");
    return DC_OK;
}

const dc_db_product dc_sqlserver_product = {
    .name = "sqlserver",
    .schemes = (const char *const[]){"sqlserver", NULL},
    .short_forms = (const char *const[]){"sqlserver://", NULL},
    .default_port = 1433,
    .dialect = &dc_sqlserver_dialect,
    .driver_data = &dc_odbc_sqlserver,
    .parse_url = parse_url,
};
