#include "plugins/metastore/catalog.h"

#include <stdlib.h>
#include <strings.h>

#include "fs/fs.h"
#include "fs/hadoop/login.h"
#include "fs/path.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 600, /* Hive's own */
    MAX_TIMEOUT_SECONDS = 24 * 60 * 60,
};

#define KEY(key, field) .name = (key), .type = DC_OPT_STRING, .offset = offsetof(dc_catalog, field)

const dc_option dc_catalog_options[] = {
    {KEY("metastoreUri", uri), .flags = DC_OPT_REQUIRED,
     .help = "The metastore, as thrift://host:9083. Several, with commas, are tried in turn."},
    {KEY("database", database), .help = "The table's database. Without one it is \"default\"."},
    {KEY("table", table_name), .flags = DC_OPT_REQUIRED,
     .help = "The table, perhaps as database.table."},
    {KEY("defaultFS", default_fs),
     .help = "Another way to the file system that the table lies on, such as webhdfs://host:9870."},
    {0},
};

const dc_option dc_catalog_optional_options[] = {
    {KEY("metastoreUri", uri),
     .help = "A Hive metastore, as thrift://host:9083. The job is then checked against the table, "
             "and its partition is registered."},
    {KEY("database", database), .help = "With metastoreUri: the table's database."},
    {KEY("table", table_name), .help = "With metastoreUri: the table that path belongs to."},
    {0},
};

static void forget_if_empty(const char **text)
{
    if (*text && **text == '\0') *text = NULL;
}

static dc_status split_table_name(dc_catalog *self, dc_arena *arena, dc_error *err)
{
    const char *dot = self->table_name ? strchr(self->table_name, '.') : NULL;
    if (!dot) return DC_OK;
    const char *database =
        dc_arena_copy(arena, (dc_slice){self->table_name, (size_t)(dot - self->table_name)});
    if (!database) return dc_fail_memory(err);
    if (self->database && strcasecmp(self->database, database) != 0)
        return dc_fail(err, DC_ERR_CONFIG, "the table \"%s\" is not in the database \"%s\"",
                       self->table_name, self->database);
    self->database = database;
    self->table_name = dot + 1;
    return DC_OK;
}

dc_status dc_catalog_configure(dc_catalog *catalog, const dc_option *options,
                               json_object *parameters, dc_arena *arena, dc_error *err)
{
    DC_TRY(dc_options_read(options, parameters, arena, catalog, err));
    if (!catalog->uri) return DC_OK;
    forget_if_empty(&catalog->database);
    forget_if_empty(&catalog->table_name);
    forget_if_empty(&catalog->default_fs);
    DC_TRY(split_table_name(catalog, arena, err));
    if (!catalog->database) catalog->database = "default";
    return dc_metastore_parse_uri(catalog->uri, arena, &catalog->metastore.settings, err);
}

static dc_status read_flag(dc_site *site, const char *key, bool *flag, dc_error *err)
{
    const char *text = NULL;
    DC_TRY(dc_site_get(site, key, &text, err));
    if (!text) return DC_OK;
    *flag = strcasecmp(text, "true") == 0;
    if (*flag || strcasecmp(text, "false") == 0) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "%s must be true or false, not \"%s\"", key, text);
}

static dc_status refuse_other_transports(dc_site *site, dc_error *err)
{
    static const char *const keys[] = {"hive.metastore.use.SSL",
                                       "hive.metastore.thrift.framed.transport.enabled",
                                       "hive.metastore.thrift.compact.protocol.enabled"};
    for (size_t i = 0; i < DC_COUNT(keys); i++) {
        bool is_set = false;
        DC_TRY(read_flag(site, keys[i], &is_set, err));
        if (is_set) return dc_fail(err, DC_ERR_UNSUPPORTED, "%s is not supported", keys[i]);
    }
    return DC_OK;
}

static dc_status read_timeout(dc_site *site, int64_t *timeout_ms, dc_error *err)
{
    static const char key[] = "hive.metastore.client.socket.timeout";
    const char *text = NULL;
    DC_TRY(dc_site_get(site, key, &text, err));
    char *unit = NULL;
    int64_t seconds = text ? strtoll(text, &unit, 10) : DEFAULT_TIMEOUT_SECONDS;
    if (seconds < 1 || seconds > MAX_TIMEOUT_SECONDS || (unit && *unit && strcmp(unit, "s") != 0))
        return dc_fail(err, DC_ERR_CONFIG, "%s must be from 1s to %ds, not \"%s\"", key,
                       MAX_TIMEOUT_SECONDS, text);
    *timeout_ms = seconds * 1000;
    return DC_OK;
}

static dc_status use_sasl(dc_site *site, const dc_cluster_options *options,
                          dc_metastore_settings *settings, dc_error *err)
{
    const char *protection = NULL;
    DC_TRY(dc_site_get(site, "hadoop.rpc.protection", &protection, err));
    settings->protections = DC_ANY_PROTECTION;
    if (protection) DC_TRY(dc_protections_parse(protection, &settings->protections, err));
    DC_TRY(dc_site_get(site, "hive.metastore.kerberos.principal", &settings->principal, err));
    if (!settings->principal) settings->principal = "hive/_HOST";
    DC_TRY(dc_hadoop_find_token(options, "HIVE_DELEGATION_TOKEN", &site->arena,
                                &settings->token_identifier, &settings->token_password, err));
    if (settings->token_identifier.data) return dc_crypto_new(&settings->crypto, err);
    return dc_hadoop_kerberos_login(options, &settings->kerberos, err);
}

dc_status dc_catalog_log_in(dc_catalog *catalog, json_object *parameters, dc_error *err)
{
    dc_site *site = &catalog->site;
    dc_metastore_settings *settings = &catalog->metastore.settings;
    dc_cluster_options options = {0};
    DC_TRY(dc_options_read(dc_fs_cluster_options, parameters, &catalog->arena, &options, err));
    DC_TRY(dc_site_load(site, &options, err));
    DC_TRY(refuse_other_transports(site, err));
    DC_TRY(read_timeout(site, &settings->timeout_ms, err));

    const char *authentication = NULL;
    DC_TRY(dc_site_get(site, "hadoop.security.authentication", &authentication, err));
    bool secure = options.kerberos || (authentication && !strcasecmp(authentication, "kerberos"));
    DC_TRY(read_flag(site, "hive.metastore.sasl.enabled", &secure, err));
    if (secure) return use_sasl(site, &options, settings, err);
    settings->user = dc_site_environment("HADOOP_USER_NAME");
    if (!settings->user) settings->user = dc_site_system_user(site);
    return DC_OK;
}

dc_status dc_catalog_connect(dc_catalog *catalog, const dc_context *ctx, json_object *parameters,
                             dc_error *err)
{
    if (!catalog->table_name)
        return dc_fail(err, DC_ERR_CONFIG, "\"metastoreUri\" needs a \"table\"");
    DC_TRY(dc_catalog_log_in(catalog, parameters, err));
    DC_TRY(dc_metastore_get_table(&catalog->metastore, ctx, catalog->database, catalog->table_name,
                                  &catalog->arena, &catalog->table, err));
    const char *url = NULL;
    return dc_catalog_locate(catalog, catalog->table.storage.location, &catalog->arena, &url,
                             &catalog->table_path, err);
}

void dc_catalog_release(dc_catalog *catalog)
{
    dc_metastore_hang_up(&catalog->metastore);
    dc_kerberos_free(catalog->metastore.settings.kerberos);
    dc_crypto_free(catalog->metastore.settings.crypto);
    dc_site_release(&catalog->site);
    dc_arena_release(&catalog->arena);
}

/* Local disk is file:/ in some locations and file:/// in others. */
static const char *file_system_of(const char *location, dc_arena *arena)
{
    if (strncasecmp(location, "file:", strlen("file:")) == 0) return "file:///";
    return dc_arena_printf(arena, "%.*s/", (int)(dc_url_path(location) - location), location);
}

dc_status dc_catalog_locate(const dc_catalog *catalog, const char *location, dc_arena *arena,
                            const char **url, const char **path, dc_error *err)
{
    const char *plain = dc_url_path(location);
    if (plain == location || *plain != '/' || strlen(plain) > DC_PATH_MAX_BYTES)
        return dc_fail(err, DC_ERR_DATA, "the location \"%s\" is not the URL of a folder",
                       location);
    const char *table_url = file_system_of(catalog->table.storage.location, arena);
    *url = file_system_of(location, arena);
    *path = dc_path_clean(arena, plain);
    if (!table_url || !*url || !*path) return dc_fail_memory(err);
    if (catalog->default_fs && strcasecmp(*url, table_url) == 0) *url = catalog->default_fs;
    return DC_OK;
}

dc_status dc_catalog_is_usual_place(const dc_catalog *catalog, const char *name,
                                    const char *location, dc_arena *arena, bool *out, dc_error *err)
{
    const char *urls[2];
    const char *paths[2];
    const char *locations[] = {catalog->table.storage.location, location};
    for (size_t i = 0; i < DC_COUNT(locations); i++)
        DC_TRY(dc_catalog_locate(catalog, locations[i], arena, &urls[i], &paths[i], err));
    const char *usual = dc_path_join(arena, paths[0], name);
    if (!usual) return dc_fail_memory(err);
    *out = strcmp(urls[0], urls[1]) == 0 && strcmp(usual, paths[1]) == 0;
    return DC_OK;
}

dc_cast_rules dc_catalog_rules(const dc_cast_rules *rules)
{
    dc_cast_rules plain = *rules;
    plain.date_format = plain.datetime_format = plain.day_format = plain.time_format = NULL;
    plain.decimal_format = plain.decimal_separator = plain.thousands_separator = NULL;
    return plain;
}
