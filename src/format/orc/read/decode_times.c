/* Dates and timestamps, brought to the proleptic calendar and to the writer's wall clock. */
#include "format/orc/read/decoder.h"

/* Beyond every year that a column holds, and far from overflow. */
#define FAR_SECONDS (INT64_C(1) << 40)

static const char out_of_range[] = "the stored date is outside the years 1 to 9999";

/* The Julian calendar has leap days that the other lacks, as in 1500. They become 1 March. */
static int64_t from_hybrid(dc_orc_decoder *decoder, size_t index, int64_t hybrid_day)
{
    int64_t day = dc_days_from_hybrid(hybrid_day);
    if (dc_day_in_range(day) && dc_days_to_hybrid(day) != hybrid_day)
        dc_orc_note(decoder, index, (dc_note){.kind = DC_NOTE_CHANGED});
    return day;
}

static dc_status open_dates(dc_orc_decoder *decoder, const dc_orc_streams *streams, dc_error *err)
{
    dc_orc_open_integers(decoder, &decoder->data, streams, DC_ORC_DATA, true);
    return DC_OK;
}

static dc_status read_dates(dc_orc_decoder *decoder, size_t count, dc_error *err)
{
    const void *taken;
    DC_TRY(dc_orc_runs_take(&decoder->data, count, &taken, err));
    const int64_t *days = taken;
    int64_t *restrict out = DC_VALUES(decoder->column, int64_t);
    for (size_t i = 0; i < count; i++) {
        out[i] = days[i];
        if (days[i] >= DC_GREGORIAN_START_DAY && days[i] <= DC_MAX_DAY) continue;
        if (decoder->scan->file.is_hybrid) out[i] = from_hybrid(decoder, i, days[i]);
        if (!dc_day_in_range(out[i])) dc_orc_note_dirty(decoder, i, out_of_range);
    }
    return DC_OK;
}

static dc_status find_zone(dc_orc_scan *scan, const dc_zone **out, dc_error *err)
{
    dc_slice name = scan->layout.zone;
    *out = scan->default_zone;
    if (name.size == 0 && !*out && scan->file.writer == DC_ORC_WRITER_JAVA) {
        /* Hive up to 1.1 counted in its own zone, whose summer time only the user can tell us. */
        dc_error_set(err, DC_ERR_CONFIG, "the file does not name the time zone of its timestamps");
        return dc_error_hint(err, "Set common.column.timeZone, or the reader's \"orcTimeZone\", to "
                                  "the zone of the cluster that wrote it.");
    }
    if (name.size == 0) return DC_OK;
    if (!scan->named_zone || !dc_slice_equal(name, dc_slice_of(dc_zone_name(scan->named_zone)))) {
        if (memchr(name.data, '\0', name.size))
            return dc_orc_fail_damaged(err, "the writer's time zone is malformed");
        scan->named_zone = NULL;
        dc_arena_reset(&scan->zone_arena);
        const char *text = dc_arena_copy(&scan->zone_arena, name);
        if (!text) return dc_fail_memory(err);
        if (dc_zone_load(text, &scan->zone_arena, &scan->named_zone, err) != DC_OK)
            return dc_error_context(err, "the writer's time zone");
    }
    *out = scan->named_zone;
    return DC_OK;
}

static dc_status open_timestamps(dc_orc_decoder *decoder, const dc_orc_streams *streams,
                                 dc_error *err)
{
    dc_orc_open_integers(decoder, &decoder->data, streams, DC_ORC_DATA, true);
    dc_orc_open_integers(decoder, &decoder->secondary, streams, DC_ORC_SECONDARY, false);
    return decoder->node->kind == DC_ORC_TIMESTAMP ? find_zone(decoder->scan, &decoder->zone, err)
                                                   : DC_OK;
}

/* The low three bits count the zeros that were taken off. Arrow's values may be negative. */
static inline bool decode_nanos(int64_t stored, int64_t *out)
{
    static const int64_t factors[] = {1, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    return !__builtin_mul_overflow(stored >> 3, factors[stored & 7], out) &&
           *out > -DC_SECOND_NANOS && *out < DC_SECOND_NANOS;
}

static dc_status read_timestamps(dc_orc_decoder *decoder, size_t count, dc_error *err)
{
    const void *data, *secondary;
    DC_TRY(dc_orc_runs_take(&decoder->data, count, &data, err));
    DC_TRY(dc_orc_runs_take(&decoder->secondary, count, &secondary, err));
    const int64_t *stored_seconds = data, *stored_nanos = secondary;
    dc_timestamp *restrict out = DC_VALUES(decoder->column, dc_timestamp);

    const dc_orc_file *file = &decoder->scan->file;
    const dc_zone *zone = decoder->zone;
    bool is_fixed = dc_zone_is_fixed(zone);
    int64_t base = dc_zone_to_utc(zone, DC_ORC_TIMESTAMP_BASE);
    int64_t offset = DC_ORC_TIMESTAMP_BASE - base;
    for (size_t i = 0; i < count; i++) {
        int64_t nanos;
        if (!decode_nanos(stored_nanos[i], &nanos)) {
            dc_orc_note_dirty(decoder, i, "the stored fraction is a second or more");
            continue;
        }
        int64_t seconds = DC_MAX(DC_MIN(stored_seconds[i], FAR_SECONDS), -FAR_SECONDS) + base;
        /* Java divided its milliseconds towards zero, and the format kept that. */
        if (nanos < 0 || (seconds < 0 && nanos > 999999)) seconds--;
        if (nanos < 0) nanos += DC_SECOND_NANOS;

        if (!is_fixed)
            offset = file->writer == DC_ORC_WRITER_JAVA ? dc_zone_java_offset(zone, seconds)
                                                        : dc_zone_offset(zone, seconds);
        seconds += offset;
        if (seconds < (int64_t)DC_GREGORIAN_START_DAY * DC_DAY_SECONDS && file->is_hybrid) {
            int64_t day = dc_floor_div(seconds, DC_DAY_SECONDS);
            seconds += (from_hybrid(decoder, i, day) - day) * DC_DAY_SECONDS;
        }
        out[i] = (dc_timestamp){seconds, (int32_t)nanos};
        if (!dc_seconds_in_range(seconds)) dc_orc_note_dirty(decoder, i, out_of_range);
    }
    return DC_OK;
}

const dc_orc_decoding dc_orc_date_decoding = {.open = open_dates, .read = read_dates};
const dc_orc_decoding dc_orc_timestamp_decoding = {.open = open_timestamps,
                                                   .read = read_timestamps};
