/* Products so shallow that storing C is nearly all of the work. C is written along its rows,
 * and a long row by aligned vectors. */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_OUTER_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_OUTER_LOOPS_H

#if K_PER_LANE == 1 || defined(HAS_ELEMENTS)

enum {
    OUTER_VECS = 4
};

/* Rows of C that are written side by side, and their lanes of A. */
struct outer_rows {
    vec a[GEMM_OUTER_ROWS][GEMM_OUTER_DEPTH];
    vec start[GEMM_OUTER_ROWS]; /* what the sums begin with, if B has an offset */
    char *c[GEMM_OUTER_ROWS];
    const char *b;
    size_t b_row;
};

/* Sets `vecs` vectors of each row from this offset on, or with no vectors just `lanes`. */
ALWAYS_INLINE void outer_step(const size_t rows, const size_t depth, const size_t vecs,
                              const struct outer_rows *at, size_t offset, part lanes)
{
    const size_t count = vecs ? vecs : 1;
    vec sums[GEMM_OUTER_ROWS][OUTER_VECS];
    UNROLLED
    for (size_t i = 0; i < depth * count; i++) {
        size_t p = i / count, v = i % count;
        const char *from = at->b + p * at->b_row + offset + v * VEC_BYTES;
        vec b = vecs ? vec_load(from) : vec_load_lanes(from, lanes);
        if (rows > 1)
            IN_REGISTER(b);
        UNROLLED
        for (size_t row = 0; row < rows; row++)
            sums[row][v] = p             ? vec_madd(at->a[row][p], b, sums[row][v])
                           : OFFSET_ROWS ? vec_madd(at->a[row][p], b, at->start[row])
                                         : vec_product(at->a[row][p], b);
    }
    UNROLLED
    for (size_t i = 0; i < rows * count; i++) {
        char *to = at->c[i / count] + offset + i % count * VEC_BYTES;
        if (vecs)
            vec_store(to, sums[i / count][i % count]);
        else
            vec_store_lanes(to, sums[i][0], lanes);
    }
}

ALWAYS_INLINE void multiply_outer(const size_t rows, const size_t depth,
                                  const struct gemm_tiles *shared)
{
    /* Vector stores may alias anything but a local. */
    const struct gemm_tiles tiles = *shared;
    const size_t vecs = rows > 1 ? OUTER_VECS / 2 : OUTER_VECS;
    size_t bytes = tiles.last_lanes * sizeof(lane);
    const part lanes = first_lanes(at_most(tiles.last_lanes, VEC_LANES));
    for (size_t first = 0; first < tiles.count; first++) {
        struct outer_rows at;
        at.b = tiles.b;
        at.b_row = tiles.b_row;
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            size_t row = first + i * tiles.count;
            at.c[i] = tiles.c + row * tiles.c_row;
            at.start[i] = (vec){0};
            UNROLLED
            for (size_t p = 0; p < depth; p++) {
                at.a[i][p] =
                    splat_lane(tiles.a + row * tiles.a_row + p * tiles.a_lane, tiles.a_element,
                               p + 1 < depth ? K_PER_LANE : tiles.last_elements);
                if (OFFSET_ROWS)
                    at.start[i] -= vec_offset_product(at.a[i][p]);
            }
        }
        if (bytes < VEC_BYTES) {
            outer_step(rows, depth, 0, &at, 0, lanes);
            continue;
        }

        /* The first and last vectors overlap the aligned ones between them. */
        size_t last = bytes - VEC_BYTES, done = -(uintptr_t)at.c[0] % GEMM_CACHE_LINE;
        for (size_t offset = 0; offset < at_most(done, last); offset += VEC_BYTES)
            outer_step(rows, depth, 1, &at, offset, lanes);
        for (; done + (vecs - 1) * VEC_BYTES < last; done += vecs * VEC_BYTES)
            outer_step(rows, depth, vecs, &at, done, lanes);
        for (; done < last; done += VEC_BYTES)
            outer_step(rows, depth, 1, &at, done, lanes);
        outer_step(rows, depth, 1, &at, last, lanes);
    }
}

#endif

#endif
