/* Who a job is to a cluster. In order: a keytab, a delegation token, the ticket cache, a name. */
#include <strings.h>
#include <unistd.h>

#include "fs/hadoop/cluster.h"
#include "fs/hadoop/login.h"
#include "fs/hadoop/wire.h"

/* A token names its NameNode by host or by IP address. Over HTTP, our port is not the token's. */
static bool names_namenode(const dc_cluster *cluster, const char *service, bool any_port)
{
    dc_address named;
    dc_error ignored;
    if (dc_address_parse(dc_slice_of(service), 0, &named, &ignored) != DC_OK) return false;
    for (size_t i = 0; i < cluster->namenode_count; i++) {
        const dc_address *ours = &cluster->namenodes[i];
        char ip[DC_HOST_SIZE];
        if ((any_port || named.port == ours->port) &&
            (strcasecmp(named.host, ours->host) == 0 ||
             (dc_host_lookup(ours->host, true, ip) && strcmp(named.host, ip) == 0)))
            return true;
    }
    return false;
}

static bool is_ours(const dc_cluster *cluster, const Hdfs__Token *token)
{
    const char *web_kind = cluster->scheme->web_token_kind;
    bool is_native = strcmp(token->kind, "HDFS_DELEGATION_TOKEN") == 0;
    if (!is_native && !(web_kind && strcmp(token->kind, web_kind) == 0)) return false;
    const char *colon = strchr(token->service, ':');
    if (cluster->is_nameservice && colon && strncmp(token->service, "ha-", 3) == 0)
        return strcmp(colon + 1, cluster->authority) == 0;
    return names_namenode(cluster, token->service, is_native && web_kind);
}

static bool names_keytab(const dc_cluster_options *options)
{
    return options->kerberos && options->keytab && *options->keytab;
}

/* The token for `cluster` or, without one, the first of that kind. NULL if there is none. A task on
 * a worker has tokens, and its job may name a keytab that only the driver has. */
static dc_status find_token(const dc_cluster_options *options, const dc_cluster *cluster,
                            const char *kind, dc_arena *arena, const Hdfs__Token **out,
                            dc_error *err)
{
    const char *path = dc_site_environment("HADOOP_TOKEN_FILE_LOCATION");
    *out = NULL;
    if (!path || (names_keytab(options) && access(options->keytab, F_OK) == 0)) return DC_OK;
    dc_buf bytes = {0};
    dc_buf tokens = {0};
    dc_code st = dc_site_slurp(path, &bytes, err);
    if (st == DC_OK) st = dc_token_file_parse(dc_buf_slice(&bytes), arena, &tokens, err);
    for (size_t i = 0; st == DC_OK && !*out && i < DC_BUF_COUNT(&tokens, Hdfs__Token); i++) {
        const Hdfs__Token *token = &DC_BUF_ITEMS(&tokens, Hdfs__Token)[i];
        if (cluster ? !is_ours(cluster, token) : strcmp(token->kind, kind) != 0) continue;
        Hdfs__Token *copy = dc_arena_alloc(arena, 1, sizeof *copy);
        if (copy)
            *copy = *token;
        else
            st = dc_fail_memory(err);
        *out = copy;
    }
    dc_buf_release(&bytes);
    dc_buf_release(&tokens);
    if (st != DC_OK) dc_error_add_context(err, "HADOOP_TOKEN_FILE_LOCATION \"%s\"", path);
    return st;
}

dc_status dc_hadoop_find_token(const dc_cluster_options *options, const char *kind, dc_arena *arena,
                               dc_slice *identifier, dc_slice *password, dc_error *err)
{
    const Hdfs__Token *token = NULL;
    DC_TRY(find_token(options, NULL, kind, arena, &token, err));
    *identifier = token ? dc_wire_slice(token->identifier) : (dc_slice){0};
    *password = token ? dc_wire_slice(token->password) : (dc_slice){0};
    return DC_OK;
}

static dc_status log_in_from_keytab(const dc_cluster_options *options, dc_kerberos **out,
                                    dc_error *err)
{
    if (!options->principal || !*options->principal)
        return dc_fail(err, DC_ERR_CONFIG, "kerberosKeytabFilePath needs a kerberosPrincipal");
    char host[DC_HOST_SIZE] = "";
    char full_name[DC_HOST_SIZE];
    bool has_full_name = strstr(options->principal, "/_HOST") &&
                         gethostname(host, sizeof host - 1) == 0 &&
                         dc_host_lookup(host, false, full_name);
    char principal[DC_PRINCIPAL_SIZE];
    dc_kerberos_expand_host(options->principal, has_full_name ? full_name : host, principal);
    return dc_kerberos_login(principal, options->keytab, out, err);
}

static dc_status log_in_from_cache(const dc_cluster_options *options, dc_kerberos **out,
                                   dc_error *err)
{
    DC_TRY(dc_kerberos_login(NULL, NULL, out, err));
    const char *wanted = options->kerberos && options->principal ? options->principal : "";
    const char *found = dc_kerberos_principal(*out);
    size_t size = strlen(wanted);
    if (size == 0 || (strncmp(found, wanted, size) == 0 && (!found[size] || found[size] == '@')))
        return DC_OK;
    dc_error_set(err, DC_ERR_CONFIG, "the ticket cache is that of \"%s\", not of \"%s\"", found,
                 wanted);
    return dc_error_hint(err, "Set kerberosKeytabFilePath, or run kinit as kerberosPrincipal.");
}

dc_status dc_hadoop_kerberos_login(const dc_cluster_options *options, dc_kerberos **out,
                                   dc_error *err)
{
    return names_keytab(options) ? log_in_from_keytab(options, out, err)
                                 : log_in_from_cache(options, out, err);
}

static dc_status name_user(dc_cluster *cluster, dc_error *err)
{
    dc_arena *arena = &cluster->site.arena;
    if (cluster->token) {
        cluster->user = dc_arena_copy(arena, dc_token_owner(cluster->token));
        if (!cluster->user) return dc_fail_memory(err);
    } else {
        cluster->proxied_user = dc_site_environment("HADOOP_PROXY_USER");
        cluster->user = cluster->kerberos ? dc_kerberos_principal(cluster->kerberos)
                                          : dc_site_environment("HADOOP_USER_NAME");
    }
    if (!cluster->user) cluster->user = dc_site_system_user(&cluster->site);
    if (!cluster->user)
        return dc_fail(err, DC_ERR_CONFIG, "this process's user has no name; set HADOOP_USER_NAME");

    const char *acting = cluster->proxied_user ? cluster->proxied_user : cluster->user;
    cluster->home = dc_arena_printf(arena, "/user/%.*s", (int)strcspn(acting, "/@"), acting);
    if (cluster->home) cluster->trash = dc_arena_printf(arena, "%s/.Trash/Current", cluster->home);
    return cluster->trash ? DC_OK : dc_fail_memory(err);
}

dc_status dc_cluster_log_in(dc_cluster *cluster, const dc_cluster_options *options, dc_error *err)
{
    bool is_secure =
        options->kerberos || strcasecmp(cluster->settings.authentication, "kerberos") == 0;
    cluster->demands_security = is_secure && !cluster->settings.allow_simple;

    DC_TRY(find_token(options, cluster, NULL, &cluster->site.arena, &cluster->token, err));
    if (!cluster->token && is_secure)
        DC_TRY(dc_hadoop_kerberos_login(options, &cluster->kerberos, err));
    return name_user(cluster, err);
}
