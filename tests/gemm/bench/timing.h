/* Timing shapes on our GEMM and on its peers, in turns. */
#ifndef PT2SCOPE_TESTS_GEMM_BENCH_TIMING_H
#define PT2SCOPE_TESTS_GEMM_BENCH_TIMING_H

#include "tests/gemm/bench/peers.h"
#include "tests/gemm/bench/shapes.h"

struct setup {
    struct gemm_context *context;
    struct peer *peers[PEER_COUNT]; /* NULL for one that is left out */
    enum gemm_dtype dtype;
    size_t rounds;
    bool keeps_best;       /* in place of the median */
    double tuning_seconds; /* for each shape, before it is timed, as in `replay` */
};

/* In 10^9 operations per second: the median over the rounds of each turn's fastest sample. */
struct speeds {
    double ours, peers[PEER_COUNT]; /* 0 for a peer that cannot run the shape */
    double float32;                 /* ours on the same shape, if the type is a narrower one */
    struct gemm_choice choice;
    uint64_t tuning, float32_tuning;
};

/*
 * Fills speeds for each shape, and the peak rate of the kernel, sampled between the shapes. Prints
 * the reason and returns false if memory runs out or our product is wrong.
 */
bool time_shapes(const struct setup *setup, const struct shape *shapes, size_t count,
                 struct speeds *speeds, double *peak);

#endif
