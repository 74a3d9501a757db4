/* Rearranging elements into lanes. */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_COPY_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_COPY_LOOPS_H

ALWAYS_INLINE void store_lanes(char *to, vec value, size_t lanes, bool is_b)
{
    if (is_b)
        vec_store(to, vec_offset_b(value));
    else
        vec_store_lanes(to, value, first_lanes(lanes));
}

static void kernel_copy(const struct gemm_copy *shared)
{
    /* Vector stores may alias anything but a local. */
    const struct gemm_copy copy = *shared;
    size_t bytes = copy.cols * ELEMENT_BYTES, whole = (bytes - 1) / VEC_BYTES * VEC_BYTES;
    size_t last_lanes = (bytes - whole + sizeof(lane) - 1) / sizeof(lane);
    for (size_t row = 0; row < copy.rows; row++) {
        const char *from = copy.from + row * copy.from_stride;
        char *to = copy.to + row * copy.to_stride;
        for (size_t done = 0; done < whole; done += VEC_BYTES)
            store_lanes(to + done, vec_load(from + done), VEC_LANES, copy.is_b);
        store_lanes(to + whole, vec_load_bytes(from + whole, bytes - whole), last_lanes, copy.is_b);
    }
}

/* x holds a vector from each of K_PER_LANE rows, and is left holding their lanes in order. */
ALWAYS_INLINE void interleave_vectors(vec *x)
{
    UNROLLED
    for (size_t i = 0; K_PER_LANE > 1 && i < K_PER_LANE; i++)
        x[i] = vec_distribute(x[i], K_PER_LANE);
    UNROLLED
    for (size_t round = 1; round < K_PER_LANE; round *= 2) {
        vec zipped[K_PER_LANE];
        UNROLLED
        for (size_t i = 0; i < K_PER_LANE; i++)
            zipped[i] = vec_zip_elements(x[i / 2], x[i / 2 + K_PER_LANE / 2], ELEMENT_BYTES, i % 2);
        UNROLLED
        for (size_t i = 0; i < K_PER_LANE; i++)
            x[i] = zipped[i];
    }
}

/* Makes `cols` lanes, at most K_PER_LANE vectors, from the first `rows` of K_PER_LANE rows. */
ALWAYS_INLINE void interleave_part(const struct gemm_copy *copy, char *to, const char *from,
                                   size_t rows, size_t cols)
{
    vec x[K_PER_LANE];
    UNROLLED
    for (size_t i = 0; i < K_PER_LANE; i++) {
        const char *row = from + (i < rows ? i * copy->from_stride : 0);
        x[i] = i >= rows                           ? (vec){0}
               : cols * ELEMENT_BYTES == VEC_BYTES ? vec_load(row)
                                                   : vec_load_bytes(row, cols * ELEMENT_BYTES);
    }
    interleave_vectors(x);
    UNROLLED
    for (size_t i = 0; i < K_PER_LANE; i++) {
        if (i * VEC_LANES < cols)
            store_lanes(to + i * VEC_BYTES, x[i], at_most(cols - i * VEC_LANES, VEC_LANES),
                        copy->is_b);
    }
}

static void kernel_interleave(const struct gemm_copy *shared)
{
    if (K_PER_LANE == 1) {
        kernel_copy(shared);
        return;
    }
    const struct gemm_copy copy = *shared;
    const size_t width = VEC_BYTES / ELEMENT_BYTES;
    char *to = copy.to;
#if defined(HAS_ELEMENTS)
    if (copy.cols <= VEC_LANES) {
        for (size_t row = 0; row < copy.rows; row += K_PER_LANE, to += copy.to_stride) {
            vec lanes = vec_load_elements(copy.from + row * copy.from_stride, copy.from_stride,
                                          copy.rows - row, first_lanes(copy.cols));
            store_lanes(to, lanes, copy.cols, copy.is_b);
        }
        return;
    }
#endif
    for (size_t row = 0; row < copy.rows; row += K_PER_LANE, to += copy.to_stride) {
        const char *from = copy.from + row * copy.from_stride;
        size_t rows = copy.rows - row, col = 0;
        for (; rows >= K_PER_LANE && col + width <= copy.cols; col += width)
            interleave_part(&copy, to + col * sizeof(lane), from + col * ELEMENT_BYTES, K_PER_LANE,
                            width);
        for (; col < copy.cols; col += width)
            interleave_part(&copy, to + col * sizeof(lane), from + col * ELEMENT_BYTES, rows,
                            at_most(copy.cols - col, width));
    }
}

/* Transposes the square of lanes in each segment of the SEGMENT_LANES vectors at x. */
ALWAYS_INLINE void transpose_within_segments(vec *x)
{
    UNROLLED
    for (size_t round = 0; round < SEGMENT_LANES / 2; round++) {
        vec zipped[SEGMENT_LANES];
        UNROLLED
        for (size_t i = 0; i < SEGMENT_LANES / 2; i++) {
            zipped[2 * i] = vec_zip_low(x[i], x[i + SEGMENT_LANES / 2]);
            zipped[2 * i + 1] = vec_zip_high(x[i], x[i + SEGMENT_LANES / 2]);
        }
        UNROLLED
        for (size_t i = 0; i < SEGMENT_LANES; i++)
            x[i] = zipped[i];
    }
}

/* Transposes the square of segments in the SEGMENTS vectors that lie SEGMENT_LANES apart at x. */
ALWAYS_INLINE void transpose_segments(vec *x)
{
    UNROLLED
    for (size_t round = 1; round < SEGMENTS; round *= 2) {
        vec sorted[SEGMENTS];
        UNROLLED
        for (size_t i = 0; i + 1 < SEGMENTS; i += 2) {
            vec first = x[i * SEGMENT_LANES], second = x[(i + 1) * SEGMENT_LANES];
            sorted[i / 2] = vec_even_segments(first, second);
            sorted[(i + SEGMENTS) / 2] = vec_odd_segments(first, second);
        }
        UNROLLED
        for (size_t i = 0; i < SEGMENTS; i++)
            x[i * SEGMENT_LANES] = sorted[i];
    }
}

/* Transposes up to VEC_LANES rows of up to VEC_BYTES. */
ALWAYS_INLINE void transpose_square(const struct gemm_copy *copy, char *to, const char *from,
                                    size_t rows, size_t bytes, const bool is_whole)
{
    vec x[VEC_LANES];
    UNROLLED
    for (size_t i = 0; i < VEC_LANES; i++) {
        x[i] = is_whole ? vec_load(from) : i < rows ? vec_load_bytes(from, bytes) : (vec){0};
        from += copy->from_stride;
        OPAQUE(from);
    }
    UNROLLED
    for (size_t i = 0; i < VEC_LANES; i += SEGMENT_LANES)
        transpose_within_segments(x + i);
    UNROLLED
    for (size_t i = 0; i < SEGMENT_LANES; i++)
        transpose_segments(x + i);
    UNROLLED
    for (size_t i = 0; i < VEC_LANES; i++) {
        if (i * sizeof(lane) < bytes)
            store_lanes(to, x[i], rows, copy->is_b);
        to += copy->to_stride;
        OPAQUE(to);
    }
}

/* Transposes VEC_LANES rows of at most one segment, which takes far fewer shuffles. */
ALWAYS_INLINE void transpose_strip(const struct gemm_copy *copy, char *to, const char *from,
                                   size_t bytes)
{
    vec x[SEGMENT_LANES];
    UNROLLED
    for (size_t i = 0; i < SEGMENT_LANES; i++)
        x[i] = vec_load_segments(from + i * copy->from_stride, SEGMENT_LANES * copy->from_stride,
                                 bytes);
    transpose_within_segments(x);
    UNROLLED
    for (size_t i = 0; i < SEGMENT_LANES; i++) {
        if (i * sizeof(lane) < bytes)
            store_lanes(to + i * copy->to_stride, x[i], VEC_LANES, copy->is_b);
    }
}

/* Transposes at most SEGMENT_LANES rows of a vector each, which takes far fewer shuffles too. */
ALWAYS_INLINE void transpose_band(const struct gemm_copy *copy, char *to, const char *from,
                                  size_t rows)
{
    vec x[SEGMENT_LANES];
    UNROLLED
    for (size_t i = 0; i < SEGMENT_LANES; i++)
        x[i] = vec_load(from + (i < rows ? i : 0) * copy->from_stride);
    transpose_within_segments(x);
    UNROLLED
    for (size_t i = 0; i < SEGMENT_LANES; i++)
        vec_store_segments(to + i * copy->to_stride, SEGMENT_LANES * copy->to_stride, x[i],
                           first_lanes(rows));
}

static void kernel_transpose(const struct gemm_copy *shared)
{
    const struct gemm_copy copy = *shared;
    size_t bytes = copy.cols * ELEMENT_BYTES;
    for (size_t row = 0; row < copy.rows; row += VEC_LANES) {
        size_t rows = at_most(copy.rows - row, VEC_LANES);
        const char *from = copy.from + row * copy.from_stride;
        char *to = copy.to + row * sizeof(lane);
        for (size_t done = 0, now; done < bytes; done += now) {
            now = at_most(bytes - done, VEC_BYTES);
            if (rows == VEC_LANES && now == VEC_BYTES) {
                transpose_square(&copy, to, from + done, VEC_LANES, VEC_BYTES, true);
            } else if (rows == VEC_LANES && now <= VEC_BYTES / 2) {
                now = at_most(now, SEGMENT_BYTES);
                transpose_strip(&copy, to, from + done, now);
            } else if (rows <= VEC_LANES / 2 && now == VEC_BYTES && !copy.is_b) {
                for (size_t i = 0; i < rows; i += SEGMENT_LANES)
                    transpose_band(&copy, to + i * sizeof(lane), from + i * copy.from_stride + done,
                                   at_most(rows - i, SEGMENT_LANES));
            } else {
                transpose_square(&copy, to, from + done, rows, now, false);
            }
            to += now / sizeof(lane) * copy.to_stride;
        }
    }
}

#endif
