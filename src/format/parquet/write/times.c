#include "format/parquet/write/times.h"

#include "types/zone.h"

int64_t dc_parquet_stored_day(const dc_parquet_write_settings *settings, int64_t day)
{
    return settings->hybrid && day < DC_GREGORIAN_START_DAY ? dc_days_to_hybrid(day) : day;
}

static int64_t stored_wall(const dc_parquet_write_settings *settings, int64_t seconds)
{
    int64_t day = dc_floor_div(seconds, DC_DAY_SECONDS);
    return seconds + (dc_parquet_stored_day(settings, day) - day) * DC_DAY_SECONDS;
}

/* Readers of the hybrid calendar also have Java's older zones. */
int64_t dc_parquet_int96_seconds(const dc_parquet_write_settings *settings, int64_t wall_seconds)
{
    if (!settings->hybrid) return dc_zone_to_utc(settings->zone, wall_seconds);
    return dc_zone_java_to_utc(settings->zone, stored_wall(settings, wall_seconds));
}

/* Spark changes an instant's calendar by its wall clock. No reader changes an INT64 wall clock. */
static bool moves_by_wall_clock(const dc_parquet_write_settings *settings, dc_kind kind,
                                int64_t seconds)
{
    return kind == DC_INSTANT && settings->hybrid && seconds < DC_PARQUET_YEAR_1900_SECONDS;
}

bool dc_parquet_count_units(const dc_parquet_write_settings *settings, dc_kind kind,
                            dc_parquet_unit unit, dc_timestamp time, int64_t *out)
{
    if (moves_by_wall_clock(settings, kind, time.seconds))
        time.seconds = dc_parquet_int96_seconds(
            settings, time.seconds + dc_zone_offset(settings->zone, time.seconds));
    int32_t fraction = unit == DC_PARQUET_MILLIS   ? time.nanos / 1000000
                       : unit == DC_PARQUET_MICROS ? time.nanos / 1000
                                                   : time.nanos;
    dc_int128 units = (dc_int128)time.seconds * dc_parquet_per_second(unit) + fraction;
    *out = (int64_t)units;
    return units == *out;
}

static int64_t fit_day(dc_cell_visit *visit, int64_t day)
{
    const dc_parquet_write_settings *settings = visit->settings;
    return settings->hybrid ? dc_fit_hybrid_day(visit, day) : day;
}

/* How far a wall clock moves because the calendar or the zone skips it. */
static int64_t skipped_seconds(dc_cell_visit *visit, int64_t wall)
{
    const dc_parquet_write_settings *settings = visit->settings;
    int64_t day = dc_floor_div(wall, DC_DAY_SECONDS);
    int64_t skipped = (fit_day(visit, day) - day) * DC_DAY_SECONDS;
    int64_t utc = dc_parquet_int96_seconds(settings, wall + skipped);
    int32_t offset = settings->hybrid ? dc_zone_java_offset(settings->zone, utc)
                                      : dc_zone_offset(settings->zone, utc);
    int64_t gap = utc + offset - stored_wall(settings, wall + skipped);
    if (gap != 0) visit->changed = "the clocks of parquetTimeZone skip this time";
    return skipped + gap;
}

static dc_timestamp fit_timestamp(dc_cell_visit *visit, const dc_type *type, dc_timestamp value)
{
    const dc_parquet_write_settings *settings = visit->settings;
    dc_parquet_unit unit = dc_parquet_unit_for(settings->forms[visit->position], type->kind);
    if (!unit)
        return (dc_timestamp){value.seconds + skipped_seconds(visit, value.seconds), value.nanos};

    if (moves_by_wall_clock(settings, type->kind, value.seconds))
        value.seconds +=
            skipped_seconds(visit, value.seconds + dc_zone_offset(settings->zone, value.seconds));
    int32_t cut = value.nanos % (int32_t)(DC_SECOND_NANOS / dc_parquet_per_second(unit));
    if (cut != 0) visit->changed = "the fraction is finer than the unit of parquetTimestamp";
    value.nanos -= cut;
    int64_t units;
    if (!dc_parquet_count_units(settings, type->kind, unit, value, &units))
        visit->refused = "a timestamp in nanoseconds must lie in the years 1677 to 2262";
    return value;
}

/* It takes in the undefined values of NULL rows, which can only cost the slower look. */
static bool has_early_values(const dc_column *column)
{
    bool early = false;
    if (column->type->kind == DC_DATE) {
        const int64_t *days = DC_VALUES(column, int64_t);
        for (size_t row = 0; row < column->rows; row++) early |= days[row] < DC_GREGORIAN_START_DAY;
    } else {
        const dc_timestamp *values = DC_VALUES(column, dc_timestamp);
        for (size_t row = 0; row < column->rows; row++)
            early |= values[row].seconds < DC_PARQUET_YEAR_1900_SECONDS;
    }
    return early;
}

static bool may_misfit(const dc_cell_visit *visit, const dc_column *column)
{
    const dc_parquet_write_settings *settings = visit->settings;
    dc_kind kind = column->type->kind;
    if (kind != DC_DATE && (dc_parquet_unit_for(settings->forms[visit->position], kind) ||
                            !dc_zone_is_fixed(settings->zone)))
        return true;
    return settings->hybrid && has_early_values(column);
}

const dc_fitting_rules dc_parquet_fitting_rules = {may_misfit, fit_day, fit_timestamp,
                                                   .refuses_null_keys = true};
