/* TZif is specified in RFC 8536. */
#include "types/zone.h"

#include <ctype.h>

#include "types/scan.h"

#define YEAR_1900_SECONDS INT64_C(-2208988800)

enum {
    HOUR_SECONDS = 3600,
    MAX_OFFSET_SECONDS = 26 * HOUR_SECONDS,
    TIME_TYPE_BYTES = 6,
};

/* When in the year a rule changes the offset: Mm.w.d, Jn or n. */
typedef struct change {
    char form; /* 'M', 'J' or 0 */
    int month;
    int week;
    int day;
    int32_t wall_seconds;
} change;

struct dc_zone {
    const char *name;
    size_t count;
    int64_t *starts;  /* of each transition, rising */
    int32_t *offsets; /* before each transition */
    /* From the last transition on: */
    int32_t standard;
    bool has_summer;
    int32_t summer;
    change summer_start;
    change summer_end;
};

static bool take_abbreviation(dc_cursor *text)
{
    if (dc_take_char(text, '<')) {
        while (text->left > 0 && *text->at != '>') (void)dc_cursor_byte(text);
        return dc_take_char(text, '>');
    }
    size_t left = text->left;
    while (text->left > 0 && isalpha((unsigned char)*text->at)) (void)dc_cursor_byte(text);
    return text->left < left;
}

static bool take_duration(dc_cursor *text, int32_t *out)
{
    bool negative = !dc_take_char(text, '+') && dc_take_char(text, '-');
    int hours;
    int minutes = 0;
    int seconds = 0;
    if (!dc_take_number(text, 1, 3, &hours)) return false;
    if (dc_take_char(text, ':') && !dc_take_number(text, 1, 2, &minutes)) return false;
    if (dc_take_char(text, ':') && !dc_take_number(text, 1, 2, &seconds)) return false;
    *out = (hours * HOUR_SECONDS + minutes * 60 + seconds) * (negative ? -1 : 1);
    return true;
}

/* POSIX counts westwards. */
static bool take_posix_offset(dc_cursor *text, int32_t *out)
{
    if (!take_duration(text, out)) return false;
    *out = -*out;
    return *out > -MAX_OFFSET_SECONDS && *out < MAX_OFFSET_SECONDS;
}

static bool take_change(dc_cursor *text, change *out)
{
    *out = (change){.wall_seconds = 2 * HOUR_SECONDS};
    if (!dc_take_char(text, ',')) return false;
    if (dc_take_char(text, 'M')) {
        out->form = 'M';
        if (!dc_take_number(text, 1, 2, &out->month) || out->month < 1 || out->month > 12 ||
            !dc_take_char(text, '.') || !dc_take_number(text, 1, 1, &out->week) ||
            !dc_take_char(text, '.'))
            return false;
    } else if (dc_take_char(text, 'J')) {
        out->form = 'J';
    }
    return dc_take_number(text, 1, 3, &out->day) &&
           (!dc_take_char(text, '/') || take_duration(text, &out->wall_seconds));
}

/* Such as EST5EDT,M3.2.0,M11.1.0 between line ends. It may be empty. */
static bool take_footer(dc_cursor *text, dc_zone *zone)
{
    if (!dc_take_char(text, '\n')) return false;
    if (dc_take_char(text, '\n')) return true;
    if (!take_abbreviation(text) || !take_posix_offset(text, &zone->standard)) return false;
    if (dc_take_char(text, '\n')) return true;

    zone->has_summer = true;
    zone->summer = zone->standard + HOUR_SECONDS;
    if (!take_abbreviation(text)) return false;
    if (text->left > 0 && *text->at != ',' && !take_posix_offset(text, &zone->summer)) return false;
    return take_change(text, &zone->summer_start) && take_change(text, &zone->summer_end) &&
           dc_take_char(text, '\n');
}

typedef struct data_block {
    dc_slice times;
    dc_slice type_indexes;
    dc_slice types;
} data_block;

static data_block take_block(dc_cursor *file, uint64_t time_bytes)
{
    if (!dc_slice_equal(dc_cursor_take(file, 4), dc_slice_of("TZif"))) dc_cursor_fail(file);
    (void)dc_cursor_take(file, 16);
    uint64_t indicators = dc_cursor_be(file, 4);
    indicators += dc_cursor_be(file, 4);
    uint64_t leap_seconds = dc_cursor_be(file, 4);
    uint64_t transitions = dc_cursor_be(file, 4);
    uint64_t types = dc_cursor_be(file, 4);
    uint64_t name_bytes = dc_cursor_be(file, 4);

    data_block block;
    block.times = dc_cursor_take(file, transitions * time_bytes);
    block.type_indexes = dc_cursor_take(file, transitions);
    block.types = dc_cursor_take(file, types * TIME_TYPE_BYTES);
    (void)dc_cursor_take(file, name_bytes + leap_seconds * (time_bytes + 4) + indicators);
    return block;
}

static bool read_transitions(const data_block *block, dc_zone *zone)
{
    for (size_t i = 0; i <= zone->count; i++) {
        size_t at = i == 0 ? 0 : (size_t)(uint8_t)block->type_indexes.data[i - 1] * TIME_TYPE_BYTES;
        if (at >= block->types.size) return false;
        int32_t offset = (int32_t)dc_load_be(block->types.data + at, 4);
        if (offset <= -MAX_OFFSET_SECONDS || offset >= MAX_OFFSET_SECONDS) return false;
        zone->standard = offset;
        if (i == zone->count) break;
        zone->offsets[i] = offset;
        zone->starts[i] = (int64_t)dc_load_be(block->times.data + i * 8, 8);
        if (i > 0 && zone->starts[i] <= zone->starts[i - 1]) return false;
    }
    return true;
}

static dc_zone *new_zone(const char *name, size_t count, dc_arena *arena)
{
    dc_zone *zone = dc_arena_alloc(arena, 1, sizeof *zone);
    if (!zone) return NULL;
    zone->count = count;
    zone->name = dc_arena_copy(arena, dc_slice_of(name));
    zone->starts = dc_arena_alloc(arena, count + 1, sizeof *zone->starts);
    zone->offsets = dc_arena_alloc(arena, count + 1, sizeof *zone->offsets);
    return zone->name && zone->starts && zone->offsets ? zone : NULL;
}

dc_status dc_zone_from_tzif(const char *name, dc_slice bytes, dc_arena *arena, const dc_zone **out,
                            dc_error *err)
{
    dc_cursor file = dc_cursor_over(bytes);
    (void)take_block(&file, 4); /* the same data, for readers with 32-bit times */
    data_block block = take_block(&file, 8);
    dc_zone *zone = new_zone(name, block.type_indexes.size, arena);
    if (!zone) return dc_fail_memory(err);
    if (file.failed || !read_transitions(&block, zone) || !take_footer(&file, zone))
        return dc_fail(err, DC_ERR_CORRUPT,
                       "the file for time zone \"%s\" is not TZif of version 2 or later", name);
    *out = zone;
    return DC_OK;
}

dc_status dc_zone_from_transitions(const char *name, const int64_t *starts, const int32_t *offsets,
                                   size_t count, dc_arena *arena, const dc_zone **out,
                                   dc_error *err)
{
    dc_zone *zone = new_zone(name, count, arena);
    if (!zone) return dc_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        zone->starts[i] = starts[i];
        zone->offsets[i] = offsets[i];
    }
    zone->standard = offsets[count];
    *out = zone;
    return DC_OK;
}

dc_status dc_zone_fixed(const char *name, int32_t offset, dc_arena *arena, const dc_zone **out,
                        dc_error *err)
{
    return dc_zone_from_transitions(name, NULL, &offset, 0, arena, out, err);
}

const char *dc_zone_name(const dc_zone *zone)
{
    return zone ? zone->name : "UTC";
}

bool dc_zone_is_fixed(const dc_zone *zone)
{
    return !zone || (zone->count == 0 && !zone->has_summer);
}

static int64_t change_day(const change *rule, int year)
{
    if (rule->form != 'M') {
        bool skips_leap_day = rule->form == 'J' && !(dc_is_leap_year(year) && rule->day >= 60);
        return dc_days_from_civil((dc_civil){year, 1, 1}) + rule->day - skips_leap_day;
    }
    int64_t first = dc_days_from_civil((dc_civil){year, rule->month, 1});
    int64_t next_month = dc_days_from_civil((dc_civil){year, rule->month + 1, 1});
    int64_t day =
        first + dc_floor_mod(rule->day - dc_weekday(first), 7) + (int64_t)7 * (rule->week - 1);
    return day < next_month ? day : day - 7;
}

static int32_t rule_offset(const dc_zone *zone, int64_t utc_seconds)
{
    if (!zone->has_summer || !dc_seconds_in_range(utc_seconds)) return zone->standard;
    int year = dc_civil_from_days(dc_floor_div(utc_seconds + zone->standard, DC_DAY_SECONDS)).year;
    int64_t start = change_day(&zone->summer_start, year) * DC_DAY_SECONDS +
                    zone->summer_start.wall_seconds - zone->standard;
    int64_t end = change_day(&zone->summer_end, year) * DC_DAY_SECONDS +
                  zone->summer_end.wall_seconds - zone->summer;
    bool summer = start < end ? utc_seconds >= start && utc_seconds < end
                              : utc_seconds >= start || utc_seconds < end;
    return summer ? zone->summer : zone->standard;
}

int32_t dc_zone_offset(const dc_zone *zone, int64_t utc_seconds)
{
    if (!zone) return 0;
    if (zone->count == 0 || utc_seconds >= zone->starts[zone->count - 1])
        return rule_offset(zone, utc_seconds);
    size_t low = 0;
    for (size_t high = zone->count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (zone->starts[middle] <= utc_seconds)
            low = middle + 1;
        else
            high = middle;
    }
    return zone->offsets[low];
}

int32_t dc_zone_java_offset(const dc_zone *zone, int64_t utc_seconds)
{
    if (!zone || utc_seconds >= YEAR_1900_SECONDS) return dc_zone_offset(zone, utc_seconds);
    /* Ireland's "summer time" is its winter, which Java calls standard. */
    return zone->has_summer ? DC_MIN(zone->standard, zone->summer) : zone->standard;
}

static int64_t to_utc(const dc_zone *zone, int64_t wall_seconds,
                      int32_t (*offset)(const dc_zone *, int64_t))
{
    int32_t before = offset(zone, wall_seconds - DC_DAY_SECONDS);
    if (offset(zone, wall_seconds - before) == before) return wall_seconds - before;
    int32_t after = offset(zone, wall_seconds + DC_DAY_SECONDS);
    return wall_seconds - (offset(zone, wall_seconds - after) == after ? after : before);
}

int64_t dc_zone_to_utc(const dc_zone *zone, int64_t wall_seconds)
{
    return to_utc(zone, wall_seconds, dc_zone_offset);
}

bool dc_zone_repeats(const dc_zone *zone, int64_t utc_seconds)
{
    if (dc_zone_is_fixed(zone)) return false;
    int32_t now = dc_zone_offset(zone, utc_seconds);
    int32_t before = dc_zone_offset(zone, utc_seconds - DC_DAY_SECONDS);
    return before > now && dc_zone_offset(zone, utc_seconds + now - before) == before;
}

int64_t dc_zone_java_to_utc(const dc_zone *zone, int64_t wall_seconds)
{
    return to_utc(zone, wall_seconds, dc_zone_java_offset);
}
