#include "format/text/prefilter.h"

#include "base/cpu.h"

void dc_byte_set_add(dc_byte_set *set, char byte)
{
    uint8_t *group = &set->high[(uint8_t)byte >> 4];
    if (*group == 0) *group = (uint8_t)(1U << (set->groups++ % 8));
    set->low[byte & 0x0F] |= *group;
}

static inline bool caught_by_outline(const dc_text_prefilter *prefilter, dc_slice value)
{
    if (value.size == 0) return true;
    bool lookalike =
        value.size == prefilter->lookalike.size && value.data[0] == *prefilter->lookalike.data;
    return lookalike | prefilter->at_edge[(uint8_t)value.data[0]] |
           prefilter->at_edge[(uint8_t)value.data[value.size - 1]];
}

size_t dc_text_prefilter_run_plain(const dc_text_prefilter *prefilter, const dc_column *column,
                                   uint32_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < column->rows; row++) {
        if (dc_column_is_null(column, row)) continue;
        dc_slice value = DC_VALUES(column, dc_slice)[row];
        bool caught = caught_by_outline(prefilter, value);
        for (size_t i = 0; i < value.size && !caught; i++)
            caught = dc_byte_set_has(&prefilter->anywhere, value.data[i]);
        if (caught) rows[count++] = (uint32_t)row;
    }
    return count;
}

#ifdef DC_AVX2
#include <immintrin.h>

DC_AVX2 static inline uint32_t members(__m256i low, __m256i high, const char *text)
{
    const __m256i nibble = _mm256_set1_epi8(0x0F);
    __m256i bytes = _mm256_loadu_si256((const void *)text);
    __m256i shared = _mm256_and_si256(
        _mm256_shuffle_epi8(low, _mm256_and_si256(bytes, nibble)),
        _mm256_shuffle_epi8(high, _mm256_and_si256(_mm256_srli_epi16(bytes, 4), nibble)));
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(shared, _mm256_setzero_si256()));
}

DC_AVX2 static size_t sift_avx2(const dc_text_prefilter *prefilter, const dc_column *column,
                                uint32_t *rows)
{
    const __m256i low =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)prefilter->anywhere.low));
    const __m256i high =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)prefilter->anywhere.high));
    const dc_slice *values = DC_VALUES(column, dc_slice);
    size_t count = 0;
    for (size_t first = 0; first < column->rows; first += 32) {
        uint32_t present =
            _bzhi_u32(UINT32_MAX, (uint32_t)DC_MIN(column->rows - first, (size_t)32));
        if (column->has_nulls) {
            __m256i nulls = _mm256_loadu_si256((const void *)(column->nulls.data + first));
            present &= ~(uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(nulls, 7));
        }
        for (; present; present = _blsr_u32(present)) {
            size_t row = first + _tzcnt_u32(present);
            dc_slice rest = values[row];
            bool caught = caught_by_outline(prefilter, rest);
            for (; rest.size > 32 && !caught; rest = (dc_slice){rest.data + 32, rest.size - 32})
                caught = members(low, high, rest.data) != 0;
            if (caught || _bzhi_u32(members(low, high, rest.data), (uint32_t)rest.size))
                rows[count++] = (uint32_t)row;
        }
    }
    return count;
}
#endif

size_t dc_text_prefilter_run(const dc_text_prefilter *prefilter, const dc_column *column,
                             uint32_t *rows)
{
#ifdef DC_AVX2
    if (dc_has_avx2()) return sift_avx2(prefilter, column, rows);
#endif
    return dc_text_prefilter_run_plain(prefilter, column, rows);
}
