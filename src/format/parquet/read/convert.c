#include "format/parquet/read/convert.h"

#include <math.h>

#include "base/utf8.h"
#include "format/columns.h"

void dc_parquet_note_overflow(const dc_parquet_conversion *work, size_t index)
{
    const char *type = dc_type_name(&work->leaf->type, &work->flaws->text);
    work->flaws->lost |= !type;
    dc_notes_dirty(work->flaws, index, 0, "the stored value does not fit its own type, %s",
                   type ? type : "");
}

static void convert_int32(const dc_parquet_conversion *work)
{
    const int32_t *stored = (const void *)work->values;
    int64_t *restrict out = DC_VALUES(work->column, int64_t);
    int64_t mask = work->leaf->is_unsigned ? (int64_t)UINT32_MAX : -1;
    for (size_t i = 0, count = work->count; i < count; i++) out[i] = stored[i] & mask;

    dc_kind kind = work->leaf->type.kind;
    if (kind == DC_INT64 || (kind == DC_INT32 && !work->leaf->is_unsigned)) return;
    int64_t largest = kind == DC_INT8 ? INT8_MAX : kind == DC_INT16 ? INT16_MAX : INT32_MAX;
    for (size_t i = 0; i < work->count; i++)
        if (out[i] > largest || out[i] < -largest - 1) dc_parquet_note_overflow(work, i);
}

/* A sign, five bits of exponent and ten of fraction. */
static float widen_float16(unsigned bits)
{
    int exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
    float magnitude = exponent == 0x1F ? (fraction ? NAN : INFINITY)
                      : exponent == 0  ? ldexpf((float)fraction, -24)
                                       : ldexpf((float)(fraction | 0x400), exponent - 25);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static void convert_float16(const dc_parquet_conversion *work)
{
    float *out = DC_VALUES(work->column, float);
    for (size_t i = 0; i < work->count; i++)
        out[i] = widen_float16((unsigned)dc_load_le(work->values + 2 * i, 2));
}

static dc_status convert_uuids(const dc_parquet_conversion *work, dc_error *err)
{
    for (size_t i = 0; i < work->count; i++) {
        const char *bytes = dc_parquet_bytes_at(work, i).data;
        const char *text = dc_arena_printf(
            &work->column->heap, "%08x-%04x-%04x-%04x-%04x%08x", (unsigned)dc_load_be(bytes, 4),
            (unsigned)dc_load_be(bytes + 4, 2), (unsigned)dc_load_be(bytes + 6, 2),
            (unsigned)dc_load_be(bytes + 8, 2), (unsigned)dc_load_be(bytes + 10, 2),
            (unsigned)dc_load_be(bytes + 12, 4));
        if (!text) return dc_fail_memory(err);
        DC_VALUES(work->column, dc_slice)[i] = dc_slice_of(text);
    }
    return DC_OK;
}

static void convert_bytes(const dc_parquet_conversion *work)
{
    dc_slice *out = DC_VALUES(work->column, dc_slice);
    if (work->leaf->physical == DC_PARQUET_BYTES)
        memcpy(out, work->values, work->count * sizeof *out);
    else
        for (size_t i = 0; i < work->count; i++) out[i] = dc_parquet_bytes_at(work, i);

    if (work->leaf->type.kind == DC_BINARY || work->is_utf8) return;
    for (size_t i = 0; i < work->count; i++) {
        if (dc_utf8_valid(out[i])) continue;
        dc_note note = dc_note_not_utf8;
        note.row = (uint32_t)i;
        dc_notes_add(work->flaws, note);
    }
}

dc_status dc_parquet_convert(const dc_parquet_conversion *work, dc_error *err)
{
    const dc_parquet_node *leaf = work->leaf;
    dc_kind kind = leaf->type.kind;
    if (kind == DC_DECIMAL || kind == DC_NUMERIC) return dc_parquet_convert_decimals(work, err);
    if (leaf->logical == DC_PARQUET_IS_UUID) return convert_uuids(work, err);
    if (dc_kind_is_temporal(kind))
        dc_parquet_convert_times(work);
    else if (kind == DC_STRING || kind == DC_BINARY)
        convert_bytes(work);
    else if (leaf->physical == DC_PARQUET_INT32)
        convert_int32(work);
    else if (leaf->logical == DC_PARQUET_IS_FLOAT16)
        convert_float16(work);
    else
        memcpy(work->column->values.data, work->values, work->count * leaf->width);
    return DC_OK;
}
