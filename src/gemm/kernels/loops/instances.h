/* Gives each size of tile its own copy of the loops, and lists the copies for struct gemm_kernel.
 */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_INSTANCES_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_INSTANCES_H

/* clang-format off */

/* UP_TO(3, EACH, x) is EACH(1, x) EACH(2, x) EACH(3, x). */
#define UP_TO_0(EACH, x)
#define UP_TO_2(EACH, x) EACH(1, x) EACH(2, x)
#define UP_TO_3(EACH, x) UP_TO_2(EACH, x) EACH(3, x)
#define UP_TO_4(EACH, x) UP_TO_3(EACH, x) EACH(4, x)
#define UP_TO_5(EACH, x) UP_TO_4(EACH, x) EACH(5, x)
#define UP_TO_6(EACH, x) UP_TO_5(EACH, x) EACH(6, x)
#define UP_TO_8(EACH, x) UP_TO_6(EACH, x) EACH(7, x) EACH(8, x)
#define UP_TO_12(EACH, x) UP_TO_8(EACH, x) EACH(9, x) EACH(10, x) EACH(11, x) EACH(12, x)
#define UP_TO_16(EACH, x) UP_TO_12(EACH, x) EACH(13, x) EACH(14, x) EACH(15, x) EACH(16, x)
#define UP_TO_NUMBER(count, EACH, x) UP_TO_##count(EACH, x)
#define UP_TO(count, EACH, x) UP_TO_NUMBER(count, EACH, x)

/* EACH(size, vectors) for every width of tile: sizes go up to `widest` for the last width. */
#if TILE_VECS == 4
#define FOR_WIDTHS(narrow, widest, EACH) \
    UP_TO(narrow, EACH, 1) UP_TO(narrow, EACH, 2) UP_TO(narrow, EACH, 3) UP_TO(widest, EACH, 4)
#define TILE_HEIGHTS NARROW_ROWS, NARROW_ROWS, NARROW_ROWS, TILE_ROWS
#else
#define FOR_WIDTHS(narrow, widest, EACH) UP_TO(narrow, EACH, 1) UP_TO(widest, EACH, 2)
#define TILE_HEIGHTS NARROW_ROWS, TILE_ROWS
#endif

#if !defined(SHALLOW_DEPTH)
#define SHALLOW_DEPTH 0
#endif

/* A narrower B fits the registers to a greater depth. */
#if TILE_VECS == 4 && SHALLOW_DEPTH == 6
#define FOR_DEPTHS(EACH) UP_TO(16, EACH, 1) UP_TO(12, EACH, 2) UP_TO(8, EACH, 3) UP_TO(6, EACH, 4)
#else
#define FOR_DEPTHS(EACH) FOR_WIDTHS(SHALLOW_DEPTH, SHALLOW_DEPTH, EACH)
#endif

/* Only a B whose elements are lanes can be packed as it is multiplied. */
#if K_PER_LANE == 1
#define PACKING_VECS TILE_VECS
#else
#define PACKING_VECS 0
#endif

#if K_PER_LANE == 1 || defined(HAS_ELEMENTS)
#define SHORT_ROWS 4
#define OUTER_DEPTH 4
#else
#define SHORT_ROWS 0
#define OUTER_DEPTH 0
#endif

#define DEFINE_TILES(rows, vecs) \
    static void tiles_##rows##x##vecs(const struct gemm_tiles *tiles) \
    { multiply_tiles(rows, vecs, false, tiles); }
#define DEFINE_PACKING(vecs, rows) \
    static void packing_##vecs(const struct gemm_tiles *tiles) \
    { multiply_tiles(rows, vecs, true, tiles); }
#define DEFINE_SHALLOW(depth, vecs) \
    static void shallow_##depth##x##vecs(const struct gemm_tiles *tiles) \
    { multiply_shallow(depth, vecs, tiles); }
#define DEFINE_OUTER(depth, unused) \
    static void outer_##depth(const struct gemm_tiles *tiles) { multiply_outer(1, depth, tiles); } \
    static void outer_rows_##depth(const struct gemm_tiles *tiles) \
    { multiply_outer(GEMM_OUTER_ROWS, depth, tiles); }
#define DEFINE_DOTS(rows, unused) \
    static void dots_##rows(const struct gemm_dots *dots) { multiply_lines(rows, dots); }
#define DEFINE_SHORT(rows, unused) \
    static void short_##rows(const struct gemm_dots *dots) { multiply_short_lines(rows, dots); }
#define DEFINE_STREAM(rows, unused) \
    static void stream_##rows(const struct gemm_dots *dots) { stream_rows(rows, dots); }

FOR_WIDTHS(NARROW_ROWS, TILE_ROWS, DEFINE_TILES)
FOR_DEPTHS(DEFINE_SHALLOW)
UP_TO(PACKING_VECS, DEFINE_PACKING, TILE_ROWS)
UP_TO(OUTER_DEPTH, DEFINE_OUTER, 0)
UP_TO(DOT_ROWS, DEFINE_DOTS, 0)
UP_TO(SHORT_ROWS, DEFINE_SHORT, 0)
UP_TO(3, DEFINE_STREAM, 0)

#define LIST_TILES(rows, vecs) .tiles[(vecs) - 1][(rows) - 1] = tiles_##rows##x##vecs,
#define LIST_PACKING(vecs, unused) .packing_tile[(vecs) - 1] = packing_##vecs,
#define LIST_SHALLOW(depth, vecs) .shallow[(vecs) - 1][(depth) - 1] = shallow_##depth##x##vecs,
#define LIST_OUTER(depth, unused) \
    .outer[(depth) - 1] = outer_##depth, .outer_rows[(depth) - 1] = outer_rows_##depth,
#define LIST_DOTS(rows, unused) .dots[(rows) - 1] = dots_##rows,
#define LIST_SHORT(rows, unused) .short_dots[(rows) - 1] = short_##rows,

#define KERNEL_SIZES \
    .lane_size = sizeof(lane), .k_per_lane = K_PER_LANE, .vec_lanes = VEC_LANES, \
    .tile_vecs = TILE_VECS

#if defined(HAS_ELEMENTS)
/* These tiles need more registers for other things than sums. */
#define FOR_UNPACKED(third, EACH) \
    UP_TO(8, EACH, 1) UP_TO(8, EACH, 2) UP_TO(third, EACH, 3) UP_TO(4, EACH, 4)
#define DEFINE_UNPACKED(rows, vecs) \
    static void unpacked_##rows##x##vecs(const struct gemm_tiles *tiles) \
    { multiply_unpacked(rows, vecs, tiles); }
#define DEFINE_UNPACKED_SHALLOW(depth, vecs) \
    static void unpacked_shallow_##depth##x##vecs(const struct gemm_tiles *tiles) \
    { multiply_unpacked_shallow(depth, vecs, tiles); }
#define LIST_UNPACKED(rows, vecs) .tiles[(vecs) - 1][(rows) - 1] = unpacked_##rows##x##vecs,
#define LIST_UNPACKED_SHALLOW(depth, vecs) \
    .shallow[(vecs) - 1][(depth) - 1] = unpacked_shallow_##depth##x##vecs,

FOR_UNPACKED(6, DEFINE_UNPACKED)
FOR_UNPACKED(5, DEFINE_UNPACKED_SHALLOW)

static const struct gemm_kernel kernel_unpacked = {
    KERNEL_SIZES, .tile_rows = {8, 8, 6, 4},
    FOR_UNPACKED(6, LIST_UNPACKED)
    FOR_UNPACKED(5, LIST_UNPACKED_SHALLOW)
};
#endif

/* The fields of a struct gemm_kernel that follow from a kernel's definitions. */
#define KERNEL_LOOPS \
    KERNEL_SIZES, .tile_rows = {TILE_HEIGHTS}, .dot_rows = DOT_ROWS, \
    FOR_WIDTHS(NARROW_ROWS, TILE_ROWS, LIST_TILES) \
    FOR_DEPTHS(LIST_SHALLOW) \
    UP_TO(PACKING_VECS, LIST_PACKING, 0) \
    UP_TO(OUTER_DEPTH, LIST_OUTER, 0) \
    UP_TO(DOT_ROWS, LIST_DOTS, 0) \
    UP_TO(SHORT_ROWS, LIST_SHORT, 0) \
    .streams = {stream_1, stream_2, stream_3}, \
    .copy = kernel_copy, .interleave = kernel_interleave, .transpose = kernel_transpose, \
    .peak_loop = kernel_peak_loop

/* clang-format on */

#endif
