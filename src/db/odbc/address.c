#include "db/odbc/address.h"

#include <strings.h>

#include "db/odbc/system.h"
#include "db/product.h"

static bool is_oracles(const char *driver)
{
    return driver && (strcasestr(driver, "oracle") || strstr(driver, "libsqora"));
}

static dc_status add_as_written(const dc_db_url *url, dc_strings drivers,
                                dc_odbc_connect_string *out, dc_error *err)
{
    const char *driver = dc_db_url_property(url, "Driver");
    out->has_no_braces = is_oracles(!driver && drivers.count == 1 ? drivers.items[0] : driver);
    DC_TRY(dc_odbc_add_setting(out, "DSN", url->database, err));
    for (size_t i = 0; i < url->property_count; i++)
        if (strcasecmp(url->properties[i].key, "dialect") != 0)
            DC_TRY(dc_odbc_add_setting(out, url->properties[i].key, url->properties[i].value, err));
    return DC_OK;
}

dc_status dc_odbc_address(const dc_db_login *login, dc_strings drivers, dc_buf *out, dc_error *err)
{
    const dc_db_url *url = &login->url;
    const dc_odbc_system *system = url->product->driver_data;
    dc_odbc_connect_string string = {out};
    DC_TRY(system ? system->write_address(url, drivers, &string, err)
                  : add_as_written(url, drivers, &string, err));
    DC_TRY(dc_odbc_add_setting(&string, "UID", login->user, err));
    return dc_odbc_add_setting(&string, "PWD", login->password, err);
}
