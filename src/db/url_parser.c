#include <strings.h>

#include "db/product.h"

static dc_status make_label(dc_jdbc_parser *p)
{
    dc_db_url *url = p->url;
    const char *name = url->database;
    if (!name) name = dc_db_url_either_property(url, "database", "dsn");
    dc_buf label = {0};
    dc_code st = dc_buf_printf(&label, p->err, "jdbc:%s:", url->scheme);
    size_t hosts = url->host_count;
    for (size_t i = 0; i < hosts && st == DC_OK; i++) {
        const dc_db_host *host = &url->hosts[i];
        st = dc_buf_printf(&label, p->err, strchr(host->name, ':') ? "%s[%s]" : "%s%s",
                           i == 0 ? "//" : ",", host->name);
        if (st == DC_OK && host->port) st = dc_buf_printf(&label, p->err, ":%d", host->port);
    }
    if (st == DC_OK && name) st = dc_buf_printf(&label, p->err, hosts ? "/%s" : "%s", name);
    if (st == DC_OK) st = dc_jdbc_keep(p, dc_buf_slice(&label), &url->label);
    dc_buf_release(&label);
    return st;
}

static dc_status parse_scheme(dc_jdbc_parser *p)
{
    if (!dc_jdbc_skip(p, "jdbc:")) return dc_jdbc_malformed(p, "does not start with jdbc:");
    dc_slice name = dc_jdbc_take_until(p, ":/;?@=");
    if (!dc_jdbc_skip(p, ":"))
        return dc_jdbc_malformed(p, "needs : after the name of its database system");
    p->url->product = dc_db_product_find(name, &p->url->scheme);
    if (p->url->product) return p->url->product->parse_url(p);
    dc_error_set(p->err, DC_ERR_UNSUPPORTED, "there is no driver for jdbc:%.*s", (int)name.size,
                 name.data);
    return dc_error_hint(p->err, "Install its ODBC driver and write "
                                 "jdbc:odbc:Driver=NAME;Server=HOST;Database=NAME.");
}

dc_status dc_db_url_parse(const char *text, dc_arena *arena, dc_db_url *out, dc_error *err)
{
    dc_jdbc_parser p = {.arena = arena, .url = out, .err = err};
    dc_slice whole = dc_jdbc_trim(dc_slice_of(text));
    if (whole.size > DC_DB_URL_MAX_BYTES)
        return dc_fail(err, DC_ERR_LIMIT, "the JDBC URL is longer than %d bytes",
                       DC_DB_URL_MAX_BYTES);

    size_t parts = 1;
    for (size_t i = 0; i < whole.size; i++) parts += strchr(",;&?", whole.data[i]) != NULL;
    p.hosts = dc_arena_alloc(arena, parts, sizeof *p.hosts);
    p.properties = dc_arena_alloc(arena, parts, sizeof *p.properties);
    if (!p.hosts || !p.properties) return dc_fail_memory(err);
    *out = (dc_db_url){.hosts = p.hosts, .properties = p.properties};

    DC_TRY(dc_jdbc_keep(&p, whole, &p.at));
    DC_TRY(parse_scheme(&p));
    return make_label(&p);
}

int dc_db_url_port(const dc_db_url *url, const dc_db_host *host)
{
    return host->port ? host->port : url->product->default_port;
}

static const char *complete(const char *text, const dc_db_product *product, dc_arena *arena)
{
    size_t size = strcspn(text, ":");
    const char *scheme;
    if (!dc_db_product_find((dc_slice){text, size}, &scheme)) scheme = product->schemes[0];
    return dc_arena_printf(arena, "jdbc:%s%s", scheme, text + size);
}

dc_status dc_db_url_complete(const char *text, dc_arena *arena, const char **jdbc_url,
                             dc_error *err)
{
    *jdbc_url = strncasecmp(text, "jdbc:", strlen("jdbc:")) == 0 ? text : NULL;
    for (const dc_db_product *const *product = dc_db_products; *product; product++) {
        for (const char *const *form = (*product)->short_forms; form && *form; form++) {
            if (strncasecmp(text, *form, strlen(*form)) != 0) continue;
            *jdbc_url = complete(text, *product, arena);
            return *jdbc_url ? DC_OK : dc_fail_memory(err);
        }
    }
    return DC_OK;
}

/* Both as it is written and as it is sent. */
static dc_status hide(dc_jdbc_parser *p, dc_slice secret, dc_log *log)
{
    const char *text;
    DC_TRY(dc_jdbc_keep(p, secret, &text));
    DC_TRY(dc_log_add_secret(log, text, p->err));
    dc_code st = dc_jdbc_keep_decoded(p, secret, &text);
    if (st == DC_OK) return dc_log_add_secret(log, text, p->err);
    return st == DC_ERR_MEMORY ? st : DC_OK;
}

/* user:password@host, or Oracle's user/password@host */
static dc_status hide_login(dc_jdbc_parser *p, const char *text, dc_log *log)
{
    const char *jdbc = strcasestr(text, "jdbc:"), *scheme;
    p->at = jdbc ? jdbc + strlen("jdbc:") : "";
    const dc_db_product *product = dc_db_product_find(dc_jdbc_take_until(p, ":"), &scheme);
    bool by_slash = product && product->slash_before_password;
    const char *start = by_slash ? jdbc : strstr(text, "//");
    if (!start) return DC_OK;
    const char *mark = strchr(start, by_slash ? '/' : ':');
    const char *end = memrchr(start, '@', strcspn(start, "?;"));
    /* A password may hold ? or ; but then no = comes before its @, as it does in a property. */
    if (!end) end = memrchr(start, '@', strcspn(start, "="));
    if (!end || !mark || mark >= end) return DC_OK;
    return hide(p, (dc_slice){mark + 1, (size_t)(end - mark - 1)}, log);
}

static dc_status hide_properties(dc_jdbc_parser *p, const char *text, dc_log *log)
{
    static const char *const endings[] = {"password", "pwd", "secret", "token"};
    const char *separator = strcspn(text, "?&") < strcspn(text, ";") ? "&" : ";";
    for (const char *at = text; *at; at++) {
        for (size_t i = 0; i < DC_COUNT(endings); i++) {
            p->at = at;
            if (!dc_jdbc_skip(p, endings[i])) continue;
            p->at += strspn(p->at, " ");
            if (!dc_jdbc_skip(p, "=")) continue;
            p->at += strspn(p->at, " ");
            dc_slice value = {p->at, strcspn(p->at, separator)};
            const char *unbraced;
            if (*separator == ';' && dc_jdbc_skip(p, "{") &&
                dc_jdbc_parse_braced(p, &unbraced) == DC_OK) {
                value.size = (size_t)(p->at - value.data);
                DC_TRY(dc_log_add_secret(log, unbraced, p->err));
            }
            DC_TRY(hide(p, dc_jdbc_trim(value), log));
        }
    }
    return DC_OK;
}

dc_status dc_db_url_hide_secrets(const char *text, dc_log *log, dc_error *err)
{
    if (strlen(text) > DC_DB_URL_MAX_BYTES) return dc_log_add_secret(log, text, err);
    dc_arena arena = {0};
    dc_jdbc_parser p = {.arena = &arena, .err = err};
    dc_db_url url;
    dc_code st = hide_login(&p, text, log);
    if (st == DC_OK) st = hide_properties(&p, text, log);
    if (st == DC_OK && dc_db_url_parse(text, &arena, &url, err) == DC_OK)
        st = dc_log_add_secret(log, url.password, err);
    dc_arena_release(&arena);
    return st;
}
