/*
 * Register tiles that make their lanes from A's and B's elements as they multiply. That spares a
 * small product the calls that would pack it.
 *
 * Where one operand must be unsigned it is A, and one more row of the tile sums what that adds.
 */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_UNPACKED_LOOPS_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_UNPACKED_LOOPS_H

#if defined(HAS_ELEMENTS)

enum {
    /* The most vectors of a shallow B that stay in registers. */
    SHALLOW_VECS = 16
};

/* A vector of B's lanes, whose first `count` elements are inside k. */
ALWAYS_INLINE vec load_b_lanes(const struct gemm_tiles *tiles, const char *b, size_t v,
                               size_t count, part lanes)
{
    if (tiles->b_element == 0)
        return vec_offset_b(vec_load(b + v * VEC_BYTES));
    return vec_load_elements(b + v * VEC_LANES * ELEMENT_BYTES, tiles->b_element, count, lanes);
}

/* Adds the products of one lane of each row. `is_whole` says that A's elements form lanes. */
ALWAYS_INLINE void unpacked_step(const size_t rows, const size_t vecs, const bool is_whole,
                                 const struct gemm_tiles *tiles, const char *a, const char *b,
                                 size_t count, part last, vec *sums)
{
    vec x[TILE_VECS];
    UNROLLED
    for (size_t v = 0; v < vecs; v++)
        x[v] = load_b_lanes(tiles, b, v, count, v + 1 < vecs ? first_lanes(VEC_LANES) : last);
    UNROLLED
    for (size_t i = 0; i < rows + OFFSET_ROWS; i++, a += tiles->a_row) {
        OPAQUE(a);
        vec lanes = vec_offset_b(i == rows  ? (vec){0}
                                 : is_whole ? vec_splat(a)
                                            : vec_splat_elements(a, tiles->a_element, count));
        UNROLLED
        for (size_t v = 0; v < vecs; v++)
            sums[i * vecs + v] = vec_madd(x[v], lanes, sums[i * vecs + v]);
    }
}

/* Adds `depth` whole lanes. */
ALWAYS_INLINE void unpacked_steps(const size_t rows, const size_t vecs, const bool is_whole,
                                  const struct gemm_tiles *tiles, const char *a, const char *b,
                                  size_t depth, part last, vec *sums)
{
    /* A small tile would wait for its last step's sums, so it keeps several sets and alternates. */
    const size_t size = (rows + OFFSET_ROWS) * vecs;
    const size_t sets = rows * vecs <= 2 ? 4 : rows * vecs <= 6 ? 2 : 1;
    if (sets > 1 && depth >= 4) {
        UNROLLED
        for (size_t i = size; i < sets * size; i++)
            sums[i] = (vec){0};
        for (; depth >= sets; depth -= sets) {
            UNROLLED
            for (size_t set = 0; set < sets; set++, a += tiles->a_lane, b += tiles->b_row)
                unpacked_step(rows, vecs, is_whole, tiles, a, b, K_PER_LANE, last,
                              sums + set * size);
        }
        UNROLLED
        for (size_t i = size; i < sets * size; i++)
            sums[i % size] += sums[i];
    }
    for (; depth > 0; depth--, a += tiles->a_lane, b += tiles->b_row)
        unpacked_step(rows, vecs, is_whole, tiles, a, b, K_PER_LANE, last, sums);
}

ALWAYS_INLINE void multiply_unpacked(const size_t rows, const size_t vecs,
                                     const struct gemm_tiles *tiles)
{
    const part last = first_lanes(tiles->last_lanes);
    const char *a = tiles->a, *b = tiles->b;
    char *c = tiles->c;
    size_t whole = tiles->depth - (tiles->last_elements < K_PER_LANE);
    for (size_t tile = 0; tile < tiles->count; tile++) {
        vec sums[TILE_SUMS];
        UNROLLED
        for (size_t i = 0; i < (rows + OFFSET_ROWS) * vecs; i++)
            sums[i] = (vec){0};
        if (tiles->a_element == ELEMENT_BYTES)
            unpacked_steps(rows, vecs, true, tiles, a, b, whole, last, sums);
        else
            unpacked_steps(rows, vecs, false, tiles, a, b, whole, last, sums);
        if (whole < tiles->depth)
            unpacked_step(rows, vecs, false, tiles, a + whole * tiles->a_lane,
                          b + whole * tiles->b_row, tiles->last_elements % K_PER_LANE, last, sums);
        UNROLLED
        for (size_t i = 0; i < OFFSET_ROWS * rows * vecs; i++)
            sums[i] -= sums[rows * vecs + i % vecs];
        add_to_tile(rows, vecs, tiles, tile, last, sums);
        store_tile(rows, vecs, c, tiles->c_row, last, sums);
        a += tiles->a_next;
        b += tiles->b_next;
        c += tiles->c_next;
    }
}

/* What rows of C need of a B that stays in registers. */
struct shallow_b {
    vec lanes[SHALLOW_VECS], start[TILE_VECS];
    part last;
};

/* Computes the rows from `row` to `end`. If `is_whole`, their last lanes may be read whole. */
ALWAYS_INLINE void unpacked_rows(const size_t depth, const size_t vecs, const bool is_whole,
                                 bool has_addend, const struct gemm_tiles *tiles,
                                 const struct shallow_b *b, size_t row, size_t end)
{
    const char *a = tiles->a + row * tiles->a_row;
    char *c = tiles->c + row * tiles->c_row;
    size_t a_lane = tiles->a_lane, a_row = tiles->a_row, c_row = tiles->c_row;
    size_t a_element = tiles->a_element, last_elements = tiles->last_elements;
    for (; row < end; row++, a += a_row, c += c_row) {
        OPAQUE(a);
        vec sums[TILE_VECS];
        UNROLLED
        for (size_t p = 0; p < depth; p++) {
            size_t count = p + 1 < depth ? K_PER_LANE : last_elements;
            vec lanes = is_whole ? vec_splat(a + p * a_lane)
                                 : vec_splat_elements(a + p * a_lane, a_element, count);

            /* B's zeros cancel what follows a row in its last lane, unless that is a NaN. */
            if (is_whole && p + 1 == depth && !OFFSET_ROWS)
                lanes = vec_first_elements(lanes, count);
            UNROLLED
            for (size_t v = 0; v < vecs; v++)
                sums[v] = vec_madd(b->lanes[p * vecs + v], vec_offset_b(lanes),
                                   p > 0 ? sums[v] : b->start[v]);
        }
        if (has_addend)
            add_to_tile(1, vecs, tiles, row, b->last, sums);
        UNROLLED
        for (size_t v = 0; v + 1 < vecs; v++)
            vec_store(c + v * VEC_BYTES, sums[v]);
        vec_store_lanes(c + (vecs - 1) * VEC_BYTES, sums[vecs - 1], b->last);
    }
}

ALWAYS_INLINE void multiply_unpacked_shallow(const size_t depth, const size_t vecs,
                                             const struct gemm_tiles *tiles)
{
    struct shallow_b b;
    b.last = first_lanes(tiles->last_lanes);
    UNROLLED
    for (size_t v = 0; v < vecs; v++) {
        vec added = {0};
        UNROLLED
        for (size_t p = 0; p < depth; p++) {
            b.lanes[p * vecs + v] = load_b_lanes(tiles, tiles->b + p * tiles->b_row, v,
                                                 p + 1 < depth ? K_PER_LANE : tiles->last_elements,
                                                 v + 1 < vecs ? first_lanes(VEC_LANES) : b.last);
            if (OFFSET_ROWS)
                added = vec_madd(b.lanes[p * vecs + v], vec_offset_b((vec){0}), added);
        }
        b.start[v] = OFFSET_ROWS ? -added : added;
    }

    /* A row takes a cycle or two, so even a test for the addend would show. */
    if (tiles->addend)
        unpacked_rows(depth, vecs, true, true, tiles, &b, 0, tiles->padded_rows);
    else
        unpacked_rows(depth, vecs, true, false, tiles, &b, 0, tiles->padded_rows);
    unpacked_rows(depth, vecs, false, tiles->addend, tiles, &b, tiles->padded_rows, tiles->count);
}

#endif

#endif
