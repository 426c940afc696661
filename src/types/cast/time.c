/* Casts to and from dates and times. Every source is first read as a moment. One with an offset is
 * an instant, and one without is a wall clock. Only a cast from one to the other needs a zone. */
#include "types/cast/internal.h"
#include "types/decimal.h"
#include "types/scan.h"
#include "types/zone.h"

#define MILLISECOND_NANOS INT64_C(1000000)

/* From July 1979 to the year 2286, a count of milliseconds cannot be mistaken. As seconds it would
 * be past the year 9999, as microseconds in early 1970, and as yyyyMMddHHmm past the year 3000. */
#define FIRST_EVIDENT_MILLIS INT64_C(300000000000)
#define END_OF_EVIDENT_MILLIS INT64_C(10000000000000)

enum {
    EPOCH_DIGITS = 18,        /* enough for microseconds in every year in range */
    RECENT_MILLIS_DIGITS = 12 /* what a column needs to hold a date after March 1973 */
};

static const char zone_hint[] =
    "Name the zone of the local times in the job or the site file: "
    "\"common\": {\"column\": {\"timeZone\": \"Asia/Shanghai\"}}. With --datax it is GMT+8.";
static const char unit_hint[] =
    "If it counts from 1970, set \"epochUnit\" to seconds, millis or micros. If it is spelt like "
    "20310709, read it as text.";

static int64_t units_per_second(const dc_cast *cast)
{
    dc_epoch_unit unit = cast->rules.epoch_unit;
    return unit == DC_EPOCH_SECONDS ? 1 : unit == DC_EPOCH_MICROS ? 1000000 : 1000;
}

/* Refuses a cast between an instant and a wall clock that has no zone. A type that stands for any
 * date may yet turn out to be an instant. */
static dc_status require_zone(dc_cast *cast, bool from_instant, bool to_instant, dc_error *err)
{
    if (cast->zone || from_instant == to_instant || cast->from->any_date) return DC_OK;
    const char *from_name = dc_type_name(cast->from, &cast->arena);
    if (!from_name) return dc_fail_memory(err);
    dc_error_set(err, DC_ERR_CONFIG, "converting %s to %s needs a timeZone, and the job names none",
                 from_name, cast->to_name);
    return dc_error_hint(err, "%s", zone_hint);
}

/* The same for one value, where its type does not show which of the two it is. */
static bool lacks_zone(dc_cast *cast, size_t row, const dc_moment *moment, bool to_instant)
{
    if (cast->zone || moment->has_offset == to_instant) return false;
    dc_cast_reject(cast, row, DC_NOTE_FATAL, zone_hint,
                   "converting a time %s an offset to %s needs a timeZone, and the job names none",
                   moment->has_offset ? "with" : "without", cast->to_name);
    return true;
}

static void set_clock(dc_moment *moment, dc_timestamp clock)
{
    moment->day = dc_floor_div(clock.seconds, DC_DAY_SECONDS);
    moment->nanos = dc_floor_mod(clock.seconds, DC_DAY_SECONDS) * DC_SECOND_NANOS + clock.nanos;
}

static dc_moment moment_at(dc_timestamp clock, bool is_instant)
{
    dc_moment moment = {.has_date = true, .has_time = true, .has_offset = is_instant};
    set_clock(&moment, clock);
    return moment;
}

static dc_moment stored_moment(const dc_column *column, size_t row)
{
    dc_kind kind = column->type->kind;
    if (kind == DC_DATE)
        return (dc_moment){.has_date = true, .day = DC_VALUES(column, int64_t)[row]};
    if (kind == DC_TIME)
        return (dc_moment){.has_time = true, .nanos = DC_VALUES(column, int64_t)[row]};
    return moment_at(DC_VALUES(column, dc_timestamp)[row], kind == DC_INSTANT);
}

static dc_timestamp instant_of(const dc_moment *moment, const dc_zone *zone)
{
    dc_timestamp instant = dc_moment_timestamp(moment);
    if (!moment->has_offset) instant.seconds = dc_zone_to_utc(zone, instant.seconds);
    return instant;
}

/* Shows an instant on the clocks of `zone`. Without its offset, the later of two instants that have
 * the same wall clock is lost, and so it counts as cut. */
static void localise(dc_moment *moment, const dc_zone *zone, bool keeps_offset)
{
    if (!moment->has_offset) return;
    dc_timestamp clock = dc_moment_timestamp(moment);
    if (!keeps_offset && dc_zone_repeats(zone, clock.seconds)) moment->cut = true;
    moment->offset_seconds = dc_zone_offset(zone, clock.seconds);
    clock.seconds += moment->offset_seconds;
    set_clock(moment, clock);
}

static void cut_to(dc_moment *moment, int64_t unit)
{
    moment->cut = moment->cut || moment->nanos % unit != 0;
    moment->nanos -= moment->nanos % unit;
}

/* A wall clock that summer time skips has no instant of its own, and is counted as moved. */
static void move_to_utc(dc_moment *moment, const dc_zone *zone)
{
    dc_timestamp instant = instant_of(moment, zone);
    bool skipped = !moment->has_offset && instant.seconds + dc_zone_offset(zone, instant.seconds) !=
                                              dc_moment_timestamp(moment).seconds;
    bool cut = moment->cut || skipped;
    *moment = moment_at(instant, true);
    moment->cut = cut;
}

static void reject_range(dc_cast *cast, size_t row)
{
    dc_cast_reject(cast, row, DC_NOTE_DIRTY, NULL, "not within the years 1 to 9999");
}

static void put_moment(dc_cast *cast, size_t row, dc_moment moment)
{
    dc_kind kind = cast->to->kind;
    if (lacks_zone(cast, row, &moment, kind == DC_INSTANT)) return;
    dc_time_cut cut = cast->rules.cut_fractions;
    if (cut) cut_to(&moment, cut == DC_CUT_TO_SECONDS ? DC_SECOND_NANOS : MILLISECOND_NANOS);
    if (kind == DC_INSTANT) {
        move_to_utc(&moment, cast->zone);
    } else {
        localise(&moment, cast->zone, false);
        if (kind == DC_TIMESTAMP && cast->rules.shifts_to_utc) {
            dc_moment wall = moment;
            move_to_utc(&moment, cast->zone);
            moment.cut = moment.cut || moment.day != wall.day || moment.nanos != wall.nanos;
        }
    }
    if (!dc_day_in_range(moment.day)) {
        reject_range(cast, row);
        return;
    }
    if (moment.cut || (kind == DC_DATE && moment.nanos != 0) ||
        (kind == DC_TIME && moment.day != 0))
        dc_cast_note(cast, row, DC_NOTE_CHANGED);
    moment.offset_seconds = 0;
    if (kind == DC_DATE || kind == DC_TIME)
        DC_VALUES(&cast->out, int64_t)[row] = kind == DC_DATE ? moment.day : moment.nanos;
    else
        DC_VALUES(&cast->out, dc_timestamp)[row] = dc_moment_timestamp(&moment);
}

static dc_status convert_stored(dc_cast *cast, size_t row, dc_error *err)
{
    put_moment(cast, row, stored_moment(cast->in, row));
    return DC_OK;
}

static dc_status convert_count(dc_cast *cast, size_t row, dc_error *err)
{
    dc_int128 count;
    DC_TRY(dc_value_print(cast->in, row, &cast->text, err));
    if (dc_decimal_parse(dc_buf_slice(&cast->text), EPOCH_DIGITS, 0, DC_ROUND_DOWN, &count) !=
        DC_FIT_EXACT) {
        reject_range(cast, row);
        return DC_OK;
    }
    bool evident = count == 0 || (count >= FIRST_EVIDENT_MILLIS && count < END_OF_EVIDENT_MILLIS);
    dc_timestamp instant = dc_timestamp_from_units((int64_t)count, units_per_second(cast));
    if (cast->rules.epoch_unit == DC_EPOCH_UNKNOWN && !evident)
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, unit_hint, "its unit of time is not known");
    else
        put_moment(cast, row, moment_at(instant, true));
    return DC_OK;
}

bool dc_cast_epoch_ms(const dc_cast *cast, size_t row, int64_t *out)
{
    int64_t per_second = units_per_second(cast), unit_nanos = DC_SECOND_NANOS / per_second;
    dc_moment moment = stored_moment(cast->in, row);
    move_to_utc(&moment, cast->zone);
    cut_to(&moment, unit_nanos);
    *out = moment.day * DC_DAY_SECONDS * per_second + moment.nanos / unit_nanos;
    return !moment.cut;
}

/* The pattern that the job gives for such a moment, or NULL for ISO. */
static const char *job_pattern(const dc_cast_rules *rules, bool has_date, bool has_time)
{
    if (!has_date) return rules->time_format;
    return has_time ? rules->datetime_format : rules->day_format;
}

/* A NULL format stands for the ISO forms that the job has not replaced. */
static bool parse_moment(const dc_cast *cast, dc_slice text, dc_moment *out)
{
    for (size_t i = 0; i < cast->date_format_count; i++) {
        const dc_date_format *format = cast->date_formats[i];
        if (format ? dc_date_format_parse(format, text, out)
                   : dc_moment_parse(text, out) &&
                         !job_pattern(&cast->rules, out->has_date, out->has_time))
            return out->has_date || cast->to->kind != DC_DATE;
    }
    return false;
}

/* MySQL's stand-in for no date, which its dumps hold. */
static bool is_zero_date(dc_slice text)
{
    const size_t size = sizeof "0000-00-00" - 1;
    dc_moment time;
    if (text.size < size || memcmp(text.data, "0000-00-00", size) != 0) return false;
    return text.size == size ||
           (text.data[size] == ' ' &&
            dc_moment_parse((dc_slice){text.data + size + 1, text.size - size - 1}, &time) &&
            !time.has_date);
}

static const char *pattern_hint(dc_slice text)
{
    if (text.size == 0 || dc_slice_equal(text, dc_slice_of("\\N")))
        return "If it means NULL, set \"nullFormat\" to it.";
    if (text.size >= 10 && text.data[4] == '-' && text.data[7] == '-' &&
        dc_is_digit(text.data[text.size - 1]))
        return NULL;
    return "Give the column the pattern of its dates, such as \"format\": \"dd/MM/yyyy HH:mm\".";
}

static dc_status convert_text(dc_cast *cast, size_t row, dc_error *err)
{
    dc_slice text = DC_VALUES(cast->in, dc_slice)[row];
    dc_moment moment;
    if (parse_moment(cast, text, &moment)) {
        put_moment(cast, row, moment);
    } else if (is_zero_date(text)) {
        dc_column_set_null(&cast->out, row);
        dc_cast_note(cast, row, DC_NOTE_CHANGED);
    } else if (cast->rules.date_format) {
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, pattern_hint(text),
                       "not a valid %s of the form \"%s\"", cast->to_name, cast->rules.date_format);
    } else {
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, pattern_hint(text), "not a valid %s",
                       cast->to_name);
    }
    return DC_OK;
}

static dc_status reserve_formats(dc_cast *cast, size_t count, dc_error *err)
{
    cast->date_formats = dc_arena_alloc(&cast->arena, count, sizeof(dc_date_format *));
    return cast->date_formats ? DC_OK : dc_fail_memory(err);
}

static dc_status add_format(dc_cast *cast, const char *pattern, dc_error *err)
{
    if (!pattern) return DC_OK;
    return dc_date_format_compile(pattern, &cast->arena,
                                  &cast->date_formats[cast->date_format_count++], err);
}

static dc_status plan_parsing(dc_cast *cast, dc_error *err)
{
    const dc_cast_rules *rules = &cast->rules;
    cast->run = dc_cast_values;
    cast->convert = convert_text;
    cast->kernel = dc_parse_kernel(cast->from, cast->to, rules);
    const char *const own[] = {rules->datetime_format, rules->day_format, rules->time_format};
    DC_TRY(reserve_formats(cast, DC_COUNT(own) + 1 + rules->extra_formats.count, err));
    if (rules->date_format) {
        DC_TRY(add_format(cast, rules->date_format, err));
        return require_zone(cast, dc_date_format_has_offset(cast->date_formats[0]),
                            cast->to->kind == DC_INSTANT, err);
    }

    for (size_t i = 0; i < DC_COUNT(own); i++) DC_TRY(add_format(cast, own[i], err));
    cast->date_formats[cast->date_format_count++] = NULL;
    for (size_t i = 0; i < rules->extra_formats.count; i++)
        DC_TRY(add_format(cast, rules->extra_formats.items[i], err));
    return DC_OK;
}

/* An integer too narrow for milliseconds is a year, a date in digits, or a count of seconds. */
static dc_status require_unit(dc_cast *cast, dc_error *err)
{
    const dc_type *from = cast->from;
    bool narrow =
        from->kind == DC_DECIMAL ? from->precision < RECENT_MILLIS_DIGITS : from->kind < DC_INT64;
    if (!narrow || cast->rules.epoch_unit == DC_EPOCH_SECONDS) return DC_OK;
    const char *from_name = dc_type_name(from, &cast->arena);
    if (!from_name) return dc_fail_memory(err);
    dc_error_set(err, DC_ERR_CONFIG, "cannot convert %s to %s: its unit of time is not known",
                 from_name, cast->to_name);
    return dc_error_hint(err,
                         "If it counts seconds from 1970, set \"epochUnit\": \"seconds\". If it "
                         "is a year, or is spelt like 20310709, read it as text with a format.");
}

static dc_status reject_wall_clock(dc_cast *cast, size_t row, dc_error *err)
{
    (void)lacks_zone(cast, row, &(dc_moment){0}, true);
    return DC_OK;
}

dc_status dc_cast_plan_time_number(dc_cast *cast, dc_error *err)
{
    /* Values that do arrive under this type are wall clocks. */
    if (cast->from->any_date && !cast->zone) cast->convert = reject_wall_clock;
    return require_zone(cast, cast->from->kind == DC_INSTANT, true, err);
}

dc_status dc_cast_plan_time(dc_cast *cast, dc_error *err)
{
    dc_kind from = cast->from->kind;
    dc_kind to = cast->to->kind;
    if (dc_kind_is_text(from)) return plan_parsing(cast, err);
    if ((from == DC_DATE && to == DC_TIME) || (from == DC_TIME && to == DC_DATE)) return DC_OK;
    if (!dc_kind_is_temporal(from) && !dc_type_is_whole(cast->from)) return DC_OK;

    bool edits = (cast->rules.cut_fractions && to != DC_DATE) ||
                 (cast->rules.shifts_to_utc && to == DC_TIMESTAMP);
    cast->run = from == to && !edits ? dc_cast_relabel : dc_cast_values;
    bool is_count = !dc_kind_is_temporal(from);
    cast->convert = is_count ? convert_count : convert_stored;
    if (is_count) DC_TRY(require_unit(cast, err));
    return require_zone(cast, is_count || from == DC_INSTANT, to == DC_INSTANT, err);
}

static dc_status print_iso(const dc_moment *moment, dc_buf *out, dc_error *err)
{
    DC_TRY(dc_buf_reserve(out, DC_DATETIME_TEXT_SIZE, err));
    char *end = out->data + out->size;
    if (moment->has_date) end = dc_date_print(end, moment->day);
    if (moment->has_date && moment->has_time) *end++ = ' ';
    if (moment->has_time) end = dc_time_print(end, moment->nanos);
    out->size = (size_t)(end - out->data);
    return DC_OK;
}

static dc_status format_moment(dc_cast *cast, size_t row, dc_error *err)
{
    const dc_date_format *format = cast->date_formats[0];
    dc_moment moment = stored_moment(cast->in, row);
    bool shows_offset = format && dc_date_format_has_offset(format);
    if (lacks_zone(cast, row, &moment, shows_offset)) return DC_OK;
    localise(&moment, cast->zone, shows_offset);
    if (!dc_day_in_range(moment.day)) {
        reject_range(cast, row);
        return DC_OK;
    }
    dc_time_cut cut = cast->rules.cut_fractions;
    if (cut)
        cut_to(&moment, format && cut == DC_CUT_TO_MILLIS ? MILLISECOND_NANOS : DC_SECOND_NANOS);
    if (moment.cut || (format && !dc_date_format_keeps(format, &moment)))
        dc_cast_note(cast, row, DC_NOTE_CHANGED);

    if (!moment.has_offset)
        moment.offset_seconds = (int32_t)(dc_moment_timestamp(&moment).seconds -
                                          instant_of(&moment, cast->zone).seconds);
    DC_TRY(format ? dc_date_format_print(format, &moment, &cast->text, err)
                  : print_iso(&moment, &cast->text, err));
    return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err);
}

dc_status dc_cast_plan_time_text(dc_cast *cast, dc_error *err)
{
    const dc_cast_rules *rules = &cast->rules;
    dc_kind kind = cast->from->kind;
    cast->convert = format_moment;
    DC_TRY(reserve_formats(cast, 1, err));
    const char *pattern = rules->date_format ? rules->date_format
                                             : job_pattern(rules, kind != DC_TIME, kind != DC_DATE);
    DC_TRY(add_format(cast, pattern, err));
    return require_zone(cast, kind == DC_INSTANT,
                        pattern && dc_date_format_has_offset(cast->date_formats[0]), err);
}
