/* Logs in: the JDBC driver's properties become libpq's. */
#include <stdlib.h>
#include <strings.h>

#include "db/postgres/client.h"
#include "db/properties.h"
#include "db/watch.h"

#define DC_PG_SYMBOL(name) DC_LIBRARY_SYMBOL(dc_pg_api, name),
static const dc_symbol symbols[] = {DC_PG_FUNCTIONS(DC_PG_SYMBOL){0}};

enum {
    MAX_KEYWORDS = 24,
};

/* Properties that libpq takes under another name. */
static const struct {
    const char *property;
    const char *keyword;
    const char *def;
} renamed[] = {
    {"sslcert", "sslcert"},
    {"sslkey", "sslkey"},
    {"sslrootcert", "sslrootcert"},
    {"sslpassword", "sslpassword"},
    {"channelBinding", "channel_binding"},
    {"gssEncMode", "gssencmode"},
    {"kerberosServerName", "krbsrvname"},
    {"options", "options"},
    {"connectTimeout", "connect_timeout", "10"},
    {"ApplicationName", "application_name", "decant"},
};

typedef struct keywords {
    const char *names[MAX_KEYWORDS];
    const char *values[MAX_KEYWORDS];
    size_t count;
    dc_buf hosts, ports;
} keywords;

static void add(keywords *list, const char *name, const char *value)
{
    if (!value) return;
    list->names[list->count] = name;
    list->values[list->count++] = value;
}

static bool is(const char *value, const char *word)
{
    return value && strcasecmp(value, word) == 0;
}

static dc_status add_tls(const dc_db_url *url, keywords *list, dc_error *err)
{
    static const char *const modes[] = {"disable", "allow",     "prefer",
                                        "require", "verify-ca", "verify-full"};
    static const char *const understood[] = {"ssl",    "sslmode",     "sslfactory",  "sslcert",
                                             "sslkey", "sslrootcert", "sslpassword", NULL};
    DC_TRY(dc_db_refuse_unknown_security(
        url, understood, "Use ssl, sslmode, sslrootcert, sslcert and sslkey.", err));
    bool demanded = false;
    DC_TRY(dc_db_property_flag(url, "ssl", &demanded, err));
    const char *mode = dc_db_url_property(url, "sslmode");
    const char *factory = dc_db_url_property(url, "sslfactory");
    bool trusting = is(factory, "org.postgresql.ssl.NonValidatingFactory");
    if (factory && !trusting && !strstr(factory, ".LibPQFactory")) {
        dc_error_set(err, DC_ERR_UNSUPPORTED, "the sslfactory %s is Java code", factory);
        return dc_error_hint(err, "Name a file of trusted certificates with sslrootcert.");
    }
    if (demanded && is(mode, "disable"))
        return dc_fail(err, DC_ERR_CONFIG, "the URL has both ssl=true and sslmode=disable");

    if (demanded && !mode) mode = trusting ? "require" : "verify-full";
    if (demanded && (is(mode, "allow") || is(mode, "prefer"))) mode = "require";
    for (size_t i = 0; i < DC_COUNT(modes); i++)
        if (is(mode, modes[i])) mode = modes[i];
    add(list, "sslmode", mode);
    return DC_OK;
}

static dc_status add_server_type(const dc_db_url *url, keywords *list, dc_error *err)
{
    static const char *const types[][2] = {
        {"any", "any"},
        {"primary", "read-write"},
        {"master", "read-write"},
        {"secondary", "read-only"},
        {"slave", "read-only"},
        {"preferSecondary", "prefer-standby"},
        {"preferSlave", "prefer-standby"},
    };
    const char *wanted = dc_db_url_property(url, "targetServerType");
    if (!wanted) return DC_OK;
    for (size_t i = 0; i < DC_COUNT(types); i++) {
        if (!is(wanted, types[i][0])) continue;
        add(list, "target_session_attrs", types[i][1]);
        return DC_OK;
    }
    return dc_fail(err, DC_ERR_UNSUPPORTED, "targetServerType=%s is not supported", wanted);
}

static dc_status fill_keywords(const dc_db_login *login, keywords *list, dc_error *err)
{
    const dc_db_url *url = &login->url;
    for (size_t i = 0; i < url->host_count; i++) {
        const dc_db_host *host = &url->hosts[i];
        const char *comma = i > 0 ? "," : "";
        DC_TRY(dc_buf_printf(&list->hosts, err, "%s%s", comma, host->name));
        DC_TRY(dc_buf_printf(&list->ports, err, "%s%d", comma, dc_db_url_port(url, host)));
    }
    add(list, "host", dc_buf_text(&list->hosts));
    add(list, "port", dc_buf_text(&list->ports));
    add(list, "dbname", url->database);
    add(list, "user", login->user);
    add(list, "password", login->password);
    add(list, "client_encoding", "UTF8");
    for (size_t i = 0; i < DC_COUNT(renamed); i++) {
        const char *value = dc_db_url_property(url, renamed[i].property);
        add(list, renamed[i].keyword, value ? value : renamed[i].def);
    }
    DC_TRY(add_tls(url, list, err));
    return add_server_type(url, list, err);
}

/* libpq keeps no SQLSTATE of a failed login, and its text spreads over indented lines. */
static dc_status fail_login(dc_pg *pg, dc_error *err)
{
    const char *text = pg->pq.PQerrorMessage(pg->conn);
    bool denied = strstr(text, "authentication failed") || strstr(text, "no password supplied") ||
                  strstr(text, "pg_hba.conf");
    dc_code code = denied ? DC_ERR_DENIED : DC_ERR_DISCONNECTED;
    dc_error_set(err, code, "%s", text);
    char *to = err->message;
    for (const char *from = to; *from; from++)
        if (*from != '\t' && (*from != '\n' || from[1]))
            *to++ = (char)(*from == '\n' ? ' ' : *from);
    *to = '\0';
    return dc_failure(code);
}

static void log_notice(void *user, const char *message)
{
    const dc_context *ctx = ((const dc_pg *)user)->base.ctx;
    if (!ctx->hide_values) dc_debug(ctx, "%.*s", (int)strcspn(message, "\n"), message);
}

static dc_status log_in(dc_pg *pg, const dc_db_login *login, dc_error *err)
{
    keywords list = {0};
    dc_code st = fill_keywords(login, &list, err);
    if (st == DC_OK) pg->conn = pg->pq.PQconnectdbParams(list.names, list.values, 0);
    dc_buf_release(&list.hosts);
    dc_buf_release(&list.ports);
    DC_TRY(st);
    if (!pg->conn) return dc_fail_memory(err);
    if (pg->pq.PQstatus(pg->conn) != CONNECTION_OK) return fail_login(pg, err);

    pg->pq.PQsetNoticeProcessor(pg->conn, log_notice, pg);
    dc_db_keep_alive(pg->pq.PQsocket(pg->conn));
    pg->version = pg->pq.PQserverVersion(pg->conn);
    return pg->pq.PQsetnonblocking(pg->conn, 1) == 0 ? DC_OK : dc_pg_fail(pg, err);
}

dc_status dc_pg_connect(const dc_db_login *login, const dc_context *ctx, dc_db **out, dc_error *err)
{
    dc_pg *pg = calloc(1, sizeof *pg);
    if (!pg) return dc_fail_memory(err);
    pg->base = (dc_db){dc_postgres_dialect.driver, &dc_postgres_dialect, ctx};

    dc_code st = dc_library_load("libpq.so.5", "libpq5", symbols, &pg->pq, err);
    if (st == DC_OK) st = log_in(pg, login, err);
    if (st == DC_OK) st = dc_pg_start_session(pg, login, err);
    if (st == DC_OK)
        *out = &pg->base;
    else
        dc_pg_close(&pg->base);
    return st;
}
