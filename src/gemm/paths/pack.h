/*
 * Turning operands of any type and stride into lanes for a kernel.
 *
 * A and B are treated alike, as lines that run along k: the rows of A and the columns of B.
 */
#ifndef PT2SCOPE_GEMM_PATHS_PACK_H
#define PT2SCOPE_GEMM_PATHS_PACK_H

#include "gemm/paths/path.h"

/* A block of an operand. depth counts elements, and strides count bytes. */
struct gemm_block {
    const char *data;
    enum gemm_dtype dtype;
    size_t lines, depth;
    size_t line_stride, k_stride, batch_stride;
    bool lines_are_contiguous; /* each line's elements are adjacent */
    bool rows_are_contiguous;  /* the elements at each k are adjacent */
};

/* Rows of contiguous elements of the kernel's type, stride bytes apart. */
struct gemm_rows {
    const char *data;
    size_t stride;
};

static inline struct gemm_block gemm_operand(const struct gemm_input *input, size_t lines,
                                             size_t line_stride, size_t depth, size_t k_stride)
{
    size_t size = gemm_dtypes[input->dtype].size;
    return (struct gemm_block){
        .data = input->data,
        .dtype = input->dtype,
        .lines = lines,
        .depth = depth,
        .line_stride = line_stride * size,
        .k_stride = k_stride * size,
        .batch_stride = input->batch_stride * size,
        .lines_are_contiguous = k_stride == 1 || depth == 1,
        .rows_are_contiguous = line_stride == 1 || lines == 1,
    };
}

static inline struct gemm_block gemm_whole_a(const struct gemm_problem *problem)
{
    const struct gemm_input *a = &problem->a;
    return gemm_operand(a, problem->m, a->row_stride, problem->k, a->col_stride);
}

static inline struct gemm_block gemm_whole_b(const struct gemm_problem *problem)
{
    const struct gemm_input *b = &problem->b;
    return gemm_operand(b, problem->n, b->col_stride, problem->k, b->row_stride);
}

/* The part that starts at this line and k, cut off at the block's edges. */
static inline struct gemm_block gemm_sub_block(const struct gemm_block *block, size_t line,
                                               size_t lines, size_t k, size_t depth)
{
    return (struct gemm_block){
        .data = block->data + line * block->line_stride + k * block->k_stride,
        .dtype = block->dtype,
        .lines = gemm_min(lines, block->lines - line),
        .depth = gemm_min(depth, block->depth - k),
        .line_stride = block->line_stride,
        .k_stride = block->k_stride,
        .lines_are_contiguous = block->lines_are_contiguous,
        .rows_are_contiguous = block->rows_are_contiguous,
    };
}

static inline size_t gemm_depth_in_lanes(const struct gemm_kernel *kernel, size_t depth)
{
    return gemm_ceil_shift(depth, kernel->k_per_lane);
}

/* How many elements of the last of those lanes are inside the depth, which is not 0. */
static inline size_t gemm_last_elements(const struct gemm_kernel *kernel, size_t depth)
{
    return depth - (gemm_depth_in_lanes(kernel, depth) - 1) * kernel->k_per_lane;
}

/* Whether the kernel can read the block's lines where they are. */
static inline bool gemm_has_lines(const struct gemm_kernel *kernel, const struct gemm_block *block)
{
    return block->dtype == kernel->element && block->lines_are_contiguous;
}

/* Whether each element is a lane as it stands. */
static inline bool gemm_has_lanes(const struct gemm_kernel *kernel, const struct gemm_block *block)
{
    return block->dtype == kernel->element && kernel->k_per_lane == 1;
}

/* The bytes of one element in the kernel's lanes. */
static inline size_t gemm_element_size(const struct gemm_kernel *kernel)
{
    return gemm_ceil_shift(kernel->lane_size, kernel->k_per_lane);
}

/* A stride for rows of this many bytes: an odd number of cache lines, so rows share no L1 set. */
static inline size_t gemm_padded_stride(size_t bytes)
{
    return (gemm_ceil_div(bytes, GEMM_CACHE_LINE) | 1) * GEMM_CACHE_LINE;
}

/* Copy the block to buffer, one row of whole lanes for each line, gemm_padded_stride apart. */
struct gemm_rows gemm_pack_lines(const struct gemm_worker *worker, const struct gemm_block *block,
                                 char *buffer);

/* One row for each line: in place if it can be, where the last lane may be incomplete. */
static inline struct gemm_rows gemm_view_lines(const struct gemm_worker *worker,
                                               const struct gemm_block *block, char *buffer)
{
    if (gemm_has_lines(worker->kernel, block))
        return (struct gemm_rows){.data = block->data, .stride = block->line_stride};
    return gemm_pack_lines(worker, block, buffer);
}

/* The same, with a whole last lane. */
static inline struct gemm_rows gemm_view_lanes(const struct gemm_worker *worker,
                                               const struct gemm_block *block, char *buffer)
{
    if ((block->depth & (worker->kernel->k_per_lane - 1)) == 0)
        return gemm_view_lines(worker, block, buffer);
    return gemm_pack_lines(worker, block, buffer);
}

/* One row for each k, with that element of every line: in place if it can be, else in buffer. */
struct gemm_rows gemm_view_across(const struct gemm_worker *worker, const struct gemm_block *block,
                                  char *buffer);

/*
 * Copy the block to buffer as panels of `width` lines, padded with zeros to whole vectors. Lane p
 * of a panel's line j is at p * width + j. Returns the bytes between panels.
 */
size_t gemm_pack_panels(const struct gemm_worker *worker, const struct gemm_block *block,
                        size_t width, char *buffer);

/* The memory that holds the block, or no rows if it is scattered. */
struct gemm_prefetch gemm_memory_of(const struct gemm_block *block);

/* Sets the rate at which `calls` loops of `steps` steps each get through all of the memory. */
void gemm_pace_prefetch(struct gemm_prefetch *prefetch, size_t calls, size_t steps);

#endif
