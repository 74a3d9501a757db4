#include "gemm/paths/pack.h"

#include <assert.h>
#include <string.h>

enum {
    /* Elements gathered at a time from a line that is not contiguous. */
    GATHER_COUNT = 256,

    /* Rows across k that are read side by side. More would compete for the hardware prefetcher. */
    ROWS_AT_ONCE = 16,

    /* A patch that stays in L1 between two steps of rearranging. */
    PATCH_LINES = 256,
    PATCH_LANES = 16,

    /* Lanes of a panel's lines that are widened at a time. */
    WIDENED_LANES = 256,
};

static inline void gather_sized(char *to, const char *from, size_t stride, size_t count,
                                size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * stride, size);
}

/* A constant size turns each memcpy into one move. */
static void gather(char *to, const char *from, size_t stride, size_t count, size_t size)
{
    if (size == 1)
        gather_sized(to, from, stride, count, 1);
    else if (size == 2)
        gather_sized(to, from, stride, count, 2);
    else if (size == 4)
        gather_sized(to, from, stride, count, 4);
    else
        gather_sized(to, from, stride, count, 8);
}

/* Convert count elements that lie stride bytes apart, and pad them with zeros to whole lanes. */
static void convert(const struct gemm_worker *worker, char *to, const char *from,
                    enum gemm_dtype dtype, size_t stride, size_t count)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t size = gemm_dtypes[dtype].size, wide_size = gemm_element_size(kernel);
    gemm_widen_fn *widen = worker->converters->widen[dtype];
    if (kernel->k_per_lane > 1)
        memset(to + (gemm_depth_in_lanes(kernel, count) - 1) * sizeof(uint32_t), 0,
               sizeof(uint32_t));
    if (dtype == kernel->element) {
        gather(to, from, stride, count, size);
    } else if (stride == size) {
        widen(to, from, count);
    } else {
        _Alignas(uint16_t) char gathered[GATHER_COUNT * sizeof(uint16_t)];
        for (size_t done = 0; done < count; done += GATHER_COUNT) {
            size_t now = gemm_min(GATHER_COUNT, count - done);
            gather(gathered, from + done * stride, stride, now, size);
            widen(to + done * wide_size, gathered, now);
        }
    }
}

/* Whether reading line after line follows memory more closely than reading across them. */
static bool runs_along_k(const struct gemm_block *block)
{
    if (block->lines_are_contiguous != block->rows_are_contiguous && block->lines > 1 &&
        block->depth > 1)
        return block->lines_are_contiguous;
    return block->depth > 1 && (block->lines == 1 || block->k_stride <= block->line_stride);
}

struct gemm_rows gemm_view_across(const struct gemm_worker *worker, const struct gemm_block *block,
                                  char *buffer)
{
    if (block->dtype == worker->kernel->element && block->rows_are_contiguous)
        return (struct gemm_rows){.data = block->data, .stride = block->k_stride};
    size_t stride = gemm_padded_stride(block->lines * gemm_element_size(worker->kernel));
    for (size_t k = 0; k < block->depth; k++)
        convert(worker, buffer + k * stride, block->data + k * block->k_stride, block->dtype,
                block->line_stride, block->lines);
    return (struct gemm_rows){.data = buffer, .stride = stride};
}

/* Fill the lines' rows from a patch that lies across k. */
static void transpose_patch(const struct gemm_worker *worker, const struct gemm_block *patch,
                            char *to, size_t stride)
{
    const struct gemm_kernel *kernel = worker->kernel;
    struct gemm_rows rows = gemm_view_across(worker, patch, worker->workspace->staging);
    if (kernel->k_per_lane > 1) {
        struct gemm_copy copy = {.to = worker->workspace->lanes,
                                 .to_stride = gemm_padded_stride(patch->lines * kernel->lane_size),
                                 .from = rows.data,
                                 .from_stride = rows.stride,
                                 .rows = patch->depth,
                                 .cols = patch->lines};
        kernel->interleave(&copy);
        rows = (struct gemm_rows){.data = copy.to, .stride = copy.to_stride};
    }
    kernel->transpose(&(struct gemm_copy){.to = to,
                                          .to_stride = stride,
                                          .from = rows.data,
                                          .from_stride = rows.stride,
                                          .rows = gemm_depth_in_lanes(kernel, patch->depth),
                                          .cols = patch->lines * kernel->k_per_lane});
}

static void transpose_lines(const struct gemm_worker *worker, const struct gemm_block *block,
                            char *to, size_t stride)
{
    const struct gemm_kernel *kernel = worker->kernel;
    if (gemm_has_lanes(kernel, block) && block->rows_are_contiguous &&
        block->lines <= PATCH_LINES) {
        transpose_patch(worker, block, to, stride);
        return;
    }
    size_t step = PATCH_LANES * kernel->k_per_lane;
    for (size_t line = 0; line < block->lines; line += PATCH_LINES) {
        for (size_t k = 0; k < block->depth; k += step) {
            struct gemm_block patch = gemm_sub_block(block, line, PATCH_LINES, k, step);
            transpose_patch(worker, &patch, to + line * stride + k * gemm_element_size(kernel),
                            stride);
        }
    }
}

/* Unlike transpose_lines, this does not use the staging buffer, and so may fill it. */
static struct gemm_rows convert_lines(const struct gemm_worker *worker,
                                      const struct gemm_block *block, char *buffer)
{
    size_t stride = gemm_padded_stride(block->depth * gemm_element_size(worker->kernel));
    for (size_t line = 0; line < block->lines; line++)
        convert(worker, buffer + line * stride, block->data + line * block->line_stride,
                block->dtype, block->k_stride, block->depth);
    return (struct gemm_rows){.data = buffer, .stride = stride};
}

struct gemm_rows gemm_pack_lines(const struct gemm_worker *worker, const struct gemm_block *block,
                                 char *buffer)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t stride = gemm_padded_stride(block->depth * gemm_element_size(kernel));
    if (gemm_has_lines(kernel, block)) {
        kernel->copy(&(struct gemm_copy){.to = buffer,
                                         .to_stride = stride,
                                         .from = block->data,
                                         .from_stride = block->line_stride,
                                         .rows = block->lines,
                                         .cols = block->depth});
    } else if (runs_along_k(block)) {
        return convert_lines(worker, block, buffer);
    } else {
        transpose_lines(worker, block, buffer, stride);
    }
    return (struct gemm_rows){.data = buffer, .stride = stride};
}

/* Each panel is the transpose of `width` lines. */
static void transpose_panels(const struct gemm_worker *worker, const struct gemm_block *block,
                             size_t width, char *panel, size_t panel_stride)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t step = gemm_has_lines(kernel, block) ? block->depth : WIDENED_LANES * kernel->k_per_lane;
    for (size_t line = 0; line < block->lines; line += width, panel += panel_stride) {
        for (size_t k = 0; k < block->depth; k += step) {
            struct gemm_block part = gemm_sub_block(block, line, width, k, step);
            struct gemm_rows lines = {.data = part.data, .stride = part.line_stride};
            if (!gemm_has_lines(kernel, &part))
                lines = convert_lines(worker, &part, worker->workspace->staging);
            kernel->transpose(
                &(struct gemm_copy){.to = panel + k * gemm_element_size(kernel) * width,
                                    .to_stride = width * kernel->lane_size,
                                    .from = lines.data,
                                    .from_stride = lines.stride,
                                    .rows = part.lines,
                                    .cols = part.depth,
                                    .is_b = true});
        }
    }
}

/* Copies a few rows of B at a time, each split among the panels. */
static void interleave_panels(const struct gemm_worker *worker, const struct gemm_block *block,
                              size_t width, char *buffer, size_t panel_stride)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t size = gemm_element_size(kernel);
    size_t step = ROWS_AT_ONCE;
    if (block->dtype == kernel->element && block->rows_are_contiguous)
        step = block->lines <= width ? block->depth : step * kernel->k_per_lane;
    for (size_t k = 0; k < block->depth; k += step) {
        struct gemm_block part = gemm_sub_block(block, 0, block->lines, k, step);
        struct gemm_rows rows = gemm_view_across(worker, &part, worker->workspace->staging);
        struct gemm_copy copy = {.to = buffer + k * size * width,
                                 .to_stride = width * kernel->lane_size,
                                 .from_stride = rows.stride,
                                 .rows = part.depth,
                                 .is_b = true};
        for (size_t line = 0; line < block->lines; line += width, copy.to += panel_stride) {
            copy.from = rows.data + line * size;
            copy.cols = gemm_min(width, block->lines - line);
            kernel->interleave(&copy);
        }
    }
}

size_t gemm_pack_panels(const struct gemm_worker *worker, const struct gemm_block *block,
                        size_t width, char *buffer)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t lanes = gemm_depth_in_lanes(kernel, block->depth);
    size_t panel_stride = gemm_padded_stride(lanes * width * kernel->lane_size);
    assert(gemm_ceil_div(block->lines, width) * panel_stride <= sizeof(worker->workspace->b));
    if (runs_along_k(block))
        transpose_panels(worker, block, width, buffer, panel_stride);
    else
        interleave_panels(worker, block, width, buffer, panel_stride);
    return panel_stride;
}

struct gemm_prefetch gemm_memory_of(const struct gemm_block *block)
{
    if (!block->lines_are_contiguous && !block->rows_are_contiguous)
        return (struct gemm_prefetch){0};
    bool along = runs_along_k(block);
    struct gemm_prefetch memory = {
        .row = block->data,
        .rows = along ? block->lines : block->depth,
        .row_bytes = (along ? block->depth : block->lines) * gemm_dtypes[block->dtype].size,
        .stride = along ? block->line_stride : block->k_stride,
    };
    if (memory.stride == memory.row_bytes) {
        memory.row_bytes *= memory.rows;
        memory.rows = 1;
    } else if ((memory.stride | (uintptr_t)memory.row) % GEMM_CACHE_LINE != 0) {
        /* A row that starts inside a cache line reaches into one more. */
        memory.row_bytes += GEMM_CACHE_LINE - 1;
    }
    return memory;
}

void gemm_pace_prefetch(struct gemm_prefetch *prefetch, size_t calls, size_t steps)
{
    size_t lines = prefetch->rows * gemm_ceil_div(prefetch->row_bytes, GEMM_CACHE_LINE);
    prefetch->lines = gemm_ceil_div(lines, calls * gemm_ceil_div(steps, GEMM_PREFETCH_STEPS));
}
