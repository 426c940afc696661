/* Each sink commits its batches as they come. */
#ifndef DC_PLUGINS_DB_BY_BATCH_H
#define DC_PLUGINS_DB_BY_BATCH_H

#include "plugins/db/load/load.h"

extern const dc_db_method dc_db_by_batch;

#endif
