/* Dot products so short that adding up their lanes would take most of the time. A vector's worth of
 * B's lines is transposed in registers instead, a segment along k at a time. */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_SHORT_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_SHORT_LOOPS_H

#if K_PER_LANE == 1 || defined(HAS_ELEMENTS)

/* Adds the products of the next `bytes` of each line, which are at most a segment. */
ALWAYS_INLINE void short_step(const size_t rows, const struct gemm_dots *dots, const char *a,
                              const char *b, size_t bytes, const bool is_whole, vec *sums)
{
    vec x[SEGMENT_LANES];
    UNROLLED
    for (size_t i = 0; i < SEGMENT_LANES; i++) {
        OPAQUE(b);
        x[i] =
            vec_load_segments(b, SEGMENT_LANES * dots->b_stride, is_whole ? SEGMENT_BYTES : bytes);
        b += dots->b_stride;
    }
    transpose_within_segments(x);
    UNROLLED
    for (size_t p = 0; p < SEGMENT_LANES; p++) {
        if (p > 0 && p * sizeof(lane) >= bytes)
            break;
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            vec *sum = &sums[p % 2 * rows + i];
            *sum = vec_madd(vec_splat(a + i * dots->a_line + p * sizeof(lane)), vec_offset_b(x[p]),
                            *sum);
        }
    }
}

/* Computes VEC_LANES columns. If `is_padded`, a whole segment may be read at each line's end. */
ALWAYS_INLINE void short_tile(const size_t rows, const struct gemm_dots *dots, size_t col,
                              const bool is_padded, const vec *start)
{
    vec sums[2 * GEMM_SHORT_ROWS];
    UNROLLED
    for (size_t i = 0; i < 2 * rows; i++)
        sums[i] = i < rows ? start[i] : (vec){0};
    const char *b = dots->b + col * dots->b_stride;
    size_t done = 0;
    for (; done + SEGMENT_BYTES <= dots->bytes; done += SEGMENT_BYTES)
        short_step(rows, dots, dots->a + done, b + done, SEGMENT_BYTES, true, sums);
    if (done < dots->bytes)
        short_step(rows, dots, dots->a + done, b + done, dots->bytes - done, is_padded, sums);
    UNROLLED
    for (size_t i = 0; i < rows; i++)
        vec_store(dots->c + i * dots->c_row + col * sizeof(lane), sums[i] + sums[rows + i]);
}

#if defined(HAS_PERMUTE)
/*
 * For one row of A, and lines of 32-bit lanes that follow each other without a gap. One load and
 * one permutation give each of several lines its own `slot` lanes. Returns the columns done.
 */
ALWAYS_INLINE size_t dense_tiles(const size_t slot, const struct gemm_dots *dots)
{
    const size_t lines = VEC_LANES / slot;
    size_t depth = dots->bytes / sizeof(lane);

    /* Padding comes from the last lane, which the loads leave zero if there is any padding. */
    const words all = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const words within = all & (int32_t)(slot - 1), line = all >> (slot == SEGMENT_LANES ? 2 : 3);
    words spread = (line * (int32_t)depth + within) | (within >= (int32_t)depth);
    words order = slot == SEGMENT_LANES ? (all & 3) * 4 + (all >> 2)
                                        : (all & 8) + (all & 1) * 4 + (all >> 1 & 3);
    vec a = vec_permute(vec_load_bytes(dots->a, dots->bytes), within);
    part loaded = first_lanes(lines * depth);
    const char *b = dots->b;
    size_t col = 0;
    for (; col + VEC_LANES <= dots->cols; col += VEC_LANES) {
        vec x[2 * SEGMENT_LANES];
        UNROLLED
        for (size_t i = 0; i < slot; i++, b += lines * dots->bytes)
            x[i] = a * vec_permute(vec_load_lanes(b, loaded), spread);
        vec sums = add_within_segments(x);
        if (slot > SEGMENT_LANES)
            sums = add_segments(sums, add_within_segments(x + SEGMENT_LANES));
        vec_store(dots->c + col * sizeof(lane), vec_permute(sums, order));
    }
    return col;
}

/* The same for lines of two lanes, which go to neighbouring segments. */
ALWAYS_INLINE size_t dense_pairs(const struct gemm_dots *dots)
{
    const words spread = {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15};
    vec a = vec_permute(vec_load_bytes(dots->a, dots->bytes), spread & 1);
    size_t col = 0;
    for (; col + VEC_LANES <= dots->cols; col += VEC_LANES) {
        const char *b = dots->b + 2 * col * sizeof(lane);
        vec_store(dots->c + col * sizeof(lane),
                  add_segments(a * vec_permute(vec_load(b), spread),
                               a * vec_permute(vec_load(b + VEC_BYTES), spread)));
    }
    return col;
}
#endif

ALWAYS_INLINE void multiply_short_lines(const size_t rows, const struct gemm_dots *shared)
{
    /* Vector stores may alias anything but a local. */
    const struct gemm_dots dots = *shared;

    /* The lines that follow a tile cover its overhang. The last tile overlaps the one before. */
    size_t following = dots.b_stride >= SEGMENT_BYTES ? 1 : SEGMENT_BYTES / ELEMENT_BYTES, col = 0;
#if defined(HAS_PERMUTE)
    if (rows == 1 && dots.b_stride == dots.bytes && dots.bytes <= 2 * (size_t)SEGMENT_BYTES)
        col = dots.bytes == 2 * sizeof(lane) ? dense_pairs(&dots)
              : dots.bytes <= SEGMENT_BYTES  ? dense_tiles(SEGMENT_LANES, &dots)
                                             : dense_tiles(2 * (size_t)SEGMENT_LANES, &dots);
#endif
    vec start[GEMM_SHORT_ROWS];
    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        start[i] = (vec){0};
        for (size_t done = 0; OFFSET_ROWS && done < dots.bytes; done += sizeof(lane))
            start[i] -= vec_offset_product(vec_splat(dots.a + i * dots.a_line + done));
    }

    /* A's zeros cancel whatever follows a line within its last lane, unless that is a NaN. */
    bool may_overhang = dots.b_stride > 0 && (OFFSET_ROWS || dots.bytes % sizeof(lane) == 0);
    for (; may_overhang && col + VEC_LANES + following <= dots.cols; col += VEC_LANES)
        short_tile(rows, &dots, col, true, start);
    for (; col < dots.cols; col += VEC_LANES)
        short_tile(rows, &dots, at_most(col, dots.cols - VEC_LANES), false, start);
}

#endif

#endif
