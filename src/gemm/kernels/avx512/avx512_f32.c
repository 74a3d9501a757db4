/* float32 on AVX-512: 24 of the 32 registers hold sums. */

typedef float lane;

#include "gemm/kernels/avx512/avx512.h"

#define K_PER_LANE 1
#define TILE_ROWS 6
#define TILE_VECS 4
#define NARROW_ROWS 8
#define SHALLOW_DEPTH 6
#define DOT_ROWS 6

ALWAYS_INLINE vec vec_madd(vec a, vec b, vec sum)
{
    return _mm512_fmadd_ps(a, b, sum);
}

#define HAS_PERMUTE

ALWAYS_INLINE vec vec_permute(vec x, words indexes)
{
    return (vec)_mm512_permutexvar_epi32((__m512i)indexes, (__m512i)x);
}

#include "gemm/kernels/loops/kernel_loops.h"

const struct gemm_kernel gemm_avx512_f32 = {
    .name = "avx512-f32-6x64",
    .element = GEMM_F32,
    KERNEL_LOOPS,
};
