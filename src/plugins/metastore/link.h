/* Ties an hdfswriter job, which spells out its folder and types, to a table in the metastore. */
#ifndef DC_PLUGINS_METASTORE_LINK_H
#define DC_PLUGINS_METASTORE_LINK_H

#include "engine/plugin.h"
#include "fs/fs.h"
#include "plugins/metastore/registration.h"

/* Connects, and checks that files of `schema` in the folder `path` of `fs` are right for the table.
 * Gives the commit's last step, which the caller puts whether or not this fails. */
dc_status dc_hive_link(dc_catalog *catalog, const dc_plugin_setup *setup, const dc_fs *fs,
                       const char *path, const dc_schema *schema, json_object **step,
                       dc_error *err);

#endif
