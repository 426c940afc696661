#include "fs/webhdfs/reply.h"

#include <stdlib.h>

#include "fs/hadoop/cluster.h"
#include "fs/hadoop/exception.h"

/* A bare 404 says nothing of the path that was asked for, so it is never DC_ERR_NOT_FOUND. */
static dc_status fail_status(const char *peer, long status, dc_error *err)
{
    bool is_refusal = status == 401 || status == 403;
    dc_code code = is_refusal ? DC_ERR_DENIED : DC_ERR_IO;
    /* 503 turns a request away. A gateway may give the others after passing it on. */
    if (status >= 500) code = status == 503 ? DC_ERR_TRANSIENT : DC_ERR_IN_DOUBT;
    dc_error_set(err, code, "%s answered with HTTP status %ld", peer, status);
    if (is_refusal)
        return dc_error_hint(err, "The server wants other credentials. For Kerberos, set "
                                  "haveKerberos, kerberosPrincipal and kerberosKeytabFilePath.");
    return dc_error_hint(err, "Check that this is the HTTP port of a NameNode or of HttpFS.");
}

dc_status dc_web_parse_reply(const char *peer, long status, dc_slice body, json_object **out,
                             dc_error *err)
{
    *out = NULL;
    json_object *reply = NULL;
    dc_code st = body.size > 0 ? dc_json_parse(body, &reply, err) : DC_OK;
    if (st == DC_ERR_MEMORY) return st;
    if (status / 100 == 2) {
        *out = reply;
        return st == DC_OK ? DC_OK
                           : dc_fail(err, DC_ERR_CORRUPT, "the reply of %s is not JSON", peer);
    }
    const json_object *exception = dc_json_member(reply, "RemoteException");
    st = exception ? dc_hadoop_fail(peer, dc_json_text(exception, "javaClassName"),
                                    dc_json_text(exception, "message"), err)
                   : fail_status(peer, status, err);
    json_object_put(reply);
    return st;
}

static dc_status fail_shape(const char *key, dc_error *err)
{
    return dc_fail(err, DC_ERR_CORRUPT, "a WebHDFS reply has no valid \"%s\"", key);
}

static dc_status get(const json_object *object, const char *key, json_type type, json_object **out,
                     dc_error *err)
{
    *out = dc_json_member(object, key);
    return json_object_is_type(*out, type) ? DC_OK : fail_shape(key, err);
}

static dc_status get_count(const json_object *object, const char *key, int64_t *out, dc_error *err)
{
    json_object *value = NULL;
    DC_TRY(get(object, key, json_type_int, &value, err));
    *out = json_object_get_int64(value);
    return *out >= 0 && *out <= INT64_MAX / 2 ? DC_OK : fail_shape(key, err);
}

static dc_status describe(const json_object *status, dc_web_status *out, dc_error *err)
{
    json_object *type = NULL;
    int64_t size = 0;
    *out = (dc_web_status){.id = dc_json_int(status, "fileId")};
    DC_TRY(get(status, "type", json_type_string, &type, err));
    DC_TRY(get_count(status, "length", &size, err));
    out->info.is_folder = strcmp(json_object_get_string(type), "DIRECTORY") == 0;
    out->info.size = (uint64_t)size;
    out->info.id.number = (uint64_t)out->id;
    const char *permission = dc_json_text(status, "permission");
    out->info.mode = permission ? (uint32_t)(strtoul(permission, NULL, 8) & 01777) : 0;
    out->info.group = dc_cluster_group_number(dc_json_text(status, "group"));
    return get_count(status, "modificationTime", &out->info.modified_ms, err);
}

dc_status dc_web_parse_status(json_object *reply, dc_web_status *out, dc_error *err)
{
    DC_TRY(get(reply, "FileStatus", json_type_object, &reply, err));
    return describe(reply, out, err);
}

dc_status dc_web_parse_boolean(json_object *reply, bool *out, dc_error *err)
{
    DC_TRY(get(reply, "boolean", json_type_boolean, &reply, err));
    *out = json_object_get_boolean(reply);
    return DC_OK;
}

dc_status dc_web_parse_listing(json_object *reply, const char **after, dc_arena *arena, dc_buf *out,
                               dc_error *err)
{
    json_object *page = dc_json_member(reply, "DirectoryListing");
    json_object *entries = dc_json_member(dc_json_member(page, "partialListing"), "FileStatuses");
    int64_t remaining = 0;
    DC_TRY(get_count(page, "remainingEntries", &remaining, err));
    DC_TRY(get(entries, "FileStatus", json_type_array, &entries, err));

    const char *start = *after;
    for (size_t i = 0; i < dc_json_count(entries); i++) {
        const json_object *entry = dc_json_item(entries, i);
        json_object *name = NULL;
        dc_web_status status;
        DC_TRY(describe(entry, &status, err));
        DC_TRY(get(entry, "pathSuffix", json_type_string, &name, err));
        dc_slice text = {json_object_get_string(name), (size_t)json_object_get_string_len(name)};
        DC_TRY(dc_cluster_add_entry(text, &status.info, arena, out, err));
        *after = status.info.name;
    }
    if (remaining == 0)
        *after = NULL;
    else if (strcmp(*after, start) == 0)
        return dc_fail(err, DC_ERR_CORRUPT, "the NameNode's listing does not advance");
    return DC_OK;
}

bool dc_web_is_same(const dc_web_status *a, const dc_web_status *b)
{
    if (a->id != 0 || b->id != 0) return a->id == b->id;
    return a->info.is_folder == b->info.is_folder && a->info.size == b->info.size &&
           a->info.modified_ms == b->info.modified_ms;
}
