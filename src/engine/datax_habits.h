/* DataX's habits with times, turned into plain rules and options when the job is read. Nothing past
 * this point needs to know of them. */
#ifndef DC_ENGINE_DATAX_HABITS_H
#define DC_ENGINE_DATAX_HABITS_H

#include "types/rules.h"

/* Gives the rules what DataX assumes where a job is silent: its zone, and milliseconds. */
dc_status dc_datax_assume_defaults(dc_cast_rules *rules, dc_arena *arena, dc_error *err);

/* shiftTimestamps and cutFractions mean something different for each format, and the first may be
 * set for the whole job though only a writer's columns obey it. Gives a writer's `parameters` with
 * both spelt out for each column, or NULL if there is nothing to spell out. The caller owns the
 * result, which shares its values with `parameters`. */
dc_status dc_datax_spell_out_times(json_object *setting, json_object *parameters, dc_arena *arena,
                                   json_object **out, dc_error *err);

#endif
