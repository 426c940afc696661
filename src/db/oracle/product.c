#include "db/product.h"
#include "db/oracle/system.h"

/* user/password@, where the password may be in double quotes */
static dc_status parse_oracle_login(dc_jdbc_parser *p)
{
    dc_slice user = dc_jdbc_take_until(p, "/@");
    if (user.size > 0) DC_TRY(dc_jdbc_keep(p, user, &p->url->user));
    if (dc_jdbc_skip(p, "/")) {
        bool quoted = dc_jdbc_skip(p, "\"");
        dc_slice password = dc_jdbc_take_until(p, quoted ? "\"" : "@");
        if (quoted) (void)dc_jdbc_skip(p, "\"");
        if (password.size > 0) DC_TRY(dc_jdbc_keep(p, password, &p->url->password));
    }
    if (!dc_jdbc_skip(p, "@") || p->at[strcspn(p->at, "@?(")] == '@')
        return dc_jdbc_malformed(p, "needs one @ before its address");
    return DC_OK;
}

static bool is_sid_form(const char *address)
{
    if (address[0] == '(' || memchr(address, '/', strcspn(address, "?"))) return false;
    const char *port = address + (address[0] == '[' ? strcspn(address, "]") : 0);
    port += strcspn(port, ":?");
    return *port == ':' && port[1 + strcspn(port + 1, ":?")] == ':';
}

static dc_status parse_oracle_sid(dc_jdbc_parser *p)
{
    dc_db_host *host = &(dc_db_host){0};
    DC_TRY(dc_jdbc_parse_host_name(p, host));
    (void)dc_jdbc_skip(p, ":");
    DC_TRY(dc_jdbc_parse_port(p, dc_jdbc_take_until(p, ":"), &host->port));
    (void)dc_jdbc_skip(p, ":");
    dc_slice sid = dc_jdbc_take_until(p, "?()");
    if (sid.size == 0 || (*p->at && *p->at != '?'))
        return dc_jdbc_malformed(p, "has no proper SID");
    p->url->database = dc_arena_printf(
        p->arena,
        "(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=%s)(PORT=%d))(CONNECT_DATA=(SID=%.*s)))",
        host->name, host->port, (int)sid.size, sid.data);
    return p->url->database ? DC_OK : dc_fail_memory(p->err);
}

/* jdbc:oracle:thin:@h:1521:SID, @//h/service, @(DESCRIPTION=...) or @alias */
static dc_status parse_url(dc_jdbc_parser *p)
{
    if (!dc_jdbc_skip(p, "thin:") && !dc_jdbc_skip(p, "oci:") && !dc_jdbc_skip(p, "oci8:"))
        return dc_jdbc_malformed(p, "needs thin: after jdbc:oracle:");
    DC_TRY(parse_oracle_login(p));
    if (is_sid_form(p->at)) {
        DC_TRY(parse_oracle_sid(p));
    } else {
        dc_slice address = dc_jdbc_trim(dc_jdbc_take_until(p, "?"));
        if (address.size == 0) return dc_jdbc_malformed(p, "has nothing after its @");
        DC_TRY(dc_jdbc_keep(p, address, &p->url->database));
    }
    return dc_jdbc_parse_query(p);
}

const dc_db_product dc_oracle_product = {
    .name = "oracle",
    .schemes = (const char *const[]){"oracle", NULL},
    .slash_before_password = true,
    .dialect = &dc_oracle_dialect,
    .driver_data = &dc_odbc_oracle,
    .parse_url = parse_url,
};
