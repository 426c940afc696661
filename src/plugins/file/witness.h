/* A file's own count of its rows, for verify (engine/testimony.h). */
#ifndef DC_PLUGINS_FILE_WITNESS_H
#define DC_PLUGINS_FILE_WITNESS_H

#include "engine/testimony.h"
#include "plugins/file/split.h"

/* Leaves `testimony` as it is if the format records no count. */
dc_status dc_file_witness(const dc_file_set *set, const dc_context *ctx, json_object *split,
                          dc_testimony *testimony, dc_error *err);

#endif
