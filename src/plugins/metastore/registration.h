/* A commit's dealings with the metastore: checking partitions before it, and registering them as
 * its last step. */
#ifndef DC_PLUGINS_METASTORE_REGISTRATION_H
#define DC_PLUGINS_METASTORE_REGISTRATION_H

#include "commit/last_step.h"
#include "plugins/metastore/catalog.h"

/* dc_catalog_connect for a writer: refuses a table that we cannot write. */
dc_status dc_registration_connect(dc_catalog *catalog, const dc_context *ctx,
                                  json_object *parameters, dc_error *err);
/* Before the commit: checks that the table has not been altered since then. */
dc_status dc_registration_confirm(dc_catalog *catalog, const dc_context *ctx, dc_error *err);

/* A partition by its name, which need not exist. */
typedef struct dc_named_partition {
    const char *name;     /* as the metastore spells it */
    const char *location; /* NULL if it is new */
} dc_named_partition;

/* Finds the partition and checks that it can take the table's files. With `replacing`, it will hold
 * no others. The result lives as long as the catalog. */
dc_status dc_registration_find(dc_catalog *catalog, const dc_context *ctx, const char *name,
                               bool replacing, dc_named_partition *out, dc_error *err);

/* The same check for partitions whose files go to the folders of these names inside the table. */
dc_status dc_registration_check(dc_catalog *catalog, const dc_context *ctx, dc_strings names,
                                bool replacing, dc_error *err);

/* Fills the object `step`, for a journal. */
dc_status dc_registration_describe(const dc_catalog *catalog, const dc_hive_change *change,
                                   json_object *step, dc_error *err);

/* Runs such steps, of any table, through a catalog that has logged in. */
dc_step_runner dc_registration_runner(dc_catalog *catalog);

#endif
