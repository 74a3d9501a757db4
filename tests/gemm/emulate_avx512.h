/* Included ahead of an AVX-512 kernel's source, to turn its intrinsics into code for AVX2. */
#ifndef PT2SCOPE_TESTS_GEMM_EMULATE_AVX512_H
#define PT2SCOPE_TESTS_GEMM_EMULATE_AVX512_H

/* The real header comes first, so that the kernel's own include of it does nothing. */
#include <immintrin.h>
#include <string.h>

/* All of SIMDe's AVX-512 takes several times longer to compile. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512/setzero.h> /* insert.h needs it, but does not include it */

#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/dpbf16.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/extract.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/insert.h>
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/set.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/set4.h>
#include <simde/x86/avx512/shuffle.h>
#include <simde/x86/avx512/unpackhi.h>
#include <simde/x86/avx512/unpacklo.h>

/* The kernels' masks select the first elements. With memcpy, a sanitizer sees every access. */
static __attribute__((noinline, unused)) __m512i load_first(uint64_t mask, size_t size,
                                                            const void *from)
{
    __m512i value = {0};
    memcpy(&value, from, size * (size_t)__builtin_popcountll(mask));
    return value;
}

static __attribute__((noinline, unused)) void store_first(void *to, uint64_t mask,
                                                          const void *words)
{
    memcpy(to, words, 4 * (size_t)__builtin_popcountll(mask));
}

static __attribute__((noinline, unused)) __m512i shuffle_segments(__m512i x, __m512i y, int order)
{
    __m512i value;
    for (size_t i = 0; i < 4; i++) {
        size_t segment = (order >> 2 * i) & 3;
        memcpy((char *)&value + 16 * i, (const char *)(i < 2 ? &x : &y) + 16 * segment, 16);
    }
    return value;
}

static __attribute__((noinline, unused)) __m512i pick_elements(__m512i x, __m512i order, __m512i y,
                                                               size_t size)
{
    __m512i both[] = {x, y}, value;
    for (size_t at = 0; at < sizeof(value); at += size) {
        size_t from = ((const unsigned char *)&order)[at] * size % sizeof(both);
        memcpy((char *)&value + at, (const char *)both + from, size);
    }
    return value;
}

/* What SIMDe 0.7.4 lacks, is slow to compile, or gives the wrong number of parameters. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#undef _mm512_madd_epi16
#undef _mm512_shuffle_i32x4
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_shuffle_i32x4 shuffle_segments
#define _mm512_maskz_loadu_epi8(mask, from) load_first(mask, 1, from)
#define _mm512_maskz_loadu_epi32(mask, from) load_first(mask, 4, from)
#define _mm_maskz_loadu_epi8(mask, from) _mm512_castsi512_si128(load_first(mask, 1, from))
#define _mm256_maskz_loadu_epi16(mask, from) _mm512_castsi512_si256(load_first(mask, 2, from))
#define _mm512_permutex2var_epi16(x, order, y) pick_elements(x, order, y, 2)
#define _mm512_permutex2var_epi32(x, order, y) pick_elements(x, order, y, 4)
#define _mm512_mask_storeu_epi32(to, mask, value) store_first(to, mask, (__m512i[]){value})
#define _mm_mask_storeu_epi32(to, mask, value) store_first(to, mask, (__m128i[]){value})
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
