/* The operators that multiply matrices. A new one is a row in matmul_op.c. */
#ifndef PT2SCOPE_MODEL_MATMUL_MATMUL_OP_H
#define PT2SCOPE_MODEL_MATMUL_MATMUL_OP_H

#include "base/str.h"

enum op_form {
    OP_PLAIN,   /* M by K, times K by N */
    OP_LINEAR,  /* the weight is N by K */
    OP_BATCHED, /* both operands have a batch */
    OP_GROUPED, /* either may have one */
};

struct matmul_op {
    const char *name;         /* as in a key */
    const char *spellings[3]; /* without a namespace, in graphs, code, autotuning and profiles */
    int a, b;                 /* positions among the arguments */
    enum op_form form;
    bool has_bias;            /* as the first argument */
    bool is_scaled;           /* multiplies the product by scales */
    bool is_sum_of_two;       /* the next two arguments are a second product */
    const char *usual_dtype;  /* where that is not float32 */
    const char *packed_dtype; /* of a weight that is packed, so that `b` only gives its sizes */
    const char *out_dtype;    /* where the op has only one */
};

/* Knows "torch.ops.aten.mm.default", "extern_kernels.mm", "aten::mm" and "mm". Else NULL. */
const struct matmul_op *matmul_op_find(struct str name);

#endif
