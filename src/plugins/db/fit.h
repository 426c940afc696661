/* The limits of a target column that its type does not express, and so no cast has applied: the
 * bounds of a number too wide for a decimal, the digits of a second, the length of a text. A server
 * would round or cut these values without a word, each by rules of its own. */
#ifndef DC_PLUGINS_DB_FIT_H
#define DC_PLUGINS_DB_FIT_H

#include "db/forecast.h"
#include "types/rules.h"

/* The type that a writer asks the engine for. Text has no length in it: a cast would cut what is
 * too long, whereas a database refuses the row. */
const dc_type *dc_db_target_type(const dc_db_column *column);

/* `*out` is `in` itself or `spare`, a column of the same type. Notes carry `index`. */
dc_status dc_db_fit(const dc_db_column *target, const dc_cast_rules *rules, const dc_column *in,
                    size_t index, dc_column *spare, dc_notes *notes, const dc_column **out,
                    dc_error *err);

#endif
