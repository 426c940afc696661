/* Casts from and to types that have a meaning. */
#ifndef DC_TYPES_CAST_MEANING_H
#define DC_TYPES_CAST_MEANING_H

#include "types/cast/internal.h"

/* Sets `*decided` unless the kinds alone decide the cast. A refusal leaves `run` NULL. */
dc_status dc_cast_plan_meaning(dc_cast *cast, bool *decided, dc_error *err);

#endif
