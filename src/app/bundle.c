#include "app/bundle.h"

#include <stdlib.h>
#include <unistd.h>

#include "app/home.h"
#include "fs/path.h"

static bool exists(const char *path)
{
    return path && access(path, F_OK) == 0;
}

static void export_default(const char *variable, const char *path)
{
    const char *value = getenv(variable);
    if ((!value || !*value) && exists(path)) setenv(variable, path, 1);
}

/* The tarball has no list of certificate authorities: the host's owner decides whom to trust. */
static void export_host_authorities(void)
{
    static const char *const lists[] = {
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat */
        "/etc/ssl/certs/ca-certificates.crt", /* Debian */
        "/etc/ssl/ca-bundle.pem",             /* SUSE */
    };
    for (size_t i = 0; i < DC_COUNT(lists); i++) export_default("SSL_CERT_FILE", lists[i]);
}

/* Debian's odbcinst.ini names drivers without their folder, which only its own unixODBC knows. */
static void export_host_odbc_drivers(void)
{
    export_default("LTDL_LIBRARY_PATH", "/usr/lib/x86_64-linux-gnu/odbc");
    export_default("LTDL_LIBRARY_PATH", "/usr/lib/aarch64-linux-gnu/odbc");
}

void dc_bundle_export_paths(void)
{
    dc_arena arena = {0};
    const char *home = dc_home_folder(&arena);
    const char *zones = dc_path_join(&arena, home, "lib/zoneinfo");
    const char *login_methods = dc_path_join(&arena, home, "lib/mariadb/plugin");
    if (exists(zones) && exists(login_methods)) {
        export_default("TZDIR", zones);
        export_default("MARIADB_PLUGIN_DIR", login_methods);
        export_host_authorities();
        export_host_odbc_drivers();
    }
    dc_arena_release(&arena);
}
