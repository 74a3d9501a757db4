/* Dot products: a few lines of A by a few lines of B, a vector along k at each step. */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_DOT_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_DOT_LOOPS_H

enum {
    MAX_DOT_COLS = 2 * GEMM_DOT_COLS,
    DOT_SUMS = DOT_ROWS * GEMM_DOT_COLS,
};

ALWAYS_INLINE size_t whole_segments(size_t lanes)
{
    return (lanes + SEGMENT_LANES - 1) / SEGMENT_LANES * SEGMENT_LANES;
}

ALWAYS_INLINE vec add_zipped(vec x, vec y)
{
    return vec_zip_low(x, y) + vec_zip_high(x, y);
}

ALWAYS_INLINE vec add_segments(vec x, vec y)
{
    return vec_even_segments(x, y) + vec_odd_segments(x, y);
}

/* Each segment of the result holds partial totals of the SEGMENT_LANES vectors at x, in order. */
ALWAYS_INLINE vec add_within_segments(const vec *x)
{
    if (SEGMENT_LANES == 2)
        return add_zipped(x[0], x[1]);
    return add_zipped(add_zipped(x[0], x[2]), add_zipped(x[1], x[3]));
}

/* Sets totals[i] to the sum of the lanes of sums[i]. May write up to a vector past the last. */
ALWAYS_INLINE void add_lanes(lane *totals, const vec *sums, const size_t count)
{
    const size_t groups = whole_segments(count) / SEGMENT_LANES;
    UNROLLED
    for (size_t first = 0; first < groups; first += SEGMENTS) {
        vec parts[SEGMENTS];
        UNROLLED
        for (size_t i = 0; i < SEGMENTS; i++)
            parts[i] = add_within_segments(sums + at_most(first + i, groups - 1) * SEGMENT_LANES);
        UNROLLED
        for (size_t i = 0; i + 1 < SEGMENTS; i++)
            parts[(2 * i) % SEGMENTS / 2] =
                add_segments(parts[(2 * i) % SEGMENTS], parts[(2 * i + 1) % SEGMENTS]);
        vec_store(totals + first * SEGMENT_LANES, parts[0]);
    }
}

#if defined(B_OFFSET)
static void kernel_correct_rows(int32_t *corrections, const char *a, size_t stride, size_t rows,
                                size_t bytes)
{
    const vec offset = vec_offset_b((vec){0});
    for (size_t row = 0; row < rows; row += SEGMENT_LANES) {
        vec sums[SEGMENT_LANES] = {0};
        for (size_t done = 0; done < bytes; done += VEC_BYTES) {
            UNROLLED
            for (size_t i = 0; i < SEGMENT_LANES; i++) {
                const char *from = a + at_most(row + i, rows - 1) * stride + done;
                sums[i] = vec_madd(vec_load_bytes(from, at_most(bytes - done, VEC_BYTES)), offset,
                                   sums[i]);
            }
        }
        lane totals[VEC_LANES];
        add_lanes(totals, sums, SEGMENT_LANES);
        vec_store_lanes(corrections + row, -vec_load(totals),
                        first_lanes(at_most(rows - row, SEGMENT_LANES)));
    }
}
#endif

/* The lines of one tile. */
struct lines {
    const char *a[DOT_ROWS], *b[MAX_DOT_COLS];
    vec start[DOT_ROWS]; /* what the sums of each line of A begin with */
};

ALWAYS_INLINE void dot_step(const size_t rows, const size_t width, const struct lines *lines,
                            size_t offset, size_t bytes, const bool is_whole, vec *sums)
{
    vec a[DOT_ROWS];
    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        const char *from = lines->a[i] + offset;
        vec loaded = is_whole ? vec_load(from) : vec_load_bytes(from, bytes);
        IN_REGISTER(loaded);
        a[i] = loaded;
    }
    UNROLLED
    for (size_t j = 0; j < width; j++) {
        const char *from = lines->b[j] + offset;
        vec b = vec_offset_b(is_whole ? vec_load(from) : vec_load_bytes(from, bytes));
        if (rows > 1)
            IN_REGISTER(b);
        UNROLLED
        for (size_t i = 0; i < rows; i++)
            sums[i * width + j] = vec_madd(a[i], b, sums[i * width + j]);
    }
}

ALWAYS_INLINE void dot_steps(const size_t rows, const size_t width, const struct gemm_dots *dots,
                             const struct lines *lines, vec *sums)
{
    /* A small tile would wait for its last step's sums, so it keeps two sets and alternates. */
    const size_t size = rows * width, sets = size <= 4 ? 2 : 1;
    UNROLLED
    for (size_t i = 0; i < sets * size; i++)
        sums[i] = i < size ? lines->start[i / width] : (vec){0};

    size_t whole = dots->bytes / (sets * VEC_BYTES) * (sets * VEC_BYTES), offset = 0;
    while (offset < whole) {
        size_t end = whole;
        if (dots->prefetch) {
            prefetch_lines(dots->prefetch);
            end = at_most(offset + (size_t)GEMM_PREFETCH_STEPS * VEC_BYTES, whole);
        }
        do {
            UNROLLED
            for (size_t set = 0; set < sets; set++, offset += VEC_BYTES)
                dot_step(rows, width, lines, offset, VEC_BYTES, true, sums + set * size);
        } while (offset < end);
    }
    UNROLLED
    for (size_t set = 0; set < sets; set++, offset += VEC_BYTES) {
        if (offset < dots->bytes)
            dot_step(rows, width, lines, offset, at_most(dots->bytes - offset, VEC_BYTES), false,
                     sums + set * size);
    }
    UNROLLED
    for (size_t i = size; i < sets * size; i++)
        sums[i - size] += sums[i];
}

ALWAYS_INLINE void store_dots(const size_t rows, const size_t width, const struct gemm_dots *dots,
                              char *c, size_t cols, const lane *totals)
{
    typedef lane segment __attribute__((vector_size(SEGMENT_BYTES)));
    size_t c_row = dots->c_row, c_col = dots->c_col;
    bool accumulate = dots->accumulate;
    if (width >= SEGMENT_LANES && cols == width && c_col == sizeof(lane)) {
        UNROLLED
        for (size_t i = 0; i < rows * width; i += SEGMENT_LANES) {
            char *to = c + i / width * c_row + i % width * sizeof(lane);
            segment sum, old;
            memcpy(&sum, totals + i, sizeof(sum));
            if (accumulate) {
                memcpy(&old, to, sizeof(old));
                sum += old;
            }
            memcpy(to, &sum, sizeof(sum));
        }
        return;
    }
    for (size_t j = 0; j < cols; j++, c += c_col) {
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            lane *to = (lane *)(c + i * c_row);
            *to = accumulate ? *to + totals[i * width + j] : totals[i * width + j];
        }
    }
}

/* For a C whose columns are contiguous: adds up the lanes in that order, and stores whole columns.
 */
ALWAYS_INLINE void store_columns(const size_t rows, const size_t width, char *c, size_t c_col,
                                 const vec *sums)
{
    vec by_column[DOT_SUMS];
    const size_t count = whole_segments(rows * width);
    UNROLLED
    for (size_t i = 0; i < count; i++)
        by_column[i] = sums[i < rows * width ? i % rows * width + i / rows : i];
    lane totals[DOT_SUMS + VEC_LANES];
    add_lanes(totals, by_column, rows * width);
    UNROLLED
    for (size_t j = 0; j < width; j++)
        memcpy(c + j * c_col, totals + j * rows, rows * sizeof(lane));
}

/* Does tiles of this width from `col` on, while over `least` columns are left. Returns the next. */
ALWAYS_INLINE size_t dot_tiles(const size_t rows, const size_t width, const struct gemm_dots *dots,
                               struct lines *lines, size_t col, size_t least)
{
    for (; col + least < dots->cols; col += width) {
        /* Past the edge, repeat a line and drop its results. */
        size_t cols = at_most(dots->cols - col, width);
        lines->b[0] = dots->b + col * dots->b_stride;
        UNROLLED
        for (size_t j = 1; j < width; j++)
            lines->b[j] = lines->b[j - 1] + (j < cols ? dots->b_stride : 0);
        vec sums[DOT_SUMS];
        dot_steps(rows, width, dots, lines, sums);
        const size_t count = whole_segments(rows * width);
        UNROLLED
        for (size_t i = rows * width; i < count; i++)
            sums[i] = (vec){0};
        if (rows > 1 && cols == width && dots->c_row == sizeof(lane) && !dots->accumulate) {
            store_columns(rows, width, dots->c + col * dots->c_col, dots->c_col, sums);
            continue;
        }
        lane totals[DOT_SUMS + VEC_LANES];
        add_lanes(totals, sums, rows * width);
        store_dots(rows, width, dots, dots->c + col * dots->c_col, cols, totals);
    }
    return col;
}

ALWAYS_INLINE void multiply_lines(const size_t rows, const struct gemm_dots *shared)
{
    /* Vector stores may alias anything but a local. */
    const struct gemm_dots own = *shared, *dots = &own;
    struct lines lines;
    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        lines.a[i] = dots->a + i * dots->a_line;
        lines.start[i] = (vec){0};
    }
    for (size_t done = 0; OFFSET_ROWS && done < dots->bytes; done += VEC_BYTES) {
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            vec a = vec_load_bytes(lines.a[i] + done, at_most(dots->bytes - done, VEC_BYTES));
            lines.start[i] -= vec_offset_product(a);
        }
    }

    /* Few rows leave registers for wider tiles, which read more streams from memory at once. */
    size_t col = 0;
    if (rows * MAX_DOT_COLS <= DOT_SUMS)
        col = dot_tiles(rows, MAX_DOT_COLS, dots, &lines, 0, MAX_DOT_COLS - 2);
    col = dot_tiles(rows, GEMM_DOT_COLS, dots, &lines, col, 2);
    dot_tiles(rows, 2, dots, &lines, col, 0);
}

#endif
