/* float32 on AVX2: 12 of the 16 registers hold sums. */

typedef float lane;

#include "gemm/kernels/avx2/avx2.h"

#define K_PER_LANE 1
#define TILE_ROWS 6
#define TILE_VECS 2
#define NARROW_ROWS 8
#define SHALLOW_DEPTH 6
#define MIN_STEPS 2
#define DOT_ROWS 3

ALWAYS_INLINE vec vec_madd(vec a, vec b, vec sum)
{
    return _mm256_fmadd_ps(a, b, sum);
}

#define SPLAT "vbroadcastss"
#define MADD "vfmadd231ps"
#define LANE "4"
#include "gemm/kernels/avx2/avx2_steps.h"
#include "gemm/kernels/loops/kernel_loops.h"

const struct gemm_kernel gemm_avx2_f32 = {
    .name = "avx2-f32-6x16",
    .element = GEMM_F32,
    KERNEL_LOOPS,
};
