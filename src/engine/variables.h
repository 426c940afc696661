/* A job's ${variables}. */
#ifndef DC_ENGINE_VARIABLES_H
#define DC_ENGINE_VARIABLES_H

#include "base/option.h"

/* Appends `text` with each ${name} and $name replaced, in one pass and unescaped, as in DataX.
 * `definitions` are "name=value", and the last of a name wins. A blank value is an error. So is
 * an unset ${name}, while an unset $name stays as it is. The variables that were used are added to
 * the object `used`. */
dc_status dc_variables_expand(dc_slice text, bool yaml, dc_strings definitions, dc_buf *out,
                              json_object *used, dc_error *err);

/* Fails on a $name that stayed where it can only be a variable, and would select no rows or name a
 * wrong partition: as a whole SQL string, '$day', or a partition's value, dt=$day. */
dc_status dc_variables_check_unset(json_object *root, json_object *used, dc_error *err);

#endif
