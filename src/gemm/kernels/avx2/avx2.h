/* The vector operations of AVX2, for the `lane` that the including file has defined. */
#ifndef PT2SCOPE_GEMM_KERNELS_AVX2_AVX2_H
#define PT2SCOPE_GEMM_KERNELS_AVX2_AVX2_H

#include <immintrin.h>

#define VEC_BYTES 32
#include "gemm/kernels/loops/vector.h"

typedef size_t part; /* bytes */
#define PARTS_BRANCH 1

ALWAYS_INLINE part first_lanes(size_t count)
{
    return count * sizeof(lane);
}

/* Selects the 4-byte words that hold the first `bytes`. */
ALWAYS_INLINE __m256i first_words(size_t bytes)
{
    static const int32_t window[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return (__m256i)vec_load(window + 8 - (bytes + 3) / 4);
}

ALWAYS_INLINE vec vec_load_bytes(const void *from, size_t bytes)
{
    if (bytes == VEC_BYTES)
        return vec_load(from);
    return (vec)_mm256_maskload_ps(from, first_words(bytes));
}

ALWAYS_INLINE vec vec_load_lanes(const void *from, part lanes)
{
    return vec_load_bytes(from, lanes);
}

ALWAYS_INLINE vec vec_load_segments(const char *from, size_t stride, size_t bytes)
{
    if (bytes == SEGMENT_BYTES)
        return (vec)_mm256_loadu2_m128((const float *)(from + stride), (const float *)from);
    __m128i mask = _mm256_castsi256_si128(first_words(bytes));
    return (vec)_mm256_set_m128(_mm_maskload_ps((const float *)(from + stride), mask),
                                _mm_maskload_ps((const float *)from, mask));
}

/* A masked store takes dozens of cycles on some CPUs. */
ALWAYS_INLINE void vec_store_lanes(void *to, vec value, part bytes)
{
    if (bytes == VEC_BYTES) {
        vec_store(to, value);
        return;
    }
    __m128 rest = _mm256_castps256_ps128((__m256)value);
    if (bytes & 16) {
        memcpy(to, &rest, 16);
        rest = _mm256_extractf128_ps((__m256)value, 1);
    }
    if (bytes & 8) {
        memcpy((char *)to + (bytes & 16), &rest, 8);
        rest = _mm_movehl_ps(rest, rest);
    }
    if (bytes & 4)
        memcpy((char *)to + (bytes & 24), &rest, 4);
}

ALWAYS_INLINE void vec_store_segments(char *to, size_t stride, vec value, part lanes)
{
    vec_store_lanes(to, value, lanes);
    vec_store_lanes(to + stride, (vec)_mm256_permute2f128_ps((__m256)value, (__m256)value, 1),
                    lanes);
}

ALWAYS_INLINE vec vec_splat(const void *from)
{
    if (sizeof(lane) == 8) {
        double value;
        memcpy(&value, from, sizeof(value));
        return (vec)_mm256_set1_pd(value);
    }
    float value;
    memcpy(&value, from, sizeof(value));
    return (vec)_mm256_set1_ps(value);
}

ALWAYS_INLINE vec vec_zip_low(vec x, vec y)
{
    return (vec)(sizeof(lane) == 8 ? _mm256_unpacklo_epi64((__m256i)x, (__m256i)y)
                                   : _mm256_unpacklo_epi32((__m256i)x, (__m256i)y));
}

ALWAYS_INLINE vec vec_zip_high(vec x, vec y)
{
    return (vec)(sizeof(lane) == 8 ? _mm256_unpackhi_epi64((__m256i)x, (__m256i)y)
                                   : _mm256_unpackhi_epi32((__m256i)x, (__m256i)y));
}

ALWAYS_INLINE vec vec_even_segments(vec x, vec y)
{
    return (vec)_mm256_permute2x128_si256((__m256i)x, (__m256i)y, 0x20);
}

ALWAYS_INLINE vec vec_odd_segments(vec x, vec y)
{
    return (vec)_mm256_permute2x128_si256((__m256i)x, (__m256i)y, 0x31);
}

/* No kernel here has elements of one byte, or four in a lane. */
ALWAYS_INLINE vec vec_zip_elements(vec x, vec y, size_t size, bool is_high)
{
    (void)size;
    __m256i a = (__m256i)x, b = (__m256i)y;
    return (vec)(is_high ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b));
}

ALWAYS_INLINE vec vec_distribute(vec x, size_t parts)
{
    (void)parts;
    return (vec)_mm256_permute4x64_epi64((__m256i)x, 0xd8);
}

#endif
