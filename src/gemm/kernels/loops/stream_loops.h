/*
 * A few lines of A times a B whose rows are contiguous, which waits on memory. A band of B's rows
 * is read side by side, each by its own load instruction, which suits the hardware prefetchers. A
 * stays in registers and the sums in C.
 */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_STREAM_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_STREAM_LOOPS_H

enum {
    BAND_LANES = K_PER_LANE == 1 ? 8 : 4,
    BAND_ROWS = BAND_LANES * K_PER_LANE,
    STREAM_COLS = VEC_BYTES / ELEMENT_BYTES,

    /* Vectors that a wide step takes from each row. On Zen 5 a loop with this many loads reads L2
     * up to 1.7 times as fast as one with few. */
    WIDE_VECS = 2 * TILE_SUMS / 3,
    MIDDLE_VECS = 4,
};

struct band {
    vec a[GEMM_STREAM_ROWS][BAND_LANES];
    vec start[GEMM_STREAM_ROWS]; /* what the sums begin with */
    size_t b_stride, c_row;
    bool accumulate;
};

/* Updates `cols` columns of C, from one vector of each of the band's first `depth` rows. */
ALWAYS_INLINE void stream_step(const size_t rows, const struct band *band, const char *b, char *c,
                               size_t depth, size_t cols, const bool is_whole)
{
    vec sums[GEMM_STREAM_ROWS][K_PER_LANE];
    UNROLLED
    for (size_t i = 0; i < rows * K_PER_LANE; i++)
        sums[i / K_PER_LANE][i % K_PER_LANE] = band->start[i / K_PER_LANE];
    UNROLLED
    for (size_t p = 0; p < BAND_LANES; p++) {
        if (p * K_PER_LANE >= depth)
            break;
        vec x[K_PER_LANE];
        UNROLLED
        for (size_t i = 0; i < K_PER_LANE; i++) {
            OPAQUE(b);
            vec loaded = p * K_PER_LANE + i >= depth ? (vec){0}
                         : is_whole                  ? vec_load(b)
                                                     : vec_load_bytes(b, cols * ELEMENT_BYTES);
            if (rows > 1)
                IN_REGISTER(loaded);
            x[i] = loaded;
            b += band->b_stride;
        }
        interleave_vectors(x);
        UNROLLED
        for (size_t i = 0; i < rows * K_PER_LANE; i++) {
            vec *sum = &sums[i / K_PER_LANE][i % K_PER_LANE];
            *sum = vec_madd(band->a[i / K_PER_LANE][p], vec_offset_b(x[i % K_PER_LANE]), *sum);
        }
    }
    UNROLLED
    for (size_t i = 0; i < rows * K_PER_LANE; i++) {
        size_t first = i % K_PER_LANE * VEC_LANES;
        char *to = c + i / K_PER_LANE * band->c_row + first * sizeof(lane);
        vec sum = sums[i / K_PER_LANE][i % K_PER_LANE];
        if (is_whole) {
            vec_store(to, band->accumulate ? sum + vec_load(to) : sum);
        } else if (first < cols) {
            part lanes = first_lanes(at_most(cols - first, VEC_LANES));
            vec_store_lanes(to, band->accumulate ? sum + vec_load_lanes(to, lanes) : sum, lanes);
        }
    }
}

/* For one row of A and a whole band: does steps of `vecs` vectors from `col` on. Returns the next.
 */
ALWAYS_INLINE size_t stream_wide(const size_t vecs, const struct band *band, const char *b, char *c,
                                 size_t col, size_t cols)
{
    for (; col + vecs * VEC_LANES <= cols; col += vecs * VEC_LANES) {
        const char *from = b + col * sizeof(lane);
        char *to = c + col * sizeof(lane);
        vec sums[WIDE_VECS];
        UNROLLED
        for (size_t v = 0; v < vecs; v++)
            sums[v] = band->accumulate ? vec_load(to + v * VEC_BYTES) : (vec){0};
        UNROLLED
        for (size_t p = 0; p < BAND_LANES; p++, from += band->b_stride) {
            OPAQUE(from);
            UNROLLED
            for (size_t v = 0; v < vecs; v++)
                sums[v] = vec_madd(band->a[0][p], vec_load(from + v * VEC_BYTES), sums[v]);
        }
        UNROLLED
        for (size_t v = 0; v < vecs; v++)
            vec_store(to + v * VEC_BYTES, sums[v]);
    }
    return col;
}

ALWAYS_INLINE void stream_rows(const size_t rows, const struct gemm_dots *dots)
{
    struct band band;
    band.b_stride = dots->b_stride;
    band.c_row = dots->c_row;
    band.accumulate = dots->accumulate;
    size_t all_depth = dots->bytes / ELEMENT_BYTES, cols = dots->cols;
    for (size_t k = 0; k < all_depth; k += BAND_ROWS) {
        size_t depth = at_most(all_depth - k, BAND_ROWS), col = 0;
        size_t lanes = (depth + K_PER_LANE - 1) / K_PER_LANE;
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            const char *a = dots->a + i * dots->a_line + k * ELEMENT_BYTES;
            band.start[i] = (vec){0};
            UNROLLED
            for (size_t p = 0; p < BAND_LANES; p++) {
                band.a[i][p] = vec_splat(a + at_most(p, lanes - 1) * sizeof(lane));
                if (OFFSET_ROWS && p < lanes)
                    band.start[i] -= vec_offset_product(band.a[i][p]);
            }
        }
        const char *b = dots->b + k * band.b_stride;
        char *c = dots->c;
        if (K_PER_LANE == 1 && rows == 1 && depth == BAND_ROWS && dots->is_wide)
            col = stream_wide(MIDDLE_VECS, &band, b, c,
                              stream_wide(WIDE_VECS, &band, b, c, 0, cols), cols);
        for (; depth == BAND_ROWS && col + STREAM_COLS <= cols; col += STREAM_COLS)
            stream_step(rows, &band, b + col * ELEMENT_BYTES, c + col * sizeof(lane), BAND_ROWS,
                        STREAM_COLS, true);
        for (; col + STREAM_COLS <= cols; col += STREAM_COLS)
            stream_step(rows, &band, b + col * ELEMENT_BYTES, c + col * sizeof(lane), depth,
                        STREAM_COLS, true);
        if (col < cols)
            stream_step(rows, &band, b + col * ELEMENT_BYTES, c + col * sizeof(lane), depth,
                        cols - col, false);
        band.accumulate = true;
    }
}

#endif
