/* The names of Hive's partitions, which are also their folders: dt=2031-07-09/zone=eu. */
#ifndef DC_HIVE_PARTITION_H
#define DC_HIVE_PARTITION_H

#include "base/arena.h"
#include "hive/column.h"

#define DC_HIVE_NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* The value of the partition `name` among the folders of a file's path, with its %XX escapes
 * undone. NULL for Hive's default partition. */
dc_status dc_partition_value(const char *path, const char *name, dc_arena *arena, const char **out,
                             dc_error *err);

/* Whether Hive reads a key with this value as NULL. */
static inline bool dc_partition_is_null(dc_slice value)
{
    return value.size == 0 || dc_slice_equal(value, dc_slice_of(DC_HIVE_NULL_PARTITION));
}

/* Adds a level to the name in `out`. An empty value stands for NULL. */
dc_status dc_partition_append(dc_buf *out, const char *key, dc_slice value, dc_error *err);
dc_status dc_partition_name(dc_hive_columns keys, const char *const *values, dc_arena *arena,
                            const char **out, dc_error *err);
/* The reverse. DC_ERR_DATA unless `name` has just these keys, in order. */
dc_status dc_partition_split(dc_hive_columns keys, const char *name, dc_arena *arena,
                             const char ***values, dc_error *err);

bool dc_partition_key_is_integer(const dc_hive_column *key);
/* False if the text is no 64-bit integer. */
bool dc_partition_integer(const char *value, int64_t *out);
/* The one spelling of a name that has several, as month=07 and month=7 under an integer key. */
dc_status dc_partition_normalise(dc_hive_columns keys, const char *name, dc_arena *arena,
                                 const char **out, dc_error *err);

#endif
