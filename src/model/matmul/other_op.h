/* Fused attention and convolutions, which share a graph's FLOPs with its matmuls. */
#ifndef PT2SCOPE_MODEL_MATMUL_OTHER_OP_H
#define PT2SCOPE_MODEL_MATMUL_OTHER_OP_H

#include "model/matmul/matmul.h"

enum other_kind {
    OTHER_ATTENTION,
    OTHER_CONVOLUTION,
};

/* The call sites of one op, with operands of the same sizes and dtype. */
struct other_op {
    const char *op;
    enum other_kind kind;
    const char *sizes; /* "8x3x224x224, 64x3x7x7" */
    const char *dtype, *device;
    const char *flops, *bytes; /* of one call, as size expressions; NULL if unknown */
    int64_t count;
    enum matmul_source source;
    const char *file;
    int64_t line;
};

typedef VEC(struct other_op) other_op_vec;

extern const struct schema OTHER_OP_SCHEMA;

/* A map's key, which is the same for ops that differ only in their call sites. */
#define OTHER_OP_KEY(of) MAP_KEYS((of)->op, (of)->sizes, (of)->dtype, (of)->flops)

/* Adds up the equal entries of one file. */
void other_ops_fold(other_op_vec *ops);

/* For the entries of several files, which repeat each other. Keeps those of the most exact source,
 * each once. */
void other_ops_drop_copies(other_op_vec *ops);

#endif
