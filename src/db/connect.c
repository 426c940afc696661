#include "db/product.h"

dc_status dc_db_connect(const dc_db_login *login, const dc_context *ctx, dc_db **out, dc_error *err)
{
    if (login->url.product->dialect->driver->connect(login, ctx, out, err) != DC_OK)
        return dc_error_context(err, "connecting to %s", login->url.label);
    (*out)->ctx = ctx;
    return DC_OK;
}
