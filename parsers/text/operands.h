/* Tensors as logs describe them, and the matmul that an op makes of them. */
#ifndef PT2SCOPE_PARSERS_TEXT_OPERANDS_H
#define PT2SCOPE_PARSERS_TEXT_OPERANDS_H

#include "model/matmul/matmul.h"
#include "model/matmul/matmul_op.h"
#include "parsers/text/syntax.h"

enum {
    MAX_OPERANDS = 12,
    MAX_RANK = 8,
};

/* Sizes and strides are lists without their brackets. Any part may be empty, for unknown. */
struct operand {
    struct str sizes, strides, dtype, device;
};

struct dimensions {
    struct str at[MAX_RANK];
    size_t count; /* 0 when there are too many */
};

struct dimensions dimensions_of(struct str list);

/* Appends the first `count` sizes, as in "8x(s0 + 1)". */
void dimensions_join(struct buf *out, const struct dimensions *sizes, size_t count,
                     const char *times);

struct operands {
    struct operand in[MAX_OPERANDS]; /* by argument position */
    struct operand out;
};

/* One call site of a key, with the dtypes and the device that its tensors have. */
struct matmul matmul_of_tensors(struct pool *pool, const struct op_key *key, struct operand a,
                                struct operand b, struct operand out, enum matmul_source source);

/* The op's first product. If its sizes cannot be told, its key has none. */
struct matmul operands_matmul(struct pool *pool, const struct matmul_op *op,
                              const struct operands *operands, enum matmul_source source);

/* Appends that, and the second product if the op has one. */
void operands_add_matmuls(matmul_vec *matmuls, struct pool *pool, const struct matmul_op *op,
                          const struct operands *operands, enum matmul_source source);

#endif
