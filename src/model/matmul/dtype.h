/* Tensor element types, which each kind of log spells in its own way. */
#ifndef PT2SCOPE_MODEL_MATMUL_DTYPE_H
#define PT2SCOPE_MODEL_MATMUL_DTYPE_H

#include "base/pool.h"

/* "float32" for "f32", "torch.float32" and "float". An unfamiliar spelling is kept as it is, and
 * an empty one gives NULL. */
const char *dtype_name(struct pool *pool, struct str spelling);

/* Bytes in an element, or NaN for an unfamiliar type. */
double dtype_size(struct str spelling);

/* How many values are packed into one element. */
int dtype_values(const char *name);

#endif
