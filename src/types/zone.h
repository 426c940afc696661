/* Time zones, from TZif files in $TZDIR or /usr/share/zoneinfo. The host's own zone plays no part.
 * A zone never changes, so threads share it. A NULL zone is UTC. Offsets are seconds east of UTC.
 */
#ifndef DC_TYPES_ZONE_H
#define DC_TYPES_ZONE_H

#include "types/datetime.h"

/* Takes Java's names: Asia/Shanghai, PRC, CTT, UTC, GMT+8, GMT+08:00, +08:00. An unknown one is
 * DC_ERR_CONFIG. The zone lives in `arena`. */
dc_status dc_zone_load(const char *name, dc_arena *arena, const dc_zone **out, dc_error *err);
dc_status dc_zone_fixed(const char *name, int32_t offset, dc_arena *arena, const dc_zone **out,
                        dc_error *err);
/* `starts` rise. `offsets` has one more item: the offset before each transition, then the last. */
dc_status dc_zone_from_transitions(const char *name, const int64_t *starts, const int32_t *offsets,
                                   size_t count, dc_arena *arena, const dc_zone **out,
                                   dc_error *err);
dc_status dc_zone_from_tzif(const char *name, dc_slice bytes, dc_arena *arena, const dc_zone **out,
                            dc_error *err);

/* Where the TZif files are. */
const char *dc_zone_folder(void);
/* What a Java alias stands for: Asia/Shanghai for CTT, -05:00 for EST. Else the name itself. */
const char *dc_zone_canonical_name(const char *name);
/* As it was asked for. */
const char *dc_zone_name(const dc_zone *zone);
/* Whether its offset is always the same. */
bool dc_zone_is_fixed(const dc_zone *zone);

int32_t dc_zone_offset(const dc_zone *zone, int64_t utc_seconds);
/* A wall clock that occurs twice means the earlier instant. One in a gap moves forward by the gap.
 */
int64_t dc_zone_to_utc(const dc_zone *zone, int64_t wall_seconds);

/* Whether the clocks have been set back, and show this instant's wall clock for the second time. */
bool dc_zone_repeats(const dc_zone *zone, int64_t utc_seconds);

/* The same as java.util.TimeZone has it, and so Hive's files: before 1900 it knows no local mean
 * time, and uses today's standard offset. */
int32_t dc_zone_java_offset(const dc_zone *zone, int64_t utc_seconds);
int64_t dc_zone_java_to_utc(const dc_zone *zone, int64_t wall_seconds);

#endif
