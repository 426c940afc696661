/* Logs in. The properties of MySQL's and MariaDB's JDBC drivers become the library's options. */
#include <errmsg.h>
#include <stdlib.h>

#include "db/mysql/client.h"
#include "db/properties.h"

#define DC_MYSQL_SYMBOL(name) DC_LIBRARY_SYMBOL(dc_mysql_api, name),
static const dc_symbol symbols[] = {DC_MYSQL_FUNCTIONS(DC_MYSQL_SYMBOL){0}};

enum {
    DEFAULT_CONNECT_TIMEOUT_MS = 30000,
};

typedef enum tls_mode {
    TLS_DISABLED,
    TLS_PREFERRED,
    TLS_REQUIRED,
    TLS_VERIFY_CA,
    TLS_VERIFY_IDENTITY,
} tls_mode;

typedef struct settings {
    tls_mode tls;
    int connect_timeout_ms, socket_timeout_ms;
    bool compress, multi_queries, uploads, fetch_public_key;
} settings;

/* Properties that the library takes as they are, once TLS is in use. */
static const struct {
    const char *property;
    enum mysql_option option;
} tls_options[] = {
    {"serverSslCert", MYSQL_OPT_SSL_CA},
    {"sslCert", MYSQL_OPT_SSL_CERT},
    {"sslKey", MYSQL_OPT_SSL_KEY},
    {"enabledTLSProtocols", MARIADB_OPT_TLS_VERSION},
    {"enabledSslProtocolSuites", MARIADB_OPT_TLS_VERSION},
    {"tlsVersions", MARIADB_OPT_TLS_VERSION},
};

static dc_status read_ssl_mode(const char *name, tls_mode *out, dc_error *err)
{
    static const char *const names[][4] = {
        [TLS_DISABLED] = {"DISABLED", "disable"},
        [TLS_PREFERRED] = {"PREFERRED"},
        [TLS_REQUIRED] = {"REQUIRED", "trust"},
        [TLS_VERIFY_CA] = {"VERIFY_CA", "verify-ca"},
        [TLS_VERIFY_IDENTITY] = {"VERIFY_IDENTITY", "verify-full"},
    };
    for (size_t mode = 0; mode < DC_COUNT(names); mode++) {
        *out = (tls_mode)mode;
        if (dc_db_word_is_among(name, names[mode])) return DC_OK;
    }
    dc_error_set(err, DC_ERR_CONFIG, "\"%s\" is not an sslMode", name);
    return dc_error_hint(err, "Use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY.");
}

/* The older switches. Under MariaDB's scheme they verify unless told not to. */
static dc_status read_ssl_switches(const dc_db_url *url, tls_mode *out, dc_error *err)
{
    bool mariadb = strcmp(url->scheme, "mariadb") == 0;
    bool use = false, require = false, verify = false, trust = false, any_host = false;
    DC_TRY(dc_db_property_flag(url, "useSSL", &use, err));
    DC_TRY(dc_db_property_flag(url, "requireSSL", &require, err));
    DC_TRY(dc_db_property_flag(url, "verifyServerCertificate", &verify, err));
    DC_TRY(dc_db_property_flag(url, "trustServerCertificate", &trust, err));
    DC_TRY(dc_db_property_flag(url, "disableSslHostnameVerification", &any_host, err));
    bool refused = !use && dc_db_url_property(url, "useSSL");
    bool has_authority = dc_db_url_property(url, "serverSslCert");

    if (!use && !require && (refused || (!verify && !has_authority)))
        *out = refused ? TLS_DISABLED : TLS_PREFERRED;
    else if (mariadb && !trust)
        *out = any_host ? TLS_VERIFY_CA : TLS_VERIFY_IDENTITY;
    else
        *out = verify ? TLS_VERIFY_CA : TLS_REQUIRED;
    return DC_OK;
}

static dc_status read_tls(const dc_db_url *url, tls_mode *out, dc_error *err)
{
    static const char *const understood[] = {"sslMode",
                                             "useSSL",
                                             "requireSSL",
                                             "verifyServerCertificate",
                                             "trustServerCertificate",
                                             "disableSslHostnameVerification",
                                             "serverSslCert",
                                             "sslCert",
                                             "sslKey",
                                             "enabledTLSProtocols",
                                             "enabledSslProtocolSuites",
                                             "tlsVersions",
                                             NULL};
    DC_TRY(dc_db_refuse_unknown_security(
        url, understood, "Use sslMode, and PEM files in serverSslCert, sslCert and sslKey.", err));
    DC_TRY(read_ssl_switches(url, out, err));
    const char *name = dc_db_url_property(url, "sslMode");
    if (!name) return DC_OK;

    bool demanded = *out >= TLS_REQUIRED;
    DC_TRY(read_ssl_mode(name, out, err));
    if (demanded && *out == TLS_DISABLED)
        return dc_fail(err, DC_ERR_CONFIG, "the URL asks for TLS, and also has sslMode=%s", name);
    if (demanded) *out = DC_MAX(*out, TLS_REQUIRED);
    return DC_OK;
}

static dc_status read_settings(const dc_db_login *login, settings *out, dc_error *err)
{
    const dc_db_url *url = &login->url;
    *out = (settings){.connect_timeout_ms = DEFAULT_CONNECT_TIMEOUT_MS,
                      .uploads = true,
                      .fetch_public_key = true};
    DC_TRY(dc_db_property_count(url, "connectTimeout", &out->connect_timeout_ms, err));
    DC_TRY(dc_db_property_count(url, "socketTimeout", &out->socket_timeout_ms, err));
    DC_TRY(dc_db_property_flag(url, "useCompression", &out->compress, err));
    DC_TRY(dc_db_property_flag(url, "allowMultiQueries", &out->multi_queries, err));
    DC_TRY(dc_db_property_flag(url, "allowLoadLocalInfile", &out->uploads, err));
    DC_TRY(dc_db_property_flag(url, "allowLocalInfile", &out->uploads, err));
    DC_TRY(dc_db_property_flag(url, "allowPublicKeyRetrieval", &out->fetch_public_key, err));
    out->uploads &= login->writes;
    return read_tls(url, &out->tls, err);
}

static bool set(dc_mysql *my, enum mysql_option option, const void *value)
{
    return !value || my->api.mysql_options(my->conn, option, value) == 0;
}

static bool set_seconds(dc_mysql *my, enum mysql_option option, int duration_ms)
{
    unsigned seconds = ((unsigned)duration_ms + 999) / 1000;
    return set(my, option, &seconds);
}

static bool set_tls(dc_mysql *my, const dc_db_url *url, tls_mode mode)
{
    /* The library checks a chain alone only against a named authority. */
    my_bool on = 1;
    my_bool verify = mode == TLS_VERIFY_IDENTITY ||
                     (mode == TLS_VERIFY_CA && !dc_db_url_property(url, "serverSslCert"));
    /* Told only to "enforce" TLS, it would log in to a server that has none. An empty fingerprint
     * checks nothing, and makes it stop before it has sent a byte. */
    bool ok = set(my, MYSQL_OPT_SSL_ENFORCE, &on) && set(my, MARIADB_OPT_TLS_PEER_FP, "") &&
              set(my, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
    for (size_t i = 0; ok && i < DC_COUNT(tls_options); i++)
        ok = set(my, tls_options[i].option, dc_db_url_property(url, tls_options[i].property));
    return ok;
}

/* Without TLS, no way of logging in may show the password. */
static bool set_plain_text(dc_mysql *my, const dc_db_url *url, const settings *wanted)
{
    my_bool off = 0;
    const char *key = dc_db_url_property(url, "serverRSAPublicKeyFile");
    const char *methods = key || wanted->fetch_public_key
                              ? "mysql_native_password,client_ed25519,parsec,auth_gssapi_client,"
                                "caching_sha2_password,sha256_password"
                              : "mysql_native_password,client_ed25519,parsec,auth_gssapi_client";
    return set(my, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &off) &&
           set(my, MYSQL_SERVER_PUBLIC_KEY, key) && set(my, MARIADB_OPT_RESTRICTED_AUTH, methods);
}

static dc_status open_handle(dc_mysql *my, const dc_db_url *url, const settings *wanted,
                             bool with_tls, dc_error *err)
{
    my->api.mysql_close(my->conn);
    my->conn = my->api.mysql_init(NULL);
    if (!my->conn) return dc_fail_memory(err);
    dc_mysql_serve_uploads(my, my->conn);

    unsigned tcp = MYSQL_PROTOCOL_TCP, uploads = wanted->uploads;
    bool ok = set(my, MYSQL_OPT_PROTOCOL, &tcp) && set(my, MYSQL_OPT_LOCAL_INFILE, &uploads) &&
              set(my, MYSQL_SET_CHARSET_NAME, "utf8mb4") &&
              set_seconds(my, MYSQL_OPT_CONNECT_TIMEOUT, wanted->connect_timeout_ms) &&
              set_seconds(my, MYSQL_OPT_READ_TIMEOUT, wanted->socket_timeout_ms) &&
              set_seconds(my, MYSQL_OPT_WRITE_TIMEOUT, wanted->socket_timeout_ms) &&
              (!wanted->compress || set(my, MYSQL_OPT_COMPRESS, "")) &&
              (with_tls ? set_tls(my, url, wanted->tls) : set_plain_text(my, url, wanted));
    if (ok) return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED, "the client library lacks an option that decant needs");
    return dc_error_hint(err, "Install libmariadb3 3.3 or later.");
}

static dc_status log_in(dc_mysql *my, const dc_db_login *login, const dc_db_host *host,
                        const settings *wanted, bool with_tls, dc_error *err)
{
    DC_TRY(open_handle(my, &login->url, wanted, with_tls, err));
    unsigned long flags =
        CLIENT_MULTI_RESULTS | (wanted->multi_queries ? CLIENT_MULTI_STATEMENTS : 0);
    /* Given no password, the library would take one from the environment. */
    if (!my->api.mysql_real_connect(my->conn, *host->name ? host->name : "localhost", login->user,
                                    login->password ? login->password : "", login->url.database,
                                    (unsigned)dc_db_url_port(&login->url, host), NULL, flags))
        return dc_mysql_fail(my, err);
    if (with_tls && !my->api.mysql_get_ssl_cipher(my->conn))
        return dc_fail(err, DC_ERR_DISCONNECTED, "the server does not offer TLS");
    my->socket = my->api.mysql_get_socket(my->conn);
    dc_db_keep_alive(my->socket);
    return DC_OK;
}

/* From 3.4, the library skips its checks of a certificate for these two addresses. */
static dc_status check_verifiable(dc_mysql *my, const dc_db_host *host, const settings *wanted,
                                  dc_error *err)
{
    static const char *const local[] = {"127.0.0.1", "::1", NULL};
    const char *version = my->api.mysql_get_client_info();
    if (wanted->tls < TLS_VERIFY_CA || !dc_db_word_is_among(host->name, local) ||
        strverscmp(version, "3.4") < 0 || strverscmp(version, "10") >= 0)
        return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED, "Connector/C %s does not verify the certificate of %s",
                 version, host->name);
    return dc_error_hint(
        err, "Write the host as a name that its certificate has, or install libmariadb3 3.3.");
}

static dc_status try_host(dc_mysql *my, const dc_db_login *login, const dc_db_host *host,
                          const settings *wanted, dc_error *err)
{
    DC_TRY(check_verifiable(my, host, wanted, err));
    dc_code st = log_in(my, login, host, wanted, wanted->tls != TLS_DISABLED, err);
    if (st == DC_ERR_DISCONNECTED && wanted->tls == TLS_PREFERRED &&
        my->api.mysql_errno(my->conn) == CR_SSL_CONNECTION_ERROR)
        st = log_in(my, login, host, wanted, false, err);
    if (st != DC_OK && my->conn && my->api.mysql_errno(my->conn) == CR_PLUGIN_NOT_ALLOWED) {
        err->code = DC_ERR_DENIED;
        return dc_error_hint(err, "This way of logging in needs TLS: add sslMode=REQUIRED.");
    }
    return st;
}

static dc_status try_hosts(dc_mysql *my, const dc_db_login *login, const settings *wanted,
                           dc_error *err)
{
    if (login->url.host_count == 0) return try_host(my, login, &(dc_db_host){""}, wanted, err);
    dc_code st = DC_ERR_DISCONNECTED;
    for (size_t i = 0; i < login->url.host_count && st == DC_ERR_DISCONNECTED; i++) {
        DC_TRY(dc_context_check(my->base.ctx, err));
        st = try_host(my, login, &login->url.hosts[i], wanted, err);
    }
    return st;
}

dc_status dc_mysql_connect(const dc_db_login *login, const dc_context *ctx, dc_db **out,
                           dc_error *err)
{
    settings wanted;
    DC_TRY(read_settings(login, &wanted, err));
    dc_mysql *my = calloc(1, sizeof *my);
    if (!my) return dc_fail_memory(err);
    my->base = (dc_db){&dc_mysql_driver, &dc_mysql_dialect, ctx};
    my->may_upload = wanted.uploads;

    dc_code st = dc_library_load("libmariadb.so.3", "libmariadb3", symbols, &my->api, err);
    if (st == DC_OK) st = try_hosts(my, login, &wanted, err);
    if (st == DC_OK) st = dc_db_watch_new(dc_mysql_hang_up, &my->watch, err);
    if (st == DC_OK) st = dc_mysql_start_session(my, login, err);
    if (st == DC_OK)
        *out = &my->base;
    else
        dc_mysql_close(&my->base);
    return st;
}

void dc_mysql_close(dc_db *db)
{
    dc_mysql *my = dc_mysql_of(db);
    dc_db_watch_free(my->watch);
    if (my->conn) my->api.mysql_close(my->conn);
    free(my);
}
