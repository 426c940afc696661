/* JDBC URLs, taken apart. What the properties mean is each driver's business. */
#ifndef DC_DB_URL_H
#define DC_DB_URL_H

#include "base/arena.h"
#include "base/log.h"

typedef struct dc_db_product dc_db_product;

enum {
    DC_DB_URL_MAX_BYTES = 16384
};

typedef struct dc_db_host {
    const char *name; /* an IPv6 address has no brackets */
    int port;         /* 0 if absent */
} dc_db_host;

typedef struct dc_db_property {
    const char *key;
    const char *value; /* with its %XX or its braces undone; "" if there is none */
} dc_db_property;

/* Text that the URL does not give is NULL. */
typedef struct dc_db_url {
    const dc_db_product *product;
    const char *scheme; /* in lower case, such as "mariadb" */
    const dc_db_host *hosts;
    size_t host_count;
    /* The database; SQLite's file; ODBC's DSN; or what Oracle's client connects to, as written
     * after the @, except that host:port:SID has become a descriptor. */
    const char *database;
    const char *instance;             /* SQL Server's */
    const dc_db_property *properties; /* in order, less the user and the password */
    size_t property_count;
    const char *user;
    const char *password;
    const char *label; /* for messages: the URL without its login and properties */
} dc_db_url;

/* Its errors do not quote the URL, which may hold a password. */
dc_status dc_db_url_parse(const char *text, dc_arena *arena, dc_db_url *out, dc_error *err);
/* The last value of a key, matched in any case, or NULL. */
const char *dc_db_url_property(const dc_db_url *url, const char *key);
const char *dc_db_url_either_property(const dc_db_url *url, const char *key, const char *alias);
/* The host's own port, or the product's default. */
int dc_db_url_port(const dc_db_url *url, const dc_db_host *host);
/* The JDBC URL that an argument such as postgres://h/db stands for; NULL if it names no database.
 */
dc_status dc_db_url_complete(const char *text, dc_arena *arena, const char **jdbc_url,
                             dc_error *err);
/* Tells the log of all that looks like a password, even in a URL that does not parse. */
dc_status dc_db_url_hide_secrets(const char *text, dc_log *log, dc_error *err);

#endif
