/* Dates and timestamps, which have been made to fit. */
#include "format/orc/write/times.h"

#include "format/orc/write/column.h"
#include "format/orc/write/encoders.h"

dc_code dc_orc_encode_dates(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                            const void *values, dc_error *err)
{
    const int64_t *given = values;
    int64_t days[DC_ORC_STEP_ROWS];
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    for (size_t i = 0; i < rows->count; i++) {
        days[i] = dc_orc_stored_day(writer->shared->settings, given[i]);
        min = DC_MIN(min, days[i]);
        max = DC_MAX(max, days[i]);
    }
    dc_orc_tally_range(&writer->group, min, max);

    /* A reader looks for a day in its own calendar, which may be either. */
    for (size_t i = 0; dc_orc_bloom_wanted(&writer->bloom) && i < rows->count; i++) {
        dc_orc_bloom_add_integer(&writer->bloom, days[i]);
        if (given[i] >= DC_GREGORIAN_START_DAY) continue;
        dc_orc_bloom_add_integer(&writer->bloom, given[i]);
        dc_orc_bloom_add_integer(&writer->bloom, dc_days_to_hybrid(given[i]));
    }
    return dc_orc_add_integers(&writer->streams[DC_ORC_SLOT_DATA], days, rows->count, err);
}

/* The low three bits count the decimal zeros that were dropped, less one. */
static int64_t stored_nanos(uint32_t nanos)
{
    if (nanos == 0 || nanos % 100 != 0) return (int64_t)nanos << 3;
    bool micros = nanos % 1000 == 0;
    uint32_t code = 1 + micros;
    nanos = micros ? nanos / 1000 : nanos / 100;
    /* Most columns hold microseconds, of which one in ten ends in a zero: no branch for that. */
    uint32_t tenth = nanos / 10;
    bool round = tenth * 10 == nanos;
    nanos = round ? tenth : nanos;
    for (code += round; nanos % 10 == 0; code++) nanos /= 10;
    return (int64_t)nanos << 3 | code;
}

dc_code dc_orc_encode_timestamps(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                                 const void *values, dc_error *err)
{
    const dc_timestamp *given = values;
    const dc_orc_write_settings *settings = writer->shared->settings;
    const dc_zone *zone = dc_orc_zone_of(settings, writer->type);
    int64_t base = zone ? dc_zone_java_to_utc(zone, DC_ORC_TIMESTAMP_BASE) : DC_ORC_TIMESTAMP_BASE;
    bool has_bloom = dc_orc_bloom_wanted(&writer->bloom);

    int64_t seconds[DC_ORC_STEP_ROWS];
    int64_t nanos[DC_ORC_STEP_ROWS];
    int64_t min_ms = INT64_MAX;
    int64_t max_ms = INT64_MIN;
    for (size_t i = 0; i < rows->count; i++) {
        dc_timestamp value = given[i];
        int64_t wall =
            value.seconds < 0 ? dc_orc_stored_wall(settings, value.seconds) : value.seconds;
        int64_t utc = zone ? dc_zone_java_to_utc(zone, wall) : wall;
        /* Readers take a second off a negative time with such a fraction. */
        seconds[i] = utc - base + (utc < 0 && value.nanos >= DC_ORC_MILLI_NANOS);
        nanos[i] = stored_nanos((uint32_t)value.nanos);

        int64_t wall_ms = wall * 1000 + (uint32_t)value.nanos / DC_ORC_MILLI_NANOS;
        min_ms = DC_MIN(min_ms, wall_ms);
        max_ms = DC_MAX(max_ms, wall_ms);
        if (has_bloom) dc_orc_bloom_add_integer(&writer->bloom, wall_ms);
    }
    dc_orc_tally_range(&writer->group, min_ms, max_ms);
    DC_TRY(dc_orc_add_integers(&writer->streams[DC_ORC_SLOT_DATA], seconds, rows->count, err));
    return dc_orc_add_integers(&writer->streams[DC_ORC_SLOT_SECOND], nanos, rows->count, err);
}
