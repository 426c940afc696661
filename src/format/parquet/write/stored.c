#include "format/parquet/write/stored.h"

#include <math.h>

#include "format/dictionary.h"
#include "format/parquet/write/times.h"
#include "types/datetime.h"

static void widen(dc_parquet_bounds *bounds, dc_int128 least, dc_int128 greatest)
{
    if (!bounds->has_values || least < bounds->integers[0]) bounds->integers[0] = least;
    if (!bounds->has_values || greatest > bounds->integers[1]) bounds->integers[1] = greatest;
    bounds->has_values = true;
}

/* The low `width` bytes, big-endian. It writes DC_PARQUET_MAX_WIDTH bytes. */
static inline void store_bytes(char *out, dc_int128 value, size_t width)
{
    dc_uint128 raised = (dc_uint128)value << 8 * (DC_PARQUET_MAX_WIDTH - width);
    dc_store_be(out, (uint64_t)(raised >> 64), 8);
    dc_store_be(out + 8, (uint64_t)raised, 8);
}

static size_t width_of(const dc_parquet_shape *shape)
{
    return shape->width > 0 ? shape->width : DC_PARQUET_MAX_WIDTH;
}

/* Whole words are written, and the next value overwrites what is too much. */
static void store_narrow(const dc_parquet_shape *shape, const int64_t *values, size_t count,
                         char *restrict out, dc_parquet_bounds *bounds)
{
    size_t width = width_of(shape);
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = DC_MIN(least, values[i]);
        greatest = DC_MAX(greatest, values[i]);
    }
    widen(bounds, least, greatest);
    if (shape->physical == DC_PARQUET_FIXED)
        for (size_t i = 0; i < count; i++)
            dc_store_be(out + i * width, (uint64_t)values[i] << (64 - 8 * width), 8);
    else if (shape->physical == DC_PARQUET_BYTES)
        for (size_t i = 0; i < count; i++) store_bytes(out + i * width, values[i], width);
    else
        for (size_t i = 0; i < count; i++) dc_store_le(out + i * width, (uint64_t)values[i], 8);
}

static void store_wide(const dc_int128 *values, size_t count, size_t width, char *restrict out,
                       dc_parquet_bounds *bounds)
{
    dc_int128 least = values[0], greatest = values[0];
    for (size_t i = 0; i < count; i++) {
        least = DC_MIN(least, values[i]);
        greatest = DC_MAX(greatest, values[i]);
        store_bytes(out + i * width, values[i], width);
    }
    widen(bounds, least, greatest);
}

static void store_booleans(const char *values, size_t count, char *out, dc_parquet_bounds *bounds)
{
    memcpy(out, values, count);
    widen(bounds, !memchr(values, 0, count), memchr(values, 1, count) != NULL);
}

static void store_reals(const void *values, size_t count, size_t width, char *out,
                        dc_parquet_bounds *bounds)
{
    memcpy(out, values, count * width);
    double least = bounds->has_values ? bounds->reals[0] : INFINITY;
    double greatest = bounds->has_values ? bounds->reals[1] : -INFINITY;
    bool has_nan = bounds->has_nan;
    for (size_t i = 0; i < count; i++) {
        double value =
            width == sizeof(float) ? ((const float *)values)[i] : ((const double *)values)[i];
        has_nan |= isnan(value) != 0;
        least = DC_MIN(value, least);
        greatest = DC_MAX(value, greatest);
    }
    *bounds = (dc_parquet_bounds){true, has_nan, .reals = {least, greatest}};
}

/* INT96 has no order, and so no bounds. */
static void store_int96(const dc_parquet_write_settings *settings, const dc_timestamp *values,
                        size_t count, char *restrict out)
{
    for (size_t i = 0; i < count; i++, out += DC_PARQUET_INT96_BYTES) {
        dc_timestamp time = values[i];
        if (settings->zone || time.seconds < DC_PARQUET_YEAR_1900_SECONDS)
            time.seconds = dc_parquet_int96_seconds(settings, time.seconds);
        uint64_t seconds =
            (uint64_t)(time.seconds + (int64_t)DC_PARQUET_EPOCH_JULIAN_DAY * DC_DAY_SECONDS);
        dc_store_le(out, seconds % DC_DAY_SECONDS * DC_SECOND_NANOS + (uint64_t)time.nanos, 8);
        dc_store_le(out + 8, seconds / DC_DAY_SECONDS, 4);
    }
}

/* Days of the hybrid calendar, or timestamps in units. */
static void store_counts(const dc_parquet_write_settings *settings, const dc_parquet_shape *shape,
                         const void *values, size_t count, char *out, dc_parquet_bounds *bounds)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t stored;
        if (shape->unit) {
            dc_timestamp time = ((const dc_timestamp *)values)[i];
            dc_parquet_count_units(settings, shape->type->kind, shape->unit, time, &stored);
        } else {
            stored = dc_parquet_stored_day(settings, ((const int64_t *)values)[i]);
        }
        least = DC_MIN(least, stored);
        greatest = DC_MAX(greatest, stored);
        dc_store_le(out + i * shape->width, (uint64_t)stored, 8);
    }
    widen(bounds, least, greatest);
}

void dc_parquet_store(const dc_parquet_write_settings *settings, const dc_parquet_shape *shape,
                      const void *values, size_t count, char *out, dc_parquet_bounds *bounds)
{
    const dc_type *type = shape->type;
    if (type->kind == DC_BOOLEAN)
        store_booleans(values, count, out, bounds);
    else if (dc_kind_is_real(type->kind))
        store_reals(values, count, shape->width, out, bounds);
    else if (shape->physical == DC_PARQUET_INT96)
        store_int96(settings, values, count, out);
    else if (shape->unit || (type->kind == DC_DATE && settings->hybrid))
        store_counts(settings, shape, values, count, out, bounds);
    else if (type->precision > DC_DECIMAL64_MAX_DIGITS)
        store_wide(values, count, width_of(shape), out, bounds);
    else
        store_narrow(shape, values, count, out, bounds);
}

static dc_status keep_text(dc_buf *kept, dc_slice text, dc_error *err)
{
    kept->size = 0;
    return dc_buf_append(kept, text.data, DC_MIN(text.size, DC_PARQUET_MAX_BOUND_BYTES + 1), err);
}

dc_status dc_parquet_bound_texts(dc_parquet_bounds *bounds, const dc_slice *values, size_t count,
                                 dc_error *err)
{
    if (count == 0) return DC_OK;
    dc_buf *texts = bounds->texts;
    dc_slice least = bounds->has_values ? dc_buf_slice(&texts[0]) : values[0];
    dc_slice greatest = bounds->has_values ? dc_buf_slice(&texts[1]) : values[0];
    uint64_t least_head = dc_string_head(least), greatest_head = dc_string_head(greatest);
    for (size_t i = 0; i < count; i++) {
        uint64_t head = dc_string_head(values[i]);
        if (head <= least_head && dc_string_compare(values[i], least) < 0) {
            least = values[i];
            least_head = head;
        }
        if (head >= greatest_head && dc_string_compare(values[i], greatest) > 0) {
            greatest = values[i];
            greatest_head = head;
        }
    }
    bounds->has_values = true;
    if (least.data != texts[0].data) DC_TRY(keep_text(&texts[0], least, err));
    return greatest.data != texts[1].data ? keep_text(&texts[1], greatest, err) : DC_OK;
}

/* Readers disagree on where NaN sorts. Zero is bounded by both its signs. */
bool dc_parquet_bound(const dc_parquet_bounds *bounds, const dc_parquet_shape *shape, size_t which,
                      char room[DC_PARQUET_MAX_WIDTH], dc_slice *out)
{
    *out = (dc_slice){room, width_of(shape)};
    if (dc_kind_is_real(shape->type->kind)) {
        double real = bounds->reals[which] != 0 ? bounds->reals[which] : which ? 0.0 : -0.0;
        float single = (float)real;
        memcpy(room, shape->type->kind == DC_FLOAT ? (void *)&single : &real, out->size);
    } else if (shape->physical < DC_PARQUET_BYTES) {
        dc_store_le(room, (uint64_t)bounds->integers[which], 8);
    } else if (shape->type->kind == DC_DECIMAL) {
        store_bytes(room, bounds->integers[which], out->size);
        if (shape->physical == DC_PARQUET_BYTES) *out = dc_parquet_trim_sign(*out);
    } else {
        *out = dc_buf_slice(&bounds->texts[which]);
    }
    return bounds->has_values && !bounds->has_nan &&
           DC_MAX(bounds->texts[0].size, bounds->texts[1].size) <= DC_PARQUET_MAX_BOUND_BYTES;
}

void dc_parquet_bounds_release(dc_parquet_bounds *bounds)
{
    dc_buf_release(&bounds->texts[0]);
    dc_buf_release(&bounds->texts[1]);
    *bounds = (dc_parquet_bounds){0};
}
