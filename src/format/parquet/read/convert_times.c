/* Dates and times, brought to the proleptic calendar and, where it is known, to the writer's wall
 * clock. */
#include "format/parquet/read/convert.h"

#define GREGORIAN_START_SECONDS ((int64_t)DC_GREGORIAN_START_DAY * DC_DAY_SECONDS)
/* Beyond every year that a column holds, and far from overflow. */
#define FAR_SECONDS (INT64_C(1) << 40)

static void note_out_of_range(const dc_parquet_conversion *work, size_t index)
{
    dc_notes_dirty(work->flaws, index, 0, "the stored date is outside the years 1 to 9999");
}

/* The Julian calendar has leap days that the other lacks, as in 1500. They become 1 March. */
static int64_t from_hybrid(const dc_parquet_conversion *work, size_t index, int64_t hybrid_day)
{
    int64_t day = dc_days_from_hybrid(hybrid_day);
    if (dc_day_in_range(day) && dc_days_to_hybrid(day) != hybrid_day)
        dc_notes_mark(work->flaws, DC_NOTE_CHANGED, index, 0);
    return day;
}

static void convert_dates(const dc_parquet_conversion *work)
{
    const int32_t *days = (const void *)work->values;
    int64_t *out = DC_VALUES(work->column, int64_t);
    for (size_t i = 0, count = work->count; i < count; i++) {
        out[i] = days[i];
        if (days[i] >= DC_GREGORIAN_START_DAY && days[i] <= DC_MAX_DAY) continue;
        if (work->leaf->clock.hybrid) out[i] = from_hybrid(work, i, days[i]);
        if (!dc_day_in_range(out[i])) note_out_of_range(work, i);
    }
}

static void convert_times_of_day(const dc_parquet_conversion *work)
{
    int64_t unit_nanos = DC_SECOND_NANOS / dc_parquet_per_second(work->leaf->unit);
    for (size_t i = 0; i < work->count; i++) {
        int64_t units = dc_parquet_integer_at(work, i);
        if (units >= 0 && units < DC_DAY_NANOS / unit_nanos)
            DC_VALUES(work->column, int64_t)[i] = units * unit_nanos;
        else
            dc_notes_dirty(work->flaws, i, 0, "the stored time is outside the day");
    }
}

/* Some writers give a time before 1970 as the day after it and a negative offset. */
static void load_int96(const char *stored, size_t count, dc_timestamp *restrict out)
{
    for (size_t i = 0; i < count; i++, stored += DC_PARQUET_INT96_BYTES) {
        int64_t day = (int64_t)(int32_t)dc_load_le(stored + 8, 4) - DC_PARQUET_EPOCH_JULIAN_DAY;
        out[i] = dc_timestamp_from_units((int64_t)dc_load_le(stored, 8), DC_SECOND_NANOS);
        out[i].seconds += day * DC_DAY_SECONDS;
    }
}

static inline void load_units(const void *stored, size_t count, dc_parquet_unit unit,
                              dc_timestamp *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = dc_timestamp_from_units(((const int64_t *)stored)[i], dc_parquet_per_second(unit));
}

static int64_t wall_clock(const dc_parquet_conversion *work, size_t index, int64_t seconds,
                          bool java_zone)
{
    const dc_parquet_clock *clock = &work->leaf->clock;
    seconds = DC_MAX(DC_MIN(seconds, FAR_SECONDS), -FAR_SECONDS);
    seconds += java_zone ? dc_zone_java_offset(clock->zone, seconds)
                         : dc_zone_offset(clock->zone, seconds);
    if (!clock->hybrid || seconds >= GREGORIAN_START_SECONDS) return seconds;
    int64_t day = dc_floor_div(seconds, DC_DAY_SECONDS);
    return seconds + (from_hybrid(work, index, day) - day) * DC_DAY_SECONDS;
}

static void convert_timestamps(const dc_parquet_conversion *work)
{
    const dc_parquet_node *leaf = work->leaf;
    dc_timestamp *out = DC_VALUES(work->column, dc_timestamp);
    size_t count = work->count;
    /* A constant unit turns each division into a multiplication. */
    switch (leaf->unit) {
    case DC_PARQUET_MILLIS: load_units(work->values, count, DC_PARQUET_MILLIS, out); break;
    case DC_PARQUET_MICROS: load_units(work->values, count, DC_PARQUET_MICROS, out); break;
    case DC_PARQUET_NANOS: load_units(work->values, count, DC_PARQUET_NANOS, out); break;
    default: load_int96(work->values, count, out);
    }

    const dc_parquet_clock clock = leaf->clock;
    bool is_instant = leaf->type.kind == DC_INSTANT;
    for (size_t i = 0; i < count; i++) {
        int64_t seconds = out[i].seconds;
        bool is_old = clock.hybrid && seconds < DC_PARQUET_YEAR_1900_SECONDS;
        /* An old instant moves so that its wall clock stays what its writer meant. */
        if (is_instant && is_old)
            seconds = dc_zone_to_utc(clock.zone, wall_clock(work, i, seconds, true));
        else if (!is_instant && (is_old || clock.zone))
            seconds = wall_clock(work, i, seconds, clock.java_zone);
        out[i].seconds = seconds;
        if (!dc_seconds_in_range(seconds)) note_out_of_range(work, i);
    }
}

void dc_parquet_convert_times(const dc_parquet_conversion *work)
{
    switch (work->leaf->type.kind) {
    case DC_DATE: convert_dates(work); break;
    case DC_TIME: convert_times_of_day(work); break;
    default: convert_timestamps(work);
    }
}
