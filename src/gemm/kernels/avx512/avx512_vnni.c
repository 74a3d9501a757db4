/* int8 on AVX-512 VNNI, which multiplies unsigned bytes of B by signed bytes of A. */
#include <stdint.h>

/* Unsigned, so that sums wrap. */
typedef uint32_t lane;

#include "gemm/kernels/avx512/avx512.h"

#define K_PER_LANE 4
#define TILE_ROWS 6
#define TILE_VECS 4
#define NARROW_ROWS 8
#define DOT_ROWS 4
#define B_OFFSET 0x80808080U

ALWAYS_INLINE vec vec_madd(vec a, vec b, vec sum)
{
    return (vec)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)b, (__m512i)a);
}

#include "gemm/kernels/avx512/avx512_elements.h"
#include "gemm/kernels/loops/kernel_loops.h"

const struct gemm_kernel gemm_avx512_vnni = {
    .name = "avx512-vnni-i8-6x64",
    .element = GEMM_I8,
    .correct_rows = kernel_correct_rows,
    .unpacked = &kernel_unpacked,
    KERNEL_LOOPS,
};
