/* The database writer, as the engine sees it. load/README.md says how its parts fit together. */
#ifndef DC_PLUGINS_DB_WRITER_H
#define DC_PLUGINS_DB_WRITER_H

#include "plugins/db/load/columns.h"

extern const dc_option *const dc_db_writer_tables[];

dc_status dc_db_writer_configure(const dc_plugin_setup *setup, void **self, dc_error *err);
dc_status dc_db_writer_connect(void *self, dc_error *err);
dc_status dc_db_writer_agree(void *self, const dc_origin *origin, dc_error *err);
dc_target dc_db_writer_target(const void *self);
dc_status dc_db_writer_open(void *self, const dc_attempt *attempt, dc_sink **out, dc_error *err);
const dc_committer *dc_db_writer_committer(void *self, void **handle);
dc_status dc_db_writer_read_back(void *self, const dc_read_back *which, json_object *reader,
                                 dc_error *err);
void dc_db_writer_free(void *self);

#endif
