#include "db/oracle/address.h"

#include <stdlib.h>
#include <strings.h>

#include "db/properties.h"

enum {
    FIRST_WITH_PARAMETERS = 19 /* the client from which on Easy Connect takes ?key=value */
};

static const char descriptor_start[] = "(DESCRIPTION=";

/* The version in a name such as "Oracle 19 ODBC driver", or 0. */
static long version_of(const char *driver)
{
    return strchr(driver, '/') ? 0 : strtol(driver + strcspn(driver, "0123456789"), NULL, 10);
}

/* With EXPIRE_TIME the client probes an idle connection, and so notices a server that is gone. */
static dc_status write_descriptor(const char *address, dc_buf *target, dc_error *err)
{
    size_t size = strlen(descriptor_start);
    if (strncasecmp(address, descriptor_start, size) != 0 || strcasestr(address, "EXPIRE_TIME"))
        return dc_buf_append_text(target, address, err);
    return dc_buf_printf(target, err, "%s(EXPIRE_TIME=1)%s", descriptor_start, address + size);
}

static dc_status write_target(const dc_db_url *url, const char *driver, dc_buf *target,
                              dc_error *err)
{
    /* Easy Connect's own parameters, which only that form of address can carry. */
    static const char *const passed[] = {"ssl_server_dn_match",
                                         "ssl_server_cert_dn",
                                         "wallet_location",
                                         "connect_timeout",
                                         "transport_connect_timeout",
                                         "retry_count",
                                         "retry_delay",
                                         "expire_time",
                                         "sdu",
                                         NULL};
    bool is_descriptor = url->database[0] == '(';
    const char *const *understood = is_descriptor ? (const char *const[]){NULL} : passed;
    DC_TRY(dc_db_refuse_unknown_security(
        url, understood, "Set it in the address's SECURITY section, or in sqlnet.ora.", err));
    if (is_descriptor) return write_descriptor(url->database, target, err);
    DC_TRY(dc_buf_append_text(target, url->database, err));
    char separator = '?';
    for (size_t i = 0; i < url->property_count; i++) {
        const dc_db_property *property = &url->properties[i];
        if (!dc_db_word_is_among(property->key, understood)) continue;
        DC_TRY(dc_buf_printf(target, err, "%c%s=%s", separator, property->key, property->value));
        separator = '&';
    }
    bool is_alias = !strpbrk(url->database, ":/");
    if (is_alias || version_of(driver) < FIRST_WITH_PARAMETERS ||
        dc_db_url_property(url, "expire_time"))
        return DC_OK;
    return dc_buf_printf(target, err, "%cexpire_time=1", separator);
}

dc_status dc_oracle_write_address(const dc_db_url *url, dc_strings drivers,
                                  dc_odbc_connect_string *out, dc_error *err)
{
    const char *driver = dc_db_url_property(url, "odbcDriver");
    DC_TRY(dc_odbc_add_driver(out, drivers, (const char *const[]){"Oracle", NULL},
                              "Oracle Instant Client 19 with its ODBC package", &driver, err));
    out->has_no_braces = true;
    /* Otherwise the driver prints numbers as the territory in NLS_LANG does. */
    DC_TRY(dc_odbc_add_setting(out, "NUM", "US", err));
    dc_buf target = {0};
    dc_code st = write_target(url, driver, &target, err);
    if (st == DC_OK) st = dc_odbc_add_setting(out, "DBQ", dc_buf_text(&target), err);
    dc_buf_release(&target);
    return st;
}

/* Oracle's client turns what its character set lacks into question marks. Only a job's first
 * connection changes the environment, before there are workers to read it. */
dc_status dc_oracle_set_environment(dc_error *err)
{
    const char *language = getenv("NLS_LANG"); // NOLINT(concurrency-mt-unsafe)
    if (language && strcasestr(language, ".AL32UTF8")) return DC_OK;
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    return setenv("NLS_LANG", ".AL32UTF8", 1) == 0 ? DC_OK : dc_fail_memory(err);
}
