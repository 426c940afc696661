#include "db/sqlserver/address.h"

#include "db/properties.h"

typedef struct protection {
    bool encrypt, strict, trust, integrated;
} protection;

static dc_status read_security(const dc_db_url *url, protection *out, dc_error *err)
{
    static const char *const understood[] = {
        "encrypt",           "trustServerCertificate", "hostNameInCertificate",
        "serverCertificate", "integratedSecurity",     NULL};
    DC_TRY(dc_db_refuse_unknown_security(
        url, understood, "Use encrypt, and put the authority among the system's certificates.",
        err));
    *out = (protection){0};
    out->encrypt = out->strict = dc_db_word_is_among(dc_db_url_property(url, "encrypt"),
                                                     (const char *const[]){"strict", NULL});
    if (!out->strict) {
        DC_TRY(dc_db_property_flag(url, "encrypt", &out->encrypt, err));
        DC_TRY(dc_db_property_flag(url, "trustServerCertificate", &out->trust, err));
    }
    /* As in JDBC, a certificate is checked only if the URL asks for encryption. */
    out->trust |= !out->encrypt;
    return dc_db_property_flag(url, "integratedSecurity", &out->integrated, err);
}

static dc_status add_microsoft_options(const dc_db_url *url, protection security,
                                       dc_odbc_connect_string *out, dc_error *err)
{
    bool any_subnet = false;
    DC_TRY(dc_db_property_flag(url, "multiSubnetFailover", &any_subnet, err));
    DC_TRY(dc_odbc_add_setting(out, "Encrypt",
                               security.strict    ? "strict"
                               : security.encrypt ? "yes"
                                                  : "no",
                               err));
    DC_TRY(dc_odbc_add_setting(out, "TrustServerCertificate", security.trust ? "yes" : "no", err));
    DC_TRY(dc_odbc_add_setting(out, "HostnameInCertificate",
                               dc_db_url_property(url, "hostNameInCertificate"), err));
    DC_TRY(dc_odbc_add_setting(out, "ServerCertificate",
                               dc_db_url_property(url, "serverCertificate"), err));
    DC_TRY(dc_odbc_add_setting(out, "Failover_Partner", dc_db_url_property(url, "failoverPartner"),
                               err));
    return dc_odbc_add_setting(out, "MultiSubnetFailover", any_subnet ? "yes" : NULL, err);
}

static dc_status add_freetds_options(protection security, dc_odbc_connect_string *out,
                                     dc_error *err)
{
    if (!security.trust) {
        dc_error_set(err, DC_ERR_UNSUPPORTED, "FreeTDS cannot be told to check a certificate");
        return dc_error_hint(err, "Install msodbcsql18, or add trustServerCertificate=true.");
    }
    DC_TRY(dc_odbc_add_setting(out, "TDS_Version", "7.4", err));
    DC_TRY(dc_odbc_add_setting(out, "ClientCharset", "UTF-8", err));
    return dc_odbc_add_setting(out, "Encryption", security.encrypt ? "require" : "request", err);
}

static dc_status add_server(const dc_db_url *url, dc_odbc_connect_string *out, dc_error *err)
{
    /* A port makes the instance's name needless, as it does in JDBC. */
    const dc_db_host *host = &url->hosts[0];
    dc_buf server = {0};
    dc_code st = url->instance && !host->port
                     ? dc_buf_printf(&server, err, "%s\\%s", host->name, url->instance)
                     : dc_buf_printf(&server, err, "%s,%d", host->name, dc_db_url_port(url, host));
    if (st == DC_OK) st = dc_odbc_add_setting(out, "Server", dc_buf_text(&server), err);
    dc_buf_release(&server);
    return st;
}

dc_status dc_sqlserver_write_address(const dc_db_url *url, dc_strings drivers,
                                     dc_odbc_connect_string *out, dc_error *err)
{
    protection security;
    DC_TRY(read_security(url, &security, err));
    const char *driver = dc_db_url_property(url, "odbcDriver");
    DC_TRY(dc_odbc_add_driver(out, drivers,
                              (const char *const[]){"for SQL Server", "FreeTDS", NULL},
                              "msodbcsql18 or tdsodbc", &driver, err));
    DC_TRY(add_server(url, out, err));
    DC_TRY(dc_odbc_add_setting(out, "Database", url->database, err));
    DC_TRY(dc_odbc_add_setting(out, "ApplicationIntent",
                               dc_db_url_property(url, "applicationIntent"), err));
    DC_TRY(dc_odbc_add_setting(out, "Trusted_Connection", security.integrated ? "yes" : NULL, err));
    return strcasestr(driver, "tds") ? add_freetds_options(security, out, err)
                                     : add_microsoft_options(url, security, out, err);
}
