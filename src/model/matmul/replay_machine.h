/* The machine that a replay ran on. Unknown numbers are NaN. */
#ifndef PT2SCOPE_MODEL_MATMUL_REPLAY_MACHINE_H
#define PT2SCOPE_MODEL_MATMUL_REPLAY_MACHINE_H

#include "model/matmul/other_op.h"

struct replay_machine {
    const char *backend; /* NULL before any replay, and for saved shapes without times */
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

    /* Saved results bring these from the logs that they were made from. */
    other_op_vec other_ops;
    const char *logged_device;
    double implied_bandwidth_gbs;
};

extern const struct schema MACHINE_SCHEMA;

/* "NVIDIA H100, with PyTorch 2.9", or "a CPU, with the included GEMM". */
const char *machine_label(struct pool *pool, const struct replay_machine *machine);

#endif
