/* A graph that Inductor compiled: the kernels of its generated code, and the calls of those. */
#ifndef PT2SCOPE_MODEL_CODE_GRAPH_H
#define PT2SCOPE_MODEL_CODE_GRAPH_H

#include "base/data/schema.h"
#include "model/facts/frame.h"

/* A row of a table, or UNKNOWN. */
typedef int32_t row_id;

enum kernel_kind {
    KERNEL_TRITON,
    KERNEL_TEMPLATE, /* a matmul, a convolution or attention that Inductor wrote from a template */
    KERNEL_CPP,
    KERNEL_LIBRARY, /* an operator that Inductor calls and does not generate */
    KERNEL_COLLECTIVE,
};

struct kernel {
    const char *name; /* as the code calls it: "triton_poi_fused_add_0", "extern_kernels.mm" */
    const char *op;   /* of a library call or a collective, as a profile names it: "aten::mm" */
    const char *source_hash; /* of a Triton kernel: a profile's `kernel_hash` */
    enum kernel_kind kind;
    bool uses_float64, uses_atomics;
    uint64_t in_out_arguments; /* a bit for each of the first 64 that it both reads and writes */
};

struct kernel_call {
    row_id kernel;       /* in its graph */
    bool is_in_subgraph; /* which the scheduler of this graph sees as one node */
    int64_t handle;      /* the provenance handle, which is the 3 of "KERNEL:3"; or UNKNOWN */
    const char *nodes; /* the scheduler's: "op1_op2". A library call's is the name of its kernel */
    double estimate;   /* as logged, or NaN. Multiply by estimate_unit_ns() of the process's unit */
    const char *matmul; /* the key of the matmul that it computes; only with NEED_MATMULS */
    const char *module; /* the user's, as a path: "self.blocks.3.qkv" */
    /* The user's lines whose ops it computes, with the one to show first. These are no stack. */
    const struct frames *lines;
};

struct graph {
    int64_t number; /* AOTAutograd's, which a forward shares with its backward */
    bool is_backward;
    bool has_control_flow;      /* so its calls may run in another order, or any number of times */
    const char *cache_key;      /* in the FX graph cache */
    VEC(struct kernel) kernels; /* the generated ones in the order of their definitions */
    VEC(struct kernel_call) calls; /* in the order that they run */
};

typedef VEC(struct graph) graph_vec;

/* Graphs are not saved in a summary. */
extern const struct schema GRAPH_SCHEMA;

static inline const struct kernel *graph_kernel(const struct graph *graph,
                                                const struct kernel_call *call)
{
    return &graph->kernels.items[call->kernel];
}

static inline bool kernel_is_generated(const struct kernel *kernel)
{
    return kernel->kind < KERNEL_LIBRARY;
}

#endif
