/* Decimals to text, 32 digits at a time. Each value has a slot of its own, in which the point's
 * place does not depend on its digits: zeros lead the whole part. Its text is a slice of that. */
#include "base/cpu.h"
#include "types/cast/kernel.h"
#include "types/decimal.h"
#include "types/divide.h"

#ifdef DC_AVX2
#include <immintrin.h>

enum {
    WHOLE_PLACES = 16, /* the first is left for a sign */
    VECTOR_SCALE = 15, /* the fraction digits that follow them and the point in one vector */
    MAX_SCALE = 18,
    NARROW_SLOT_BYTES = 35, /* a vector, and the three more digits that 64 bits can have */
    STEP_VALUES = 64,
};

/* dc_digits_split on four values at once. */
DC_AVX2 static inline __m256i split_digits(__m256i values)
{
    __m256i high = _mm256_srli_epi64(_mm256_mul_epu32(values, _mm256_set1_epi64x(0xD1B71759)), 45);
    __m256i low = _mm256_sub_epi64(values, _mm256_mul_epu32(high, _mm256_set1_epi64x(10000)));
    __m256i fours = _mm256_or_si256(high, _mm256_slli_epi64(low, 32));
    high = _mm256_srli_epi16(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5243)), 3);
    low = _mm256_sub_epi16(fours, _mm256_mullo_epi16(high, _mm256_set1_epi16(100)));
    __m256i pairs = _mm256_or_si256(high, _mm256_slli_epi32(low, 16));
    high = _mm256_mulhi_epu16(pairs, _mm256_set1_epi16(6554));
    low = _mm256_sub_epi16(pairs, _mm256_mullo_epi16(high, _mm256_set1_epi16(10)));
    return _mm256_or_si256(high, _mm256_slli_epi16(low, 8));
}

DC_AVX2 DC_INLINE __m128i eights(uint64_t value)
{
    return _mm_set_epi64x((int64_t)(value % DC_E8), (int64_t)(value / DC_E8));
}

/* `parts` are the whole part's and the fraction's digits, eight to each. Returns the text. */
DC_AVX2 DC_INLINE dc_slice fill_slot(char *slot, __m256i parts, bool negative, int scale)
{
    __m256i digits = split_digits(parts);
    const int64_t zeros = (int64_t)DC_EACH_BYTE('0');
    __m256i shape = _mm256_set_epi64x(zeros, zeros - '0' + '.', zeros, zeros);
    _mm256_storeu_si256((void *)slot, _mm256_or_si256(digits, shape));
    uint32_t is_zero =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(digits, _mm256_setzero_si256()));
    char *start = slot + __builtin_ctz(~is_zero | 1U << (WHOLE_PLACES - 1));
    start[-1] = '-';
    start -= negative;
    return (dc_slice){start, (size_t)(slot + WHOLE_PLACES + (scale > 0) + scale - start)};
}

/* Up to 16 digits need no division by the scale: the fraction is stored again, one place on. */
DC_AVX2 DC_INLINE dc_slice print_short(char *slot, bool negative, uint64_t magnitude, int scale)
{
    const __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const int whole_places = WHOLE_PLACES - scale;
    __m128i digits =
        _mm256_castsi256_si128(split_digits(_mm256_zextsi128_si256(eights(magnitude))));
    __m128i text = _mm_or_si128(digits, _mm_set1_epi8('0'));
    char *first = slot + 1, *point = first + whole_places;
    _mm_storeu_si128((void *)first, text);
    _mm_storeu_si128(
        (void *)(point + 1),
        _mm_shuffle_epi8(text, _mm_add_epi8(places, _mm_set1_epi8((char)whole_places))));
    *point = '.';

    uint32_t is_zero = (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(digits, _mm_setzero_si128()));
    char *start = first + __builtin_ctz(~is_zero | 1U << (whole_places - 1));
    start[-1] = '-';
    start -= negative;
    return (dc_slice){start, (size_t)(point + (scale > 0) + scale - start)};
}

DC_AVX2 DC_INLINE dc_slice print_value(char *slot, dc_int128 value, dc_uint128 magnitude, int scale)
{
    if (magnitude < DC_E8 * DC_E8) return print_short(slot, value < 0, (uint64_t)magnitude, scale);
    if (magnitude >= dc_pow10_128[WHOLE_PLACES - 1 + scale])
        return (dc_slice){slot, (size_t)(dc_decimal_print(slot, value, scale) - slot)};
    uint64_t fraction;
    uint64_t whole = dc_divide_narrow(magnitude, scale, &fraction);
    fraction *= dc_pow10_64[VECTOR_SCALE - scale];
    return fill_slot(slot, _mm256_set_m128i(eights(fraction), eights(whole)), value < 0, scale);
}

DC_INLINE dc_int128 value_at(const void *values, size_t row, bool wide)
{
    return wide ? ((const dc_int128 *)values)[row] : ((const int64_t *)values)[row];
}

DC_INLINE dc_uint128 magnitude_of(dc_int128 value)
{
    dc_int128 sign = value >> 127;
    return (dc_uint128)((value ^ sign) - sign);
}

DC_AVX2 DC_INLINE size_t print_column(const dc_kernel *kernel, const dc_column *in, dc_column *out,
                                      const uint32_t *rows, size_t count, bool wide)
{
    const void *values = in->values.data;
    dc_slice *texts = DC_VALUES(out, dc_slice);
    int scale = in->type->scale;
    size_t slot_size = wide ? DC_DECIMAL_TEXT_SIZE : NARROW_SLOT_BYTES;
    char *slot = kernel->text;
    for (size_t i = 0; i < count; i++) {
        size_t row = rows[i];
        dc_int128 value = value_at(values, row, wide);
        dc_uint128 magnitude = magnitude_of(value);
        texts[row] = print_value(slot, value, wide ? magnitude : (uint64_t)magnitude, scale);
        slot += slot_size;
    }
    return 0;
}

DC_AVX2 static size_t print_narrow(const dc_kernel *kernel, const dc_column *in, dc_column *out,
                                   uint32_t *rows, size_t count)
{
    return print_column(kernel, in, out, rows, count, false);
}

DC_AVX2 static size_t print_wide(const dc_kernel *kernel, const dc_column *in, dc_column *out,
                                 uint32_t *rows, size_t count)
{
    return print_column(kernel, in, out, rows, count, true);
}

/* A value with more fraction digits than a vector holds, on its way to text. */
typedef struct long_value {
    uint64_t whole;
    uint64_t fraction; /* at MAX_SCALE */
    uint64_t parts[4]; /* for fill_slot */
    uint32_t last;     /* the text of the three digits that follow those */
    bool negative;
    bool too_large; /* for a slot, and then the other fields mean nothing */
} long_value;

DC_INLINE void split_long_value(long_value *value)
{
    uint64_t first = value->fraction / (1000 * DC_E8), most = value->fraction / 1000;
    value->parts[0] = value->whole / DC_E8;
    value->parts[1] = value->whole % DC_E8;
    value->parts[2] = first;
    value->parts[3] = most - first * DC_E8;
    uint32_t last = (uint32_t)(value->fraction - most * 1000);
    uint32_t hundreds = last * 41 >> 12, tens = last * 205 >> 11; /* exact below 1000 */
    value->last = hundreds | (tens - 10 * hundreds) << 8 | (last - 10 * tens) << 16 | 0x303030;
}

/* Three short loops take a third less time than one long one, whose steps wait for each other. */
DC_AVX2 static size_t print_long(const dc_kernel *kernel, const dc_column *in, dc_column *out,
                                 uint32_t *rows, size_t count)
{
    const void *values = in->values.data;
    dc_slice *texts = DC_VALUES(out, dc_slice);
    const int scale = in->type->scale;
    const bool wide = in->type->precision > DC_DECIMAL64_MAX_DIGITS;
    char *slot = kernel->text;
    for (size_t step; count > 0; rows += step, count -= step) {
        step = DC_MIN(count, (size_t)STEP_VALUES);
        long_value split[STEP_VALUES];
        for (size_t i = 0; i < step; i++) {
            dc_int128 value = value_at(values, rows[i], wide);
            dc_uint128 magnitude = magnitude_of(value);
            uint64_t fraction;
            split[i].negative = value < 0;
            split[i].too_large = magnitude >= dc_pow10_128[WHOLE_PLACES - 1 + scale];
            split[i].whole = dc_divide_narrow(magnitude, scale, &fraction);
            split[i].fraction = fraction * dc_pow10_64[MAX_SCALE - scale];
        }
        for (size_t i = 0; i < step; i++) split_long_value(&split[i]);
        for (size_t i = 0; i < step; i++, slot += DC_DECIMAL_TEXT_SIZE) {
            if (split[i].too_large) {
                char *end = dc_decimal_print(slot, value_at(values, rows[i], wide), scale);
                texts[rows[i]] = (dc_slice){slot, (size_t)(end - slot)};
                continue;
            }
            __m256i parts = _mm256_loadu_si256((const void *)split[i].parts);
            dc_store_le(slot + sizeof parts, split[i].last, 4);
            texts[rows[i]] = fill_slot(slot, parts, split[i].negative, scale);
        }
    }
    return 0;
}
#endif

dc_kernel_run *dc_decimal_printer_avx2(const dc_type *from)
{
#ifdef DC_AVX2
    if (dc_has_avx2() && from->scale <= VECTOR_SCALE)
        return from->precision > DC_DECIMAL64_MAX_DIGITS ? print_wide : print_narrow;
    if (dc_has_avx2() && from->scale <= MAX_SCALE) return print_long;
#endif
    return NULL;
}
