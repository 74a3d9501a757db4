/* The vector operations of AVX-512 F, BW and VL, for the `lane` that the including file has
 * defined. */
#ifndef PT2SCOPE_GEMM_KERNELS_AVX512_AVX512_H
#define PT2SCOPE_GEMM_KERNELS_AVX512_AVX512_H

#include <immintrin.h>

#define VEC_BYTES 64
#include "gemm/kernels/loops/vector.h"

typedef __mmask16 part;
typedef int32_t words __attribute__((vector_size(VEC_BYTES)));

ALWAYS_INLINE part first_lanes(size_t count)
{
    return (part)((1U << (count * sizeof(lane) / 4)) - 1);
}

ALWAYS_INLINE vec vec_load_lanes(const void *from, part lanes)
{
    return (vec)_mm512_maskz_loadu_epi32(lanes, from);
}

ALWAYS_INLINE void vec_store_lanes(void *to, vec value, part lanes)
{
    _mm512_mask_storeu_epi32(to, lanes, (__m512i)value);
}

ALWAYS_INLINE vec vec_load_bytes(const void *from, size_t bytes)
{
    return (vec)_mm512_maskz_loadu_epi8(~UINT64_C(0) >> (VEC_BYTES - bytes), from);
}

ALWAYS_INLINE __m128i load_segment(const char *from, size_t bytes)
{
    if (__builtin_constant_p(bytes) && bytes == SEGMENT_BYTES)
        return _mm_loadu_si128((const __m128i *)from);
    return _mm_maskz_loadu_epi8((__mmask16)((1U << bytes) - 1), from);
}

ALWAYS_INLINE vec vec_load_segments(const char *from, size_t stride, size_t bytes)
{
    __m512i x = _mm512_castsi128_si512(load_segment(from, bytes));
    x = _mm512_inserti32x4(x, load_segment(from + stride, bytes), 1);
    x = _mm512_inserti32x4(x, load_segment(from + 2 * stride, bytes), 2);
    return (vec)_mm512_inserti32x4(x, load_segment(from + 3 * stride, bytes), 3);
}

/* GCC would fuse the store with an extraction, and that form faults on masked lanes too. */
ALWAYS_INLINE void store_segment(char *to, __m128i segment, part lanes)
{
    IN_REGISTER(segment);
    _mm_mask_storeu_epi32(to, (__mmask8)lanes, segment);
}

ALWAYS_INLINE void vec_store_segments(char *to, size_t stride, vec value, part lanes)
{
    __m512i x = (__m512i)value;
    store_segment(to, _mm512_castsi512_si128(x), lanes);
    store_segment(to + stride, _mm512_extracti32x4_epi32(x, 1), lanes);
    store_segment(to + 2 * stride, _mm512_extracti32x4_epi32(x, 2), lanes);
    store_segment(to + 3 * stride, _mm512_extracti32x4_epi32(x, 3), lanes);
}

ALWAYS_INLINE vec vec_splat(const void *from)
{
    if (sizeof(lane) == 8) {
        double value;
        memcpy(&value, from, sizeof(value));
        return (vec)_mm512_set1_pd(value);
    }
    float value;
    memcpy(&value, from, sizeof(value));
    return (vec)_mm512_set1_ps(value);
}

ALWAYS_INLINE vec vec_zip_low(vec x, vec y)
{
    return (vec)(sizeof(lane) == 8 ? _mm512_unpacklo_epi64((__m512i)x, (__m512i)y)
                                   : _mm512_unpacklo_epi32((__m512i)x, (__m512i)y));
}

ALWAYS_INLINE vec vec_zip_high(vec x, vec y)
{
    return (vec)(sizeof(lane) == 8 ? _mm512_unpackhi_epi64((__m512i)x, (__m512i)y)
                                   : _mm512_unpackhi_epi32((__m512i)x, (__m512i)y));
}

ALWAYS_INLINE vec vec_even_segments(vec x, vec y)
{
    return (vec)_mm512_shuffle_i32x4((__m512i)x, (__m512i)y, 0x88);
}

ALWAYS_INLINE vec vec_odd_segments(vec x, vec y)
{
    return (vec)_mm512_shuffle_i32x4((__m512i)x, (__m512i)y, 0xdd);
}

ALWAYS_INLINE vec vec_zip_elements(vec x, vec y, size_t size, bool is_high)
{
    __m512i a = (__m512i)x, b = (__m512i)y;
    if (size == 1)
        return (vec)(is_high ? _mm512_unpackhi_epi8(a, b) : _mm512_unpacklo_epi8(a, b));
    return (vec)(is_high ? _mm512_unpackhi_epi16(a, b) : _mm512_unpacklo_epi16(a, b));
}

ALWAYS_INLINE vec vec_distribute(vec x, size_t parts)
{
    __m512i order = parts == 2
                        ? _mm512_set_epi32(15, 14, 7, 6, 13, 12, 5, 4, 11, 10, 3, 2, 9, 8, 1, 0)
                        : _mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0);
    return (vec)_mm512_permutexvar_epi32(order, (__m512i)x);
}

#endif
