/* Finding columns by their names, and matching two lists of them. */
#ifndef DC_TYPES_NAMES_H
#define DC_TYPES_NAMES_H

#include "base/option.h"

/* Sorted names, so that finding all of a wide table's does not take quadratic time. */
typedef struct dc_name_index {
    const struct dc_name_entry *entries;
    size_t count;
} dc_name_index;

typedef struct dc_name_matches {
    size_t count;
    size_t first; /* the lowest position, or SIZE_MAX */
} dc_name_matches;

/* Each of the `count` items, of `item_size` bytes, starts with its name. The index borrows the
 * names, and leaves out those that are NULL. */
dc_status dc_name_index_init(dc_name_index *index, const void *items, size_t count,
                             size_t item_size, dc_arena *arena, dc_error *err);
dc_name_matches dc_name_find(const dc_name_index *index, const char *name);
/* Ignores the case of ASCII letters. */
dc_name_matches dc_name_find_any_case(const dc_name_index *index, const char *name);

/* Finds how the columns `given` line up with those `wanted`, where a job says "*".
 *
 * If both have the same names in another order, sets `*order` to an array in `arena`: for each
 * wanted column, the position of the given one. Case matters only among names that differ in
 * nothing else. Otherwise columns match by position and `*order` is NULL, but it is an error if a
 * name that both have would then be matched with another. Lists of different lengths, and names
 * that were made up, such as _col0, match by position. */
dc_status dc_names_order(dc_strings wanted, dc_strings given, dc_arena *arena, const size_t **order,
                         dc_error *err);

#endif
