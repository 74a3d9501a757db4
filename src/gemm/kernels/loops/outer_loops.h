/* Products so shallow that storing C is nearly all of the work. C is written in the order in which
 * it lies, and a long row by aligned vectors. */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_OUTER_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_OUTER_LOOPS_H

#if K_PER_LANE == 1

enum {
    OUTER_VECS = 4
};

ALWAYS_INLINE vec outer_sum(const size_t depth, const vec *a, const char *b, size_t b_row,
                            part lanes, const bool is_whole)
{
    vec sum = {0};
    UNROLLED
    for (size_t p = 0; p < depth; p++)
        sum = vec_madd(
            a[p], is_whole ? vec_load(b + p * b_row) : vec_load_lanes(b + p * b_row, lanes), sum);
    return sum;
}

ALWAYS_INLINE void multiply_outer(const size_t depth, const struct gemm_tiles *shared)
{
    /* Vector stores may alias anything but a local. */
    const struct gemm_tiles tiles = *shared;
    size_t bytes = tiles.last_lanes * sizeof(lane);
    const part lanes = first_lanes(at_most(tiles.last_lanes, VEC_LANES));
    for (size_t row = 0; row < tiles.count; row++) {
        vec a[GEMM_OUTER_DEPTH];
        UNROLLED
        for (size_t p = 0; p < depth; p++)
            a[p] = vec_splat(tiles.a + row * tiles.a_row + p * tiles.a_lane);
        char *c = tiles.c + row * tiles.c_row;
        if (bytes < VEC_BYTES) {
            vec_store_lanes(c, outer_sum(depth, a, tiles.b, tiles.b_row, lanes, false), lanes);
            continue;
        }

        /* The first and last vectors overlap the aligned ones between them. */
        size_t last = bytes - VEC_BYTES, done = VEC_BYTES - (uintptr_t)c % VEC_BYTES;
        vec_store(c, outer_sum(depth, a, tiles.b, tiles.b_row, lanes, true));
        for (; done + (OUTER_VECS - 1) * (size_t)VEC_BYTES < last;
             done += OUTER_VECS * (size_t)VEC_BYTES) {
            vec sums[OUTER_VECS];
            UNROLLED
            for (size_t v = 0; v < OUTER_VECS; v++)
                sums[v] =
                    outer_sum(depth, a, tiles.b + done + v * VEC_BYTES, tiles.b_row, lanes, true);
            UNROLLED
            for (size_t v = 0; v < OUTER_VECS; v++)
                vec_store(c + done + v * VEC_BYTES, sums[v]);
        }
        for (; done < last; done += VEC_BYTES)
            vec_store(c + done, outer_sum(depth, a, tiles.b + done, tiles.b_row, lanes, true));
        vec_store(c + last, outer_sum(depth, a, tiles.b + last, tiles.b_row, lanes, true));
    }
}

#endif

#endif
