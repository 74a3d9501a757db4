/* bfloat16 on AVX-512 BF16. The instruction takes subnormal inputs and sums as zero. */

typedef float lane;

#include "gemm/kernels/avx512/avx512.h"

#define K_PER_LANE 2
#define TILE_ROWS 6
#define TILE_VECS 4
#define NARROW_ROWS 8
#define DOT_ROWS 6

ALWAYS_INLINE vec vec_madd(vec a, vec b, vec sum)
{
    return _mm512_dpbf16_ps(sum, (__m512bh)b, (__m512bh)a);
}

#include "gemm/kernels/avx512/avx512_elements.h"
#include "gemm/kernels/loops/kernel_loops.h"

const struct gemm_kernel gemm_avx512_bf16 = {
    .name = "avx512-bf16-6x64",
    .element = GEMM_BF16,
    .unpacked = &kernel_unpacked,
    KERNEL_LOOPS,
};
