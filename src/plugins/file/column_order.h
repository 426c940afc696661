/* Under "*", the first file decides the order of the columns for all the others. */
#ifndef DC_PLUGINS_FILE_COLUMN_ORDER_H
#define DC_PLUGINS_FILE_COLUMN_ORDER_H

#include "plugins/file/source.h"

/* The names in the first of `files`, a list of dc_file_info, that has columns. They live in
 * `arena`. There are none if that file does not name its columns. */
dc_status dc_column_order_learn(const dc_file_set *set, const dc_context *ctx, const dc_buf *files,
                                dc_arena *arena, dc_strings *out, dc_error *err);

/* A task in another process learns the order again, perhaps from another first file. So each split
 * carries a checksum of the order that it was planned with. */
dc_status dc_column_order_stamp(dc_strings order, json_object *splits, dc_error *err);
dc_status dc_column_order_check(dc_strings order, json_object *split, dc_error *err);

#endif
