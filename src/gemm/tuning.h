/* The planner's choices that a problem's `tuning` can override. Each has four bits of it, where 0
 * leaves the choice to the planner. So does a value that the problem cannot use. */
#ifndef PT2SCOPE_GEMM_TUNING_H
#define PT2SCOPE_GEMM_TUNING_H

#include "gemm/gemm.h"

/* In the order in which gemm_tune tries them. */
enum gemm_option {
    GEMM_OPTION_PATH,      /* 1 + twice the path's index, and 1 more to transpose the problem */
    GEMM_OPTION_THREADS,   /* enum gemm_sharing */
    GEMM_OPTION_FLIP_WIDE, /* for stream and outer. A flip reverses what the planner would do */
    GEMM_OPTION_VECS,      /* the width of the tiles */

    /* The rest are for the blocked path. */
    GEMM_OPTION_FLIP_EDGE,
    GEMM_OPTION_FLIP_SHALLOW,
    GEMM_OPTION_PACK_B, /* enum gemm_packing */
    GEMM_OPTION_FLIP_PACK_A,
    GEMM_OPTION_DEPTH, /* a scale for a block of B */
    GEMM_OPTION_COLS,  /* another */
    GEMM_OPTION_ROWS,  /* and one for the rows that use a packed block */
    GEMM_OPTION_GROUP, /* rows that sweep a block together: 1, 2, 4, ... tiles */
    GEMM_OPTION_FLIP_PREFETCH_A,
    GEMM_OPTION_FLIP_PREFETCH_B,
    GEMM_OPTION_FLIP_PREFETCH_C,
    GEMM_OPTION_FLIP_SLICES,
    GEMM_OPTION_COUNT,
};

enum gemm_sharing {
    GEMM_SHARE_NOTHING = 1,
    GEMM_SHARE_ROWS,
    GEMM_SHARE_COLS,
    GEMM_SHARE_K,
};

enum gemm_packing {
    GEMM_PACK_NEVER = 1,
    GEMM_PACK_IN_TILES,
    GEMM_PACK_AHEAD,
};

enum {
    GEMM_OPTION_BITS = 4,
    GEMM_OPTION_MASK = (1 << GEMM_OPTION_BITS) - 1,
    GEMM_SCALES = 4,
    GEMM_GROUP_SIZES = 6,
};

_Static_assert(GEMM_OPTION_COUNT *GEMM_OPTION_BITS <= 64, "the options fit a tuning");

static inline unsigned gemm_option(uint64_t tuning, enum gemm_option option)
{
    return tuning >> option * GEMM_OPTION_BITS & GEMM_OPTION_MASK;
}

static inline uint64_t gemm_with_option(uint64_t tuning, enum gemm_option option, unsigned value)
{
    return tuning ^ (uint64_t)(gemm_option(tuning, option) ^ value) << option * GEMM_OPTION_BITS;
}

static inline bool gemm_flipped(uint64_t tuning, enum gemm_option option, bool choice)
{
    return choice != (gemm_option(tuning, option) == 1);
}

/* A half, twice, a quarter or four times the size, as the option says. */
static inline size_t gemm_scaled(uint64_t tuning, enum gemm_option option, size_t size)
{
    static const size_t quarters[GEMM_SCALES + 1] = {4, 2, 8, 1, 16};
    unsigned value = gemm_option(tuning, option);
    return value <= GEMM_SCALES ? (size * quarters[value] + 3) / 4 : size;
}

#endif
