/* Finds the partition of each row. Partitions are numbered as they are first met. */
#ifndef DC_PLUGINS_HIVE_ROUTER_H
#define DC_PLUGINS_HIVE_ROUTER_H

#include "plugins/hive/routing.h"
#include "types/batch.h"

#define DC_NO_PARTITION UINT32_MAX

typedef struct dc_router dc_router;

dc_status dc_router_new(const dc_hive_routing *routing, size_t max_partitions, dc_router **out,
                        dc_error *err);
void dc_router_free(dc_router *router);

/* Gives a number per row, valid until the next run. A dirty row has DC_NO_PARTITION. */
dc_status dc_router_run(dc_router *router, const dc_batch *batch, dc_notes *notes,
                        const uint32_t **out, dc_error *err);

size_t dc_router_count(const dc_router *router);
/* "" for a table that has no partitions. It lasts as long as the router. */
const char *dc_router_name(const dc_router *router, uint32_t partition);

dc_status dc_router_fail_too_many(size_t max_partitions, dc_error *err);

#endif
