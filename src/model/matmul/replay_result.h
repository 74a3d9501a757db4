/* What a replay measured. Unknown numbers are NaN. */
#ifndef PT2SCOPE_MODEL_MATMUL_REPLAY_RESULT_H
#define PT2SCOPE_MODEL_MATMUL_REPLAY_RESULT_H

#include "base/data/schema.h"

struct other_op;

enum {
    MATMUL_SIZES = 4 /* batch, m, n, k */
};

struct replay_result {
    const char *skipped; /* why, or NULL */
    double median_ns, best_ns;
    double spread;       /* the samples' interquartile range over their median */
    double predicted_ns; /* by Inductor's formula, from the machine's peak and bandwidth */
    double peak_gflops;
    int64_t samples, threads;
    bool verified, extrapolated;
    int64_t timed[MATMUL_SIZES]; /* the sizes that were run */
    const char *kernel, *dtype;
    double padded_ns, padded_spread; /* of a misaligned shape, once padded */
};

/* The machine that a replay ran on. */
struct replay_machine {
    const char *backend; /* NULL before any replay */
    const char *label;   /* from machine_label() */
    const char *kernel;
    const char *torch, *torch_device; /* PyTorch's version, and "cuda:0" */
    const char *device;               /* a GPU's name */
    bool on_gpu;
    bool is_logged_device; /* it is the GPU that the replayed logs were compiled for */
    int64_t threads;
    double peak_gflops; /* float32 */
    double bandwidth_gbs;
    int64_t bandwidth_bytes; /* of the buffer that was read */
    double budget_s, elapsed_s;
    VEC(struct other_op) other_ops; /* of saved results, so that their shares need no logs */
};

extern const struct schema MACHINE_SCHEMA;

/* "NVIDIA H100, with PyTorch 2.9", or "a CPU, with the included GEMM". */
const char *machine_label(struct pool *pool, const struct replay_machine *machine);

/* A result that has only the reason why the shape did not run. */
struct replay_result replay_skipped(const char *reason);

#endif
