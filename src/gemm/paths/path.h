/* The ways in which one thread computes a batch of products, and what they have to work with. */
#ifndef PT2SCOPE_GEMM_PATHS_PATH_H
#define PT2SCOPE_GEMM_PATHS_PATH_H

#include "gemm/kernels/families.h"
#include "gemm/problem.h"

enum {
    /* Blocks are sized for the CPU's L2 cache, or for this much of it. */
    GEMM_MAX_CACHE_BYTES = 2 << 20,

    /* Data of this size stays in L1 beside other data, on any CPU. */
    GEMM_L1_SHARE_BYTES = 16 << 10,

    /* The largest C that threads may sum separately, each over its own range of k. */
    GEMM_PARTIAL_BYTES = 128 << 10,

    /* The most lanes along k, and the most bytes across, in a block of B. */
    GEMM_MAX_DEPTH = 2048,
    GEMM_MAX_WIDTH_BYTES = 8 << 10,
};

/* One thread's buffers. Nothing in them outlives a product. */
struct gemm_workspace {
    char a[2065 << 10];
    char b[1074 << 10];
    char sums[513 << 10]; /* results on their way to a C whose rows are not contiguous */
    char partial[GEMM_PARTIAL_BYTES]; /* all of C, summed over one range of k */
    char edge[140 << 10];             /* the last columns of B, as lines for dot products */
    char staging[140 << 10];          /* elements between widening and rearranging */
    char lanes[36 << 10];             /* lanes between interleaving and transposing */
};

#define GEMM_BUFFER_BYTES(buffer) sizeof(((struct gemm_workspace *)0)->buffer)

/* What one thread computes with. */
struct gemm_worker {
    const struct gemm_kernel *kernel;
    const struct gemm_converters *converters;
    struct gemm_workspace *workspace;
    size_t cache_bytes;

    /* What the plan has already worked out for the whole problem, or else NULL. */
    const struct gemm_blocking *blocking;
    struct gemm_direct *direct;
};

/* Guesses at one thread's share of L3. In a virtual machine, the CPU's own figure misleads. */
static inline bool gemm_is_uncached(const struct gemm_worker *worker, double bytes)
{
    return bytes > 12.0 * (double)gemm_min(worker->cache_bytes, 1 << 20);
}

/* The problem is valid, is not empty and has k > 0. */
typedef void gemm_path_fn(const struct gemm_worker *worker, const struct gemm_problem *problem);

/*
 * Register tiles with no blocking. The tiles can read A and B in place, B is contiguous in either
 * order, B and C fit in the workspace, and any bias can be fused.
 */
gemm_path_fn gemm_direct_path;

/* Register tiles, over blocks that fit the caches. */
gemm_path_fn gemm_blocked_path;

/* For at most GEMM_STREAM_ROWS rows, and a B whose rows are contiguous. */
gemm_path_fn gemm_stream_path;

/* Dot products, for few rows. Reads B once, column by column. */
gemm_path_fn gemm_dot_path;

/* For at most GEMM_SHORT_ROWS rows, and a B whose columns are contiguous. k fits a block. */
gemm_path_fn gemm_short_path;

/* For at most GEMM_OUTER_DEPTH lanes along k, an A of the kernel's type, and C by rows. If lanes
 * hold several elements, B is contiguous in either order. */
gemm_path_fn gemm_outer_path;

/* The step that covers total in the fewest, most even pieces: a multiple of unit, within limit. */
static inline size_t gemm_even_step(size_t total, size_t limit, size_t unit)
{
    if (total <= limit)
        return total;
    size_t pieces = gemm_ceil_div(total, gemm_max(limit / unit, 1) * unit);
    return gemm_round_up(gemm_ceil_div(total, pieces), unit);
}

#endif
