/* From a URL's scheme to its file system. */
#include <stdio.h>
#include <strings.h>

#include "fs/fs.h"
#include "fs/path.h"

#define DC_FILE_SYSTEM(name) extern const dc_fs_driver dc_##name##_driver;
#include "fs/list.def"
#undef DC_FILE_SYSTEM

static const dc_fs_driver *const drivers[] = {
#define DC_FILE_SYSTEM(name) &dc_##name##_driver,
#include "fs/list.def"
#undef DC_FILE_SYSTEM
};

static dc_status fail_scheme(const char *url, dc_error *err)
{
    char known[256] = "";
    for (size_t i = 0; i < DC_COUNT(drivers); i++)
        for (const char *const *scheme = drivers[i]->schemes; *scheme; scheme++) {
            size_t used = strlen(known);
            (void)snprintf(known + used, sizeof known - used, "%s%s://", used ? ", " : "", *scheme);
        }
    dc_error_set(err, DC_ERR_UNSUPPORTED, "the file system %.*s:// is not supported",
                 (int)strcspn(url, ":"), url);
    return dc_error_hint(err, "Use one of: %s.", known);
}

/* A path with no scheme is on local disk. */
static dc_status find_driver(const char *url, const dc_fs_driver **out, const char **scheme_out,
                             dc_error *err)
{
    if (dc_url_path(url) == url) url = "file:";
    size_t size = strcspn(url, ":");
    for (size_t i = 0; i < DC_COUNT(drivers); i++)
        for (const char *const *scheme = drivers[i]->schemes; *scheme; scheme++)
            if (strlen(*scheme) == size && strncasecmp(url, *scheme, size) == 0) {
                *out = drivers[i];
                *scheme_out = *scheme;
                return DC_OK;
            }
    return fail_scheme(url, err);
}

dc_status dc_fs_check_scheme(const char *url, dc_error *err)
{
    const dc_fs_driver *driver = NULL;
    const char *scheme = NULL;
    return find_driver(url, &driver, &scheme, err);
}

dc_status dc_fs_connect(const dc_context *ctx, const char *url, json_object *parameters,
                        dc_fs **out, dc_error *err)
{
    const dc_fs_driver *driver = NULL;
    dc_fs_request request = {.ctx = ctx, .parameters = parameters};
    DC_TRY(find_driver(url, &driver, &request.scheme, err));
    const char *path = dc_url_path(url);
    const char *slashes = strstr(url, "://");
    const char *start = slashes && slashes < path ? slashes + strlen("://") : path;
    request.authority = (dc_slice){start, (size_t)(path - start)};
    return driver->connect(&request, out, err);
}
