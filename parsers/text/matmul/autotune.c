#include "parsers/text/matmul/autotune.h"

#include "parsers/text/operands.h"

#include <math.h>

void tuning_add(measurement_vec *measurements, struct pool *pool, int64_t rank,
                struct tuning tuning)
{
    const struct matmul_op *op = matmul_op_find(tuning.op);
    if (!op || op->is_sum_of_two)
        return;
    struct operands operands = {0};
    struct str shape, strides;
    for (size_t i = 0; i < MAX_OPERANDS && list_next(&tuning.shapes, &shape); i++) {
        struct buf sizes = {0};
        for (size_t at = 0; at < shape.len; at++) {
            bool separates = shape.ptr[at] == 'x' && !str_ends(str_head(shape, at), "Ma");
            buf_add(&sizes, separates ? str_of(",") : (struct str){shape.ptr + at, 1});
        }
        operands.in[i].sizes = str_of(pool_take(pool, &sizes));
        if (list_next(&tuning.strides, &strides))
            operands.in[i].strides = unbracketed(strides);
        list_next(&tuning.dtypes, &operands.in[i].dtype);
    }
    struct matmul matmul = operands_matmul(pool, op, &operands, MATMUL_FROM_AUTOTUNE);
    VEC_PUSH(*measurements,
             measurement_of(&matmul, UNKNOWN, pool_optional(pool, tuning.best_kernel)));
    VEC_LAST(*measurements)->rank = rank;
    VEC_LAST(*measurements)->time_ns = tuning.best_ms > 0 ? tuning.best_ms * 1e6 : NAN;
}
