/*
 * The loops of a kernel, written once over a vector type. A kernel's file includes this after it
 * has defined:
 *
 *   lane                  the type of a sum
 *   K_PER_LANE            elements of A or B in a lane
 *   TILE_ROWS, TILE_VECS  the widest register tile, which is 2 or 4 vectors wide
 *   NARROW_ROWS           the height of narrower tiles
 *   DOT_ROWS              the most lines of A in a tile of dot products
 *   vec_madd(a, b, sum)   sum + a * b, lane by lane
 *
 * and perhaps:
 *
 *   MIN_STEPS      2 to unroll the tiles' loop; a vec_madd of two instructions would spill
 *   SHALLOW_DEPTH  the deepest B that the widest tiles keep in registers
 *   B_OFFSET       what to XOR into B's lanes, if vec_madd needs them unsigned
 *   HAS_PERMUTE    vec_permute(x, words) picks any of 16 lanes, each by the low bits of a word
 *   HAS_FOUR_STEPS four_steps_by_rows and _by_columns do that many steps of the widest tiles
 *   HAS_ELEMENTS   these fill the first `count` elements of each lane, and zero the others:
 *                  vec_load_elements from rows, vec_splat_elements from single elements, and
 *                  vec_first_elements from lanes
 *   PARTS_BRANCH   1 if loading or storing a part takes branches, which a whole tile should skip
 *
 * Its instruction set's header has defined:
 *
 *   part, first_lanes(count)               a type that selects the first lanes of a vector
 *   vec_load_lanes, vec_store_lanes        touch only that part; a load zeroes the rest
 *   vec_load_bytes                         the same by bytes, which may round up to a lane unless
 *                                          some kernel reads narrower elements in place
 *   vec_load_segments, vec_store_segments  the same for each 16-byte segment, in its own row
 *   vec_splat(pointer)                     one lane, repeated
 *   vec_zip_low, vec_zip_high              interleave the lanes of half of each segment
 *   vec_zip_elements(x, y, size, is_high)  the same for elements of 1 or 2 bytes
 *   vec_even_segments, vec_odd_segments    every other segment of x, and then of y
 *   vec_distribute(x, parts)               cut x in parts, and give each segment a share of each
 *
 * Loops over a tile have constant bounds and unroll fully, which keeps its arrays in registers.
 */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_KERNEL_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_KERNEL_LOOPS_H

#if !defined(MIN_STEPS)
#define MIN_STEPS 1
#endif
#if !defined(PARTS_BRANCH)
#define PARTS_BRANCH 0
#endif

/* Hides a value's origin. Otherwise GCC gives every address a register, and runs out of them. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

enum {
    ELEMENT_BYTES = sizeof(lane) / K_PER_LANE,
    TILE_SUMS = TILE_ROWS * TILE_VECS,
#if defined(B_OFFSET)
    OFFSET_ROWS = 1,
#else
    OFFSET_ROWS = 0,
#endif
};

ALWAYS_INLINE size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

/* Quicker than adding to zero, where lanes are single numbers. */
ALWAYS_INLINE vec vec_product(vec a, vec b)
{
    return K_PER_LANE == 1 ? a * b : vec_madd(a, b, (vec){0});
}

ALWAYS_INLINE vec vec_offset_b(vec b)
{
#if defined(B_OFFSET)
    return b ^ B_OFFSET;
#else
    return b;
#endif
}

/* What a lane of A adds to every sum because of B's offset. */
ALWAYS_INLINE vec vec_offset_product(vec a)
{
    return vec_madd(a, vec_offset_b((vec){0}), (vec){0});
}

/* A lane of A from `count` elements that lie `stride` apart. */
ALWAYS_INLINE vec splat_lane(const char *from, size_t stride, size_t count)
{
#if defined(HAS_ELEMENTS)
    return vec_splat_elements(from, stride, count);
#else
    (void)stride, (void)count;
    return vec_splat(from);
#endif
}

ALWAYS_INLINE void prefetch_lines(struct gemm_prefetch *prefetch)
{
    if (prefetch->rows == 0)
        return;
    size_t offset = prefetch->offset;
    for (size_t line = prefetch->lines; line > 0; line--) {
        __builtin_prefetch(prefetch->row + offset, 0, 2);
        offset += GEMM_CACHE_LINE;
        if (offset >= prefetch->row_bytes) {
            offset = 0;
            prefetch->row += prefetch->stride;
            if (--prefetch->rows == 0)
                break;
        }
    }
    prefetch->offset = offset;
}

#include "gemm/kernels/loops/copy_loops.h"
#include "gemm/kernels/loops/dot_loops.h"
#include "gemm/kernels/loops/outer_loops.h"
#include "gemm/kernels/loops/short_loops.h"
#include "gemm/kernels/loops/stream_loops.h"
#include "gemm/kernels/loops/tile_loops.h"
#include "gemm/kernels/loops/unpacked_loops.h"

/* As many independent chains as a tile has. Volatile inputs and output keep them all alive. */
static double kernel_peak_loop(size_t rounds)
{
    volatile vec opaque = {0};
    vec factor = opaque;
    vec sums[TILE_SUMS];
    UNROLLED
    for (size_t i = 0; i < TILE_SUMS; i++)
        sums[i] = opaque;

    for (size_t round = 0; round < rounds; round++) {
        UNROLLED
        for (size_t i = 0; i < TILE_SUMS; i++)
            sums[i] = vec_madd(sums[i], factor, sums[i]);
    }

    UNROLLED
    for (size_t i = 0; i < TILE_SUMS; i++)
        opaque = sums[i];
    return 2.0 * (double)rounds * TILE_SUMS * VEC_LANES * K_PER_LANE;
}

#include "gemm/kernels/loops/instances.h"

#endif
