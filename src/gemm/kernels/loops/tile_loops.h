/* Register tiles: each step multiplies a row of B by one lane from each row of A. */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_TILE_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_TILE_LOOPS_H

enum {
    /* Rows of A that one pointer reaches, by adding the stride times 0, 1 or 2. */
    ROWS_PER_POINTER = 3,

    /* A shallower tile skips the unrolled loop, which takes longer to start. */
    MIN_UNROLLED_DEPTH = 8,
};

/* Where a tile has got to along k. */
struct cursor {
    const char *a[GEMM_MAX_TILE_ROWS], *b;
    size_t a_row, a_lane, b_row, copy_row;
    char *b_copy;
    bool copies_b; /* a constant */
};

ALWAYS_INLINE void multiply_step(const size_t rows, const size_t vecs, struct cursor *at, vec *sums,
                                 vec last_b)
{
    vec b[TILE_VECS];
    UNROLLED
    for (size_t v = 0; v < vecs; v++) {
        vec loaded = v + 1 < vecs ? vec_load(at->b + v * VEC_BYTES) : last_b;
        if (rows > 1)
            IN_REGISTER(loaded);
        b[v] = loaded;
        if (at->copies_b)
            vec_store(at->b_copy + v * VEC_BYTES, loaded);
    }
    if (at->copies_b)
        at->b_copy += at->copy_row;
    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        vec a = vec_splat(at->a[i / ROWS_PER_POINTER] + i % ROWS_PER_POINTER * at->a_row);
        UNROLLED
        for (size_t v = 0; v < vecs; v++)
            sums[i * vecs + v] = vec_madd(a, b[v], sums[i * vecs + v]);
    }
    UNROLLED
    for (size_t i = 0; i * ROWS_PER_POINTER < rows; i++) {
        at->a[i] += at->a_lane;
        OPAQUE(at->a[i]);
    }
    at->b += at->b_row;
    OPAQUE(at->b);
}

/* Does most of tiles->padded_depth, and returns how many steps that was. */
ALWAYS_INLINE size_t multiply_unrolled(const size_t rows, const size_t vecs,
                                       const struct gemm_tiles *tiles, struct cursor *at, vec *sums)
{
    /* A small tile would wait for its last step's sums, so it keeps several sets and alternates. */
    const size_t size = rows * vecs, last = (vecs - 1) * VEC_BYTES;
    const size_t sets = size <= 2 ? 4 : size < 8 && 3 * size <= TILE_SUMS ? 2 : 1;
    const size_t steps = size <= 2 ? 4 : 1 + (size <= 8 || MIN_STEPS == 2);
    UNROLLED
    for (size_t i = size; i < sets * size; i++)
        sums[i] = (vec){0};

    size_t left = tiles->padded_depth / steps;
    do {
        size_t now = left;
        if (tiles->prefetch) {
            prefetch_lines(tiles->prefetch);
            now = at_most(left, GEMM_PREFETCH_STEPS / steps);
        }
        left -= now;
        do {
            UNROLLED
            for (size_t step = 0; step < steps; step++)
                multiply_step(rows, vecs, at, sums + step % sets * size, vec_load(at->b + last));
        } while (--now > 0);
    } while (left > 0);

    UNROLLED
    for (size_t i = size; i < sets * size; i++)
        sums[i % size] += sums[i];
    return tiles->padded_depth / steps * steps;
}

#if defined(HAS_FOUR_STEPS)
/* As multiply_unrolled, for an A that is contiguous in one direction. */
ALWAYS_INLINE size_t multiply_by_fours(const size_t rows, const bool is_by_rows,
                                       const struct gemm_tiles *tiles, struct cursor *at, vec *sums)
{
    UNROLLED
    for (size_t i = rows * TILE_VECS; i < TILE_SUMS; i++)
        sums[i] = (vec){0};
    struct gemm_prefetch *prefetch = tiles->prefetch;
    size_t left = tiles->padded_depth / 4, steps = 4 * left;
    do {
        size_t now = left;
        if (prefetch) {
            prefetch_lines(prefetch);
            now = at_most(left, GEMM_PREFETCH_STEPS / 4);
        }
        left -= now;
        do {
            if (is_by_rows) {
                four_steps_by_rows(rows, sums, at->a[0], at->a[1], at->a_row, at->b, at->b_row);
                at->a[1] += 4 * sizeof(lane);
                OPAQUE(at->a[1]);
            } else {
                four_steps_by_columns(rows, sums, at->a[0], at->a_lane, at->b, at->b_row);
            }
            at->a[0] += 4 * (is_by_rows ? sizeof(lane) : at->a_lane);
            at->b += 4 * at->b_row;
            OPAQUE(at->a[0]);
            OPAQUE(at->b);
        } while (--now > 0);
    } while (left > 0);
    at->a[1] = at->a[0] + ROWS_PER_POINTER * at->a_row;
    return steps;
}
#endif

/* Does as many steps as suit a loop without masks, and returns how many that was. */
ALWAYS_INLINE size_t multiply_most(const size_t rows, const size_t vecs,
                                   const struct gemm_tiles *tiles, struct cursor *at, vec *sums)
{
    if (tiles->padded_depth < MIN_UNROLLED_DEPTH)
        return 0;
#if defined(HAS_FOUR_STEPS)
    if (rows > ROWS_PER_POINTER && vecs == TILE_VECS && !at->copies_b) {
        if (at->a_lane == sizeof(lane))
            return multiply_by_fours(rows, true, tiles, at, sums);
        if (at->a_row == sizeof(lane))
            return multiply_by_fours(rows, false, tiles, at, sums);
    }
#endif
    return multiply_unrolled(rows, vecs, tiles, at, sums);
}

ALWAYS_INLINE void add_to_tile(const size_t rows, const size_t vecs, const struct gemm_tiles *tiles,
                               size_t tile, part last, vec *sums)
{
    if (!tiles->addend)
        return;
    const char *addend = tiles->addend + tile * tiles->addend_next;
    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        UNROLLED
        for (size_t v = 0; v + 1 < vecs; v++)
            sums[i * vecs + v] += vec_load(addend + v * VEC_BYTES);
        sums[i * vecs + vecs - 1] += vec_load_lanes(addend + (vecs - 1) * VEC_BYTES, last);
        addend += tiles->addend_row;
        OPAQUE(addend);
    }
}

ALWAYS_INLINE void store_tile(const size_t rows, const size_t vecs, char *c, size_t c_row,
                              part last, const vec *sums)
{
    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        OPAQUE(c);
        UNROLLED
        for (size_t v = 0; v + 1 < vecs; v++)
            vec_store(c + v * VEC_BYTES, sums[i * vecs + v]);
        vec_store_lanes(c + (vecs - 1) * VEC_BYTES, sums[i * vecs + vecs - 1], last);
        c += c_row;
    }
}

ALWAYS_INLINE void prefetch_tile(const size_t rows, const size_t vecs, const char *c, size_t c_row)
{
    for (size_t i = 0; i < rows; i++, c += c_row) {
        UNROLLED
        for (size_t offset = 0; offset < vecs * VEC_BYTES; offset += GEMM_CACHE_LINE)
            __builtin_prefetch(c + offset, 1, 2);
    }
}

ALWAYS_INLINE void multiply_masked(const size_t rows, const size_t vecs, const bool copies_b,
                                   const part last, const struct gemm_tiles *tiles)
{
    const char *a = tiles->a, *b = tiles->b;
    char *c = tiles->c;
    for (size_t tile = 0; tile < tiles->count; tile++) {
        if (tiles->c_ahead)
            prefetch_tile(rows, vecs, c + tiles->c_ahead, tiles->c_row);
        struct cursor at;
        at.a_row = tiles->a_row;
        at.a_lane = tiles->a_lane;
        at.b_row = tiles->b_row;
        at.b = b;
        at.copies_b = copies_b;
        at.copy_row = copies_b ? tiles->copy_row : 0;
        at.b_copy = copies_b ? tiles->b_copy : NULL;
        UNROLLED
        for (size_t i = 0; i * ROWS_PER_POINTER < rows; i++)
            at.a[i] = a + i * ROWS_PER_POINTER * at.a_row;
        vec sums[TILE_SUMS];
        UNROLLED
        for (size_t i = 0; i < rows * vecs; i++)
            sums[i] = (vec){0};

        size_t left = tiles->depth - multiply_most(rows, vecs, tiles, &at, sums);
        for (; left > 0; left--)
            multiply_step(rows, vecs, &at, sums,
                          vec_load_lanes(at.b + (vecs - 1) * VEC_BYTES, last));
        UNROLLED
        for (size_t i = 0; i < OFFSET_ROWS * rows * vecs; i++)
            sums[i] += vec_splat(tiles->corrections + tile * tiles->corrections_next + i / vecs);
        add_to_tile(rows, vecs, tiles, tile, last, sums);
        store_tile(rows, vecs, c, tiles->c_row, last, sums);
        a += tiles->a_next;
        b += tiles->b_next;
        c += tiles->c_next;
    }
}

/* Whether to run a copy of the loops that takes the last vector for whole. */
ALWAYS_INLINE bool skips_masks(const struct gemm_tiles *tiles)
{
    return PARTS_BRANCH && tiles->last_lanes == VEC_LANES;
}

ALWAYS_INLINE void multiply_tiles(const size_t rows, const size_t vecs, const bool copies_b,
                                  const struct gemm_tiles *tiles)
{
    if (skips_masks(tiles))
        multiply_masked(rows, vecs, copies_b, first_lanes(VEC_LANES), tiles);
    else
        multiply_masked(rows, vecs, copies_b, first_lanes(tiles->last_lanes), tiles);
}

/* Tiles of one row that share a B so shallow that it stays in registers. */
ALWAYS_INLINE void multiply_shallow_masked(const size_t depth, const size_t vecs, const part last,
                                           const struct gemm_tiles *tiles)
{
    vec b[TILE_SUMS];
    UNROLLED
    for (size_t i = 0; i < depth * vecs; i++) {
        const char *from = tiles->b + i / vecs * tiles->b_row + i % vecs * VEC_BYTES;
        b[i] = i % vecs + 1 < vecs ? vec_load(from) : vec_load_lanes(from, last);
    }
    const char *a = tiles->a;
    char *c = tiles->c;
    size_t a_lane = tiles->a_lane, a_row = tiles->a_row, c_row = tiles->c_row, count = tiles->count;
    bool has_addend = tiles->addend != NULL;
    for (size_t row = 0; row < count; row++, a += a_row, c += c_row) {
        OPAQUE(a);
        vec sums[TILE_VECS];
        UNROLLED
        for (size_t i = 0; i < depth * vecs; i++) {
            vec lanes = vec_splat(a + i / vecs * a_lane);
            sums[i % vecs] =
                i < vecs ? vec_product(lanes, b[i]) : vec_madd(lanes, b[i], sums[i % vecs]);
        }
        if (__builtin_expect(has_addend, 0))
            add_to_tile(1, vecs, tiles, row, last, sums);
        store_tile(1, vecs, c, 0, last, sums);
    }
}

ALWAYS_INLINE void multiply_shallow(const size_t depth, const size_t vecs,
                                    const struct gemm_tiles *tiles)
{
    if (skips_masks(tiles))
        multiply_shallow_masked(depth, vecs, first_lanes(VEC_LANES), tiles);
    else
        multiply_shallow_masked(depth, vecs, first_lanes(tiles->last_lanes), tiles);
}

#endif
