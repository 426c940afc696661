/* A job's metastore, and the table that it names there. */
#ifndef DC_PLUGINS_METASTORE_CATALOG_H
#define DC_PLUGINS_METASTORE_CATALOG_H

#include "fs/hadoop/site.h"
#include "hive/metastore.h"
#include "types/rules.h"

/* Ready when zeroed. */
typedef struct dc_catalog {
    const char *uri; /* NULL if the job names no metastore */
    const char *database;
    const char *table_name;
    const char *default_fs;

    dc_site site;
    dc_arena arena;
    dc_metastore metastore;
    dc_hive_table table;
    const char *table_path; /* clean, with no scheme or host */
    const char *signature;  /* of its layout, for a writer */
} dc_catalog;

/* metastoreUri, database and table: for hivereader and hivewriter, and for hdfswriter. */
extern const dc_option dc_catalog_options[];
extern const dc_option dc_catalog_optional_options[];

/* Reads one of those tables, and reaches no server. Text lives in `arena`. */
dc_status dc_catalog_configure(dc_catalog *catalog, const dc_option *options,
                               json_object *parameters, dc_arena *arena, dc_error *err);
/* Reads the cluster's settings, and gets a ticket if they ask for one. */
dc_status dc_catalog_log_in(dc_catalog *catalog, json_object *parameters, dc_error *err);
/* Logs in, and fetches the table. */
dc_status dc_catalog_connect(dc_catalog *catalog, const dc_context *ctx, json_object *parameters,
                             dc_error *err);
void dc_catalog_release(dc_catalog *catalog);

/* Cuts a location into the URL by which to reach its file system, and a clean path. */
dc_status dc_catalog_locate(const dc_catalog *catalog, const char *location, dc_arena *arena,
                            const char **url, const char **path, dc_error *err);

/* Whether `location` is the folder `name` inside the table's. */
dc_status dc_catalog_is_usual_place(const dc_catalog *catalog, const char *name,
                                    const char *location, dc_arena *arena, bool *out,
                                    dc_error *err);

/* The job's rules, but with dates and numbers spelt as Hive spells them. */
dc_cast_rules dc_catalog_rules(const dc_cast_rules *rules);

#endif
