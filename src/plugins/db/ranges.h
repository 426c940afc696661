/* Divides a table by its key. */
#ifndef DC_PLUGINS_DB_RANGES_H
#define DC_PLUGINS_DB_RANGES_H

#include "db/dialect.h"

enum {
    DC_DB_MAX_RANGES = 256
};

/* Conditions of which every row meets exactly one: up to `wanted` ranges with about as many rows
 * each, and one for NULL. None if the keys are too few to divide. */
dc_status dc_db_key_ranges(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_arena *arena,
                           dc_strings *out, dc_error *err);
/* The same for the first column of a primary key, at no more cost than a read of its index.
 * `scan` has no condition. There is no range for NULL alone, and none at all for a small table. */
dc_status dc_db_primary_key_ranges(dc_db *db, const dc_db_scan *scan, size_t wanted,
                                   dc_arena *arena, dc_strings *out, dc_error *err);

#endif
