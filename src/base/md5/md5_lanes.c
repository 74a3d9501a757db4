#include "base/md5/md5_lanes.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* GCC would reorder the sums, and put one more addition on the chain that each step waits for. */
#ifndef __clang__
#pragma GCC optimize("no-tree-reassoc")
#endif

enum {
    BLOCK = 64,
    WORDS = BLOCK / 4,
};

typedef uint32_t lanes_4 __attribute__((vector_size(16)));
typedef uint32_t lanes_8 __attribute__((vector_size(32)));
typedef uint32_t lanes_16 __attribute__((vector_size(64)));

static const uint32_t sines[] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};
static const int shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
static const size_t first_word[] = {0, 1, 5, 0}, word_stride[] = {1, 5, 3, 7};

/* Each of these sets four vectors to the four words at this offset in each lane's data. */

__attribute__((always_inline)) static inline void load_4(lanes_4 *words, const uint8_t *const *data,
                                                         size_t offset)
{
    lanes_4 rows[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        memcpy(&rows[i], data[i] + offset, sizeof(lanes_4));
    lanes_4 low = {rows[0][0], rows[1][0], rows[0][1], rows[1][1]},
            low2 = {rows[2][0], rows[3][0], rows[2][1], rows[3][1]};
    lanes_4 high = {rows[0][2], rows[1][2], rows[0][3], rows[1][3]},
            high2 = {rows[2][2], rows[3][2], rows[2][3], rows[3][3]};
    words[0] = (lanes_4){low[0], low[1], low2[0], low2[1]};
    words[1] = (lanes_4){low[2], low[3], low2[2], low2[3]};
    words[2] = (lanes_4){high[0], high[1], high2[0], high2[1]};
    words[3] = (lanes_4){high[2], high[3], high2[2], high2[3]};
}

#define TRANSFORM transform_4
#define VECTOR lanes_4
#define LANES MD5_LANES
#define LOAD load_4
#define TARGET
#include "base/md5/md5_steps.h"

#ifdef __x86_64__
__attribute__((always_inline, target("avx2"))) static inline void
load_8(lanes_8 *words, const uint8_t *const *data, size_t offset)
{
    __m256i rows[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        rows[i] = _mm256_loadu2_m128i((const void *)(data[4 + i] + offset),
                                      (const void *)(data[i] + offset));
    __m256i low = _mm256_unpacklo_epi32(rows[0], rows[1]),
            low2 = _mm256_unpacklo_epi32(rows[2], rows[3]);
    __m256i high = _mm256_unpackhi_epi32(rows[0], rows[1]),
            high2 = _mm256_unpackhi_epi32(rows[2], rows[3]);
    words[0] = (lanes_8)_mm256_unpacklo_epi64(low, low2);
    words[1] = (lanes_8)_mm256_unpackhi_epi64(low, low2);
    words[2] = (lanes_8)_mm256_unpacklo_epi64(high, high2);
    words[3] = (lanes_8)_mm256_unpackhi_epi64(high, high2);
}

#define TRANSFORM transform_8
#define VECTOR lanes_8
#define LANES MD5_LANES
#define LOAD load_8
#define TARGET __attribute__((target("avx2")))
#include "base/md5/md5_steps.h"

__attribute__((always_inline, target("avx512f"))) static inline void
load_16(lanes_16 *words, const uint8_t *const *data, size_t offset)
{
    __m512i rows[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        rows[i] = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(data[i] + offset)));
#pragma GCC unroll 3
        for (size_t j = 1; j < 4; j++)
            rows[i] = _mm512_mask_broadcast_i32x4(
                rows[i], (__mmask16)(15 << 4 * j),
                _mm_loadu_si128((const void *)(data[4 * j + i] + offset)));
    }
    __m512i low = _mm512_unpacklo_epi32(rows[0], rows[1]),
            low2 = _mm512_unpacklo_epi32(rows[2], rows[3]);
    __m512i high = _mm512_unpackhi_epi32(rows[0], rows[1]),
            high2 = _mm512_unpackhi_epi32(rows[2], rows[3]);
    words[0] = (lanes_16)_mm512_unpacklo_epi64(low, low2);
    words[1] = (lanes_16)_mm512_unpackhi_epi64(low, low2);
    words[2] = (lanes_16)_mm512_unpacklo_epi64(high, high2);
    words[3] = (lanes_16)_mm512_unpackhi_epi64(high, high2);
}

#define TRANSFORM transform_16
#define VECTOR lanes_16
#define LANES MD5_LANES
#define LOAD load_16
#define TARGET __attribute__((target("avx512f")))
#include "base/md5/md5_steps.h"

/* One vector's steps wait for each other, which leaves time for a second's. */
#define TRANSFORM transform_16_twice
#define VECTOR lanes_16
#define LANES MD5_MAX_LANES
#define LOAD load_16
#define TARGET __attribute__((target("avx512f")))
#include "base/md5/md5_steps.h"
#endif

size_t md5_transforms(struct md5_transform transforms[MD5_MAX_TRANSFORMS])
{
    size_t count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        transforms[count++] = (struct md5_transform){transform_16_twice, MD5_MAX_LANES};
        transforms[count++] = (struct md5_transform){transform_16, MD5_LANES};
    }
    if (__builtin_cpu_supports("avx2"))
        transforms[count++] = (struct md5_transform){transform_8, MD5_LANES};
#endif
    transforms[count++] = (struct md5_transform){transform_4, MD5_LANES};
    return count;
}
