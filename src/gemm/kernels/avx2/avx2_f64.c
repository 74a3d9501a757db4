/* float64 on AVX2: 12 of the 16 registers hold sums. */

typedef double lane;

#include "gemm/kernels/avx2/avx2.h"

#define K_PER_LANE 1
#define TILE_ROWS 6
#define TILE_VECS 2
#define NARROW_ROWS 6
#define MIN_STEPS 2
#define DOT_ROWS 2

ALWAYS_INLINE vec vec_madd(vec a, vec b, vec sum)
{
    return _mm256_fmadd_pd(a, b, sum);
}

#define SPLAT "vbroadcastsd"
#define MADD "vfmadd231pd"
#define LANE "8"
#include "gemm/kernels/avx2/avx2_steps.h"
#include "gemm/kernels/loops/kernel_loops.h"

const struct gemm_kernel gemm_avx2_f64 = {
    .name = "avx2-f64-6x8",
    .element = GEMM_F64,
    KERNEL_LOOPS,
};
