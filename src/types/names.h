/* Matching two lists of columns by their names. */
#ifndef DC_TYPES_NAMES_H
#define DC_TYPES_NAMES_H

#include "base/option.h"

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
