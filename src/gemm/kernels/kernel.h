/*
 * The kernel contract.
 *
 * Kernels work on lanes. A lane is as large as an element of C, and holds k_per_lane elements that
 * are neighbours along k: one float, two bfloat16 or int16, or four int8. Strides here count bytes.
 * Kernels allocate nothing, cannot fail, need no alignment, and may run concurrently.
 */
#ifndef PT2SCOPE_GEMM_KERNELS_KERNEL_H
#define PT2SCOPE_GEMM_KERNELS_KERNEL_H

#include "gemm/gemm.h"

enum {
    GEMM_CACHE_LINE = 64,
    GEMM_MAX_TILE_VECS = 4,
    GEMM_MAX_TILE_ROWS = 8,
    GEMM_MAX_SHALLOW_DEPTH = 16,
    GEMM_DOT_COLS = 4,
    GEMM_STREAM_ROWS = 3,
    GEMM_SHORT_ROWS = 4,
    GEMM_OUTER_DEPTH = 4,
    GEMM_OUTER_ROWS = 4,
    GEMM_PREFETCH_STEPS = 8,
};

/* Rows of memory. A kernel prefetches the next `lines` of them every GEMM_PREFETCH_STEPS steps. */
struct gemm_prefetch {
    const char *row;
    size_t rows, row_bytes, stride, offset, lines;
};

/* `count` register tiles of C = A B + addend. Each operand moves on by its `next` for each tile. */
struct gemm_tiles {
    size_t count, depth; /* depth counts lanes */
    size_t last_lanes;   /* how much of a tile's last vector is inside C */
    size_t padded_depth; /* in this many rows of B, the last vector may be read whole */
    const char *a, *b;
    const char *addend; /* may be C itself, or NULL */
    char *c;
    size_t a_row, a_lane, a_next, b_row, b_next, c_row, c_next, addend_row, addend_next;
    char *b_copy; /* for packing_tile */
    size_t copy_row;
    const int32_t *corrections;     /* for each row, if the kernel has correct_rows */
    size_t corrections_next;        /* in rows */
    size_t c_ahead;                 /* unless 0, prefetch C at this distance from each tile */
    struct gemm_prefetch *prefetch; /* may be NULL */

    /* For unpacked tiles: the strides within a lane, where B's is 0 if it is packed after all. */
    size_t a_element, b_element;
    size_t last_elements; /* how much of the last lane is inside k */
    size_t padded_rows;   /* in this many rows of A, every lane may be read whole */
};

/* Sets or increases c[i][j] by the dot product of line i of A and line j of B. */
struct gemm_dots {
    size_t cols, bytes; /* the number of lines in B, and the length of every line */
    const char *a, *b;
    char *c;
    size_t a_line, b_stride, c_row, c_col;
    bool accumulate;
    bool is_wide;                   /* streams only: read several vectors of each row at a time */
    struct gemm_prefetch *prefetch; /* may be NULL */
};

/* Rows of elements to rearrange into lanes. An incomplete lane is padded with zeros. */
struct gemm_copy {
    char *to;
    const char *from;
    size_t to_stride, from_stride, rows, cols;
    bool is_b; /* make a panel of B: write whole vectors, and add the offset of correct_rows */
};

typedef void gemm_tiles_fn(const struct gemm_tiles *tiles);
typedef void gemm_dots_fn(const struct gemm_dots *dots);
typedef void gemm_copy_fn(const struct gemm_copy *copy);

struct gemm_kernel {
    const char *name;
    enum gemm_dtype element; /* the type that lanes hold, or GEMM_DTYPE_COUNT for int16 */
    size_t lane_size, k_per_lane, vec_lanes, tile_vecs; /* powers of two */
    size_t tile_rows[GEMM_MAX_TILE_VECS], dot_rows;     /* the tallest tiles, by width */

    /* By vectors - 1, and then by rows - 1. */
    gemm_tiles_fn *tiles[GEMM_MAX_TILE_VECS][GEMM_MAX_TILE_ROWS];

    /* Optional, and by depth - 1: `count` tiles of one row, one below the other. */
    gemm_tiles_fn *shallow[GEMM_MAX_TILE_VECS][GEMM_MAX_SHALLOW_DEPTH];

    /* Optional, if k_per_lane is over 1: has only tiles, which read the operands in place. */
    const struct gemm_kernel *unpacked;

    /* If k_per_lane is 1: one tile as tall as the widest, which also copies B to b_copy. */
    gemm_tiles_fn *packing_tile[GEMM_MAX_TILE_VECS];

    /* Optional, and by depth - 1: `count` rows of any number of last_lanes. No addend.
     * outer_rows does GEMM_OUTER_ROWS times as many, side by side and `count` rows apart. */
    gemm_tiles_fn *outer[GEMM_OUTER_DEPTH], *outer_rows[GEMM_OUTER_DEPTH];

    /* By lines of A - 1. streams takes B by rows, whole lanes of A, and C with contiguous rows. */
    gemm_dots_fn *dots[GEMM_MAX_TILE_ROWS], *streams[GEMM_STREAM_ROWS];

    /* Optional: sets contiguous rows of C, from at least a vector's worth of B's lines. */
    gemm_dots_fn *short_dots[GEMM_SHORT_ROWS];

    gemm_copy_fn *copy;       /* each row stays a row */
    gemm_copy_fn *interleave; /* each k_per_lane rows become one row of lanes */
    gemm_copy_fn *transpose;  /* each row, read as lanes, becomes a column */

    /* NULL, unless B must be unsigned: its panels hold B + 128, and this sums -128 A by rows. */
    void (*correct_rows)(int32_t *corrections, const char *a, size_t stride, size_t rows,
                         size_t bytes);

    /* Do only multiply-adds on registers, and return the number of operations done. */
    double (*peak_loop)(size_t rounds);
};

#endif
