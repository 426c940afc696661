#include "app/init/place.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "db/product.h"
#include "db/sql.h"
#include "db/url.h"
#include "engine/secrets.h"
#include "fs/fs.h"
#include "fs/path.h"

#define LOCAL_DISK "file:///"

static const char *role_of(const dc_place *place)
{
    return place->is_target ? "TARGET" : "SOURCE";
}

static const char *password_variable(const dc_place *place)
{
    return place->is_target ? "DECANT_TARGET_PASSWORD" : "DECANT_SOURCE_PASSWORD";
}

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static void drop_message(void *user, dc_log_level level, const char *message)
{
}

/* Whatever a log would mask is a secret. */
static dc_status find_secret(const char *text, json_object *given, dc_log *log, bool *found,
                             dc_error *err)
{
    if (text) DC_TRY(dc_db_url_hide_secrets(text, log, err));
    DC_TRY(dc_secrets_find(given, log, err));
    dc_buf plain = {0}, masked = {0};
    dc_code st = dc_buf_append_text(&plain, text ? text : "", err);
    if (st == DC_OK) st = dc_json_print(given, false, &plain, err);
    if (st == DC_OK) st = dc_log_mask(log, dc_buf_slice(&plain), &masked, err);
    *found = !dc_slice_equal(dc_buf_slice(&plain), dc_buf_slice(&masked));
    dc_buf_release(&plain);
    dc_buf_release(&masked);

    json_object *hidden = NULL;
    if (st == DC_OK) st = dc_secrets_mask(given, log, &hidden, err);
    *found |= !json_object_equal(given, hidden);
    json_object_put(hidden);
    return st;
}

static dc_status refuse_secret(const dc_place *place, dc_error *err)
{
    dc_error_set(err, DC_ERR_CONFIG, "the %s comes with a password, which the job would show",
                 place->is_target ? "target" : "source");
    return dc_error_hint(err, "Put it in the environment variable %s.", password_variable(place));
}

static dc_status check_no_secret(const dc_place *place, const char *url, dc_error *err)
{
    dc_log *log = NULL;
    bool found = false;
    DC_TRY(dc_log_new(DC_LOG_ERROR, drop_message, NULL, &log, err));
    dc_code st = find_secret(url, place->given, log, &found, err);
    dc_log_free(log);
    return st == DC_OK && found ? refuse_secret(place, err) : st;
}

static dc_status split_off_table(const char *text, dc_arena *arena, dc_place *place, dc_error *err)
{
    const char *mark = strchr(text, '#');
    if (!mark || !mark[1])
        return dc_fail(err, DC_ERR_USAGE, "%s names no table: put #NAME after its URL",
                       role_of(place));
    place->name = mark + 1;
    place->url = dc_arena_copy(arena, (dc_slice){text, (size_t)(mark - text)});
    return place->url ? DC_OK : dc_fail_memory(err);
}

static dc_status set_list_of(json_object *object, const char *key, const char *text, dc_error *err)
{
    json_object *list;
    DC_TRY(dc_json_ensure(object, key, json_type_array, &list, err));
    return dc_json_push_take(list, json_object_new_string(text), err);
}

/* A bare name may be a keyword, and PostgreSQL even takes `user` for a table of one row. Each part
 * is quoted as the server would have spelt it. Other SQL, such as a range of tables, is kept. */
static dc_status quote_table(const dc_db_product *product, const char *table, dc_arena *arena,
                             dc_buf *out, dc_error *err)
{
    dc_table_name name = {0};
    const dc_db_dialect *dialect = product->dialect;
    if (strcmp(product->name, "rdbms") != 0) /* whose URL does not say which server it reaches */
        DC_TRY(dc_table_name_parse(table, dialect->bare_names, arena, &name, err));
    if (!name.table) return dc_buf_append_text(out, table, err);
    const char *const parts[] = {name.catalog, name.schema, name.table};
    for (size_t i = 0; i < DC_COUNT(parts); i++) {
        if (out->size > 0) DC_TRY(dc_buf_append_text(out, ".", err));
        if (parts[i])
            DC_TRY(
                dc_sql_quote(dialect->name_quotes[0], dialect->name_quotes[1], parts[i], out, err));
    }
    return DC_OK;
}

static dc_status parse_database(const char *text, dc_arena *arena, dc_place *place, dc_error *err)
{
    DC_TRY(split_off_table(text, arena, place, err));
    dc_db_url url;
    if (dc_db_url_parse(place->url, arena, &url, err) != DC_OK)
        return dc_error_context(err, "%s", role_of(place));
    if (url.password && *url.password) return refuse_secret(place, err);
    place->family = url.product->name;

    json_object *password, *connections, *connection;
    if (getenv(password_variable(place)) && !dc_json_member(place->given, "password")) {
        DC_TRY(dc_json_ensure(place->parameters, "password", json_type_object, &password, err));
        DC_TRY(dc_json_set_text(password, "env", password_variable(place), err));
    }
    DC_TRY(dc_json_ensure(place->parameters, "connection", json_type_array, &connections, err));
    DC_TRY(dc_json_push_object(connections, &connection, err));
    /* DataX's reader takes a list of URLs, and its writer one. */
    DC_TRY(place->is_target ? dc_json_set_text(connection, "jdbcUrl", place->url, err)
                            : set_list_of(connection, "jdbcUrl", place->url, err));
    dc_buf table = {0};
    dc_code st = quote_table(url.product, place->name, arena, &table, err);
    if (st == DC_OK) st = set_list_of(connection, "table", dc_buf_text(&table), err);
    dc_buf_release(&table);
    return st;
}

static dc_status parse_hive(const char *text, dc_arena *arena, dc_place *place, dc_error *err)
{
    DC_TRY(split_off_table(text, arena, place, err));
    place->family = "hive";
    DC_TRY(dc_json_set_text(place->parameters, "metastoreUri", place->url, err));
    return dc_json_set_text(place->parameters, "table", place->name, err);
}

/* The path becomes absolute, so that the job runs from any folder. */
static dc_status parse_files(const char *text, dc_arena *arena, dc_place *place, dc_error *err)
{
    const char *path = dc_url_path(text);
    if (dc_fs_check_scheme(text, err) != DC_OK) {
        dc_error_set(err, DC_ERR_CONFIG, "%s cannot start with %.*s:", role_of(place),
                     (int)strcspn(text, ":"), text);
        return dc_error_hint(err, "Give a path, or start with hdfs://, webhdfs://, thrift://, "
                                  "postgresql://, mysql://, sqlserver://, sqlite: or jdbc:.");
    }
    if (memchr(text, '@', (size_t)(path - text)))
        return dc_fail(err, DC_ERR_USAGE, "%s is a file system's URL, which takes no login",
                       role_of(place));
    if (*path == '\0') return dc_fail(err, DC_ERR_USAGE, "%s has no path", role_of(place));
    place->url = path == text || starts_with(text, "file:")
                     ? LOCAL_DISK
                     : dc_arena_copy(arena, (dc_slice){text, (size_t)(path - text)});
    char here[PATH_MAX];
    if (*path != '/' && !getcwd(here, sizeof here))
        return dc_fail_errno(err, errno, "could not find the current folder");
    place->name = dc_path_clean(arena, *path == '/' ? path : dc_path_join(arena, here, path));
    return place->url && place->name ? DC_OK : dc_fail_memory(err);
}

static dc_status parse(const char *text, dc_arena *arena, dc_place *place, dc_error *err)
{
    const char *jdbc_url = NULL;
    DC_TRY(dc_db_url_complete(text, arena, &jdbc_url, err));
    if (jdbc_url) {
        place->kind = DC_PLACE_DATABASE;
        DC_TRY(check_no_secret(place, jdbc_url, err));
        return parse_database(jdbc_url, arena, place, err);
    }
    DC_TRY(check_no_secret(place, NULL, err));
    if (!starts_with(text, "thrift://")) return parse_files(text, arena, place, err);
    place->kind = DC_PLACE_HIVE;
    return parse_hive(text, arena, place, err);
}

dc_status dc_place_parse(const char *text, bool is_target, json_object *given, dc_arena *arena,
                         dc_place *out, dc_error *err)
{
    *out =
        (dc_place){.is_target = is_target, .given = given, .parameters = json_object_new_object()};
    if (!out->parameters) return dc_fail_memory(err);
    DC_TRY(parse(text, arena, out, err));
    json_object_iter option;
    json_object_object_foreachC (given, option)
        DC_TRY(dc_json_set_take(out->parameters, option.key, json_object_get(option.val), err));
    return DC_OK;
}

void dc_place_release(dc_place *place)
{
    json_object_put(place->parameters);
}

bool dc_place_is_local(const dc_place *place)
{
    return strcmp(place->url, LOCAL_DISK) == 0;
}

dc_status dc_place_suggest_take(dc_place *place, const char *key, json_object *value, dc_error *err)
{
    if (!dc_json_member(place->given, key))
        return dc_json_set_take(place->parameters, key, value, err);
    json_object_put(value);
    return DC_OK;
}

dc_status dc_place_suggest(dc_place *place, const char *key, const char *text, dc_error *err)
{
    return dc_place_suggest_take(place, key, json_object_new_string(text), err);
}

dc_status dc_place_suggest_all(dc_place *place, json_object *options, dc_error *err)
{
    json_object_iter option;
    json_object_object_foreachC (options, option)
        DC_TRY(dc_place_suggest_take(place, option.key, json_object_get(option.val), err));
    return DC_OK;
}

bool dc_place_is_txtfile(const dc_place *place)
{
    return place->kind == DC_PLACE_FILES && place->format->file_formats &&
           dc_place_is_local(place) && !dc_json_member(place->given, "fileType");
}

dc_status dc_place_choose_plugin(dc_place *place, dc_error *err)
{
    if (dc_place_is_txtfile(place)) {
        const char *name = place->format->file_formats[0];
        place->family = "txtfile";
        DC_TRY(dc_place_suggest(place, "path", place->name, err));
        bool is_default = !place->is_target && strcmp(name, "csv") == 0;
        return is_default ? DC_OK : dc_place_suggest(place, "fileFormat", name, err);
    }
    place->family = "hdfs";
    DC_TRY(dc_place_suggest(place, "defaultFS", place->url, err));
    DC_TRY(dc_place_suggest(place, "path", place->name, err));
    return dc_place_suggest(place, "fileType", place->format->name, err);
}

dc_status dc_place_settings(const dc_place *place, const dc_site_file *site, const char *plugin,
                            json_object **out, dc_error *err)
{
    DC_TRY(dc_json_copy(place->parameters, out, err));
    DC_TRY(dc_site_file_apply_to_plugin(site, plugin, *out, err));
    return dc_secrets_fetch(*out, err);
}

static dc_status add_plugin(json_object *content, const char *role, const dc_place *place,
                            dc_error *err)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%s%s", place ? place->family : "stream", role);
    json_object *plugin, *parameters;
    DC_TRY(dc_json_ensure(content, role, json_type_object, &plugin, err));
    DC_TRY(dc_json_set_text(plugin, "name", name, err));
    if (!place) return DC_OK;
    DC_TRY(dc_json_copy(place->parameters, &parameters, err));
    return dc_json_set_take(plugin, "parameter", parameters, err);
}

static dc_status fill_job(json_object *root, const dc_place *source, const dc_place *target,
                          dc_error *err)
{
    json_object *job, *setting, *contents, *content;
    DC_TRY(dc_json_ensure(root, "job", json_type_object, &job, err));
    DC_TRY(dc_json_ensure(job, "setting", json_type_object, &setting, err));
    DC_TRY(dc_json_ensure(job, "content", json_type_array, &contents, err));
    DC_TRY(dc_json_push_object(contents, &content, err));
    DC_TRY(add_plugin(content, "reader", source, err));
    return add_plugin(content, "writer", target, err);
}

dc_status dc_place_job(const dc_place *source, const dc_place *target, json_object **out,
                       dc_error *err)
{
    json_object *root = json_object_new_object();
    dc_code st = fill_job(root, source, target, err);
    if (st != DC_OK) json_object_put(root);
    *out = st == DC_OK ? root : NULL;
    return st;
}

dc_status dc_place_reach(const dc_place *place, dc_loaded_job *loaded, dc_error *err)
{
    dc_code st = dc_copy_connect(&loaded->copy, err);
    if (st != DC_ERR_DENIED || place->kind != DC_PLACE_DATABASE) return st;
    return dc_error_hint(err, "The user goes in the URL, and the password in %s.",
                         password_variable(place));
}

dc_status dc_place_open(const dc_context *ctx, const dc_site_file *site, const dc_place *place,
                        dc_loaded_job *out, dc_error *err)
{
    *out = (dc_loaded_job){0};
    dc_job_source built = {.site = site, .unsplit_text = true};
    DC_TRY(dc_place_job(place, NULL, &built.root, err));
    dc_code st = dc_load_job(ctx, &built, out, err);
    json_object_put(built.root);
    return st == DC_OK ? dc_place_reach(place, out, err) : st;
}
