/* Tensors as logs describe them, and the matmul that an op makes of them. */
#ifndef PT2SCOPE_PARSERS_TEXT_OPERANDS_H
#define PT2SCOPE_PARSERS_TEXT_OPERANDS_H

#include "model/matmul/matmul.h"
#include "model/matmul/matmul_op.h"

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

struct operands {
    struct operand in[MAX_OPERANDS]; /* by argument position */
    struct operand out;
};

/* Appends the op's product, or both of them. One whose sizes cannot be told has none in its key. */
void operands_add_matmuls(matmul_vec *matmuls, struct pool *pool, const struct matmul_op *op,
                          const struct operands *operands, enum matmul_source source);

/* Takes the next item, trimmed, off a list with commas. Commas inside brackets do not count. */
bool list_next(struct str *rest, struct str *item);

/* Takes "(…)" or "[…]" off the front, and gives what is inside. False if it is not closed. */
bool take_bracketed(struct str *rest, struct str *inside);

/* What is inside the brackets that the text starts with, or nothing. */
struct str unbracketed(struct str text);

/* The letters, digits, underscores and dots at the start. */
struct str leading_name(struct str text);

/* What follows the last `separator`, or all the text if it has none. */
struct str last_part(struct str text, const char *separator);

#endif
