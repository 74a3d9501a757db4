#include "parsers/text/matmul/templates.h"

#include "model/matmul/dtype.h"

#include <math.h>

const struct matmul_op *template_op(struct str kernel)
{
    static const char *const ops[] = {"_baddbmm", "_addmm", "_bmm", "_scaled_mm", "_int_mm", "_mm"};
    if (!str_starts(kernel, "triton_tem_") || str_contains(kernel, "grouped_mm"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        if (str_contains(kernel, ops[i]))
            return matmul_op_find(str_of(ops[i] + 1));
    return NULL;
}

struct str template_name(struct str kernel)
{
    return str_before(kernel, "_0d1");
}

/* A tensor as a launch lists it. */
struct buffer {
    double elements; /* NaN for a scalar */
    double first, last;
    size_t rank;
};

static struct buffer buffer_of(const struct operand *operand)
{
    struct buffer buffer = {.elements = 1};
    struct str sizes = operand->sizes;
    for (struct str size; list_next(&sizes, &size); buffer.rank++) {
        buffer.last = (double)number_or(size, 0);
        buffer.first = buffer.rank ? buffer.first : buffer.last;
        buffer.elements *= buffer.last;
    }
    buffer.elements = buffer.rank ? buffer.elements : NAN;
    return buffer;
}

static bool is_size(double value)
{
    return value >= 1 && value < 0x1p53 && value == floor(value);
}

/*
 * A template gets whole buffers, not views: a linear layer's weight is still N by K, and its input
 * may have three dimensions. So sizes come from the element counts MK, KN and MN, and are checked
 * against the weight's dimensions.
 */
static bool solve(struct buffer a, struct buffer b, struct buffer out, double batch, double *sizes)
{
    double k = round(sqrt(a.elements * b.elements / out.elements / batch));
    double m = a.elements / batch / k, n = b.elements / batch / k;
    memcpy(sizes, (double[]){batch, m, n, k}, MATMUL_SIZES * sizeof *sizes);
    return is_size(batch) && is_size(m) && is_size(n) && is_size(k) && b.rank >= 2 &&
           batch * m * n == out.elements && (b.last == n || b.last == k);
}

/* The arguments are a bias if the template adds one, the operands, what fused ops read, the
 * result, and then any scratch bytes and scalars. */
struct matmul template_matmul(struct pool *pool, const struct matmul_op *op,
                              const struct operands *arguments)
{
    const struct operand *in = arguments->in;
    size_t out = MAX_OPERANDS - 1;
    if (in[out].sizes.len)
        return (struct matmul){0}; /* the result may come later still */
    while (out && (!in[out].sizes.len || text_equal(dtype_name(pool, in[out].dtype), "uint8")))
        out--;
    bool batched = op->form == OP_BATCHED;
    double batch = batched ? buffer_of(&in[out]).first : 1, sizes[MATMUL_SIZES];
    /* The name says addmm even where Inductor has split the bias off, to fuse it later. */
    for (size_t a = (size_t)op->a + 1; a--;) {
        if (a + 1 >= out ||
            !solve(buffer_of(&in[a]), buffer_of(&in[a + 1]), buffer_of(&in[out]), batch, sizes))
            continue;
        /* Without this test, a square weight and a residual would be taken for the operands. */
        if (a && buffer_of(&in[out]).last != sizes[2])
            continue;
        struct str texts[MATMUL_SIZES];
        for (size_t i = 0; i < MATMUL_SIZES; i++)
            texts[i] = str_of(i || batched ? pool_format(pool, "%.0f", sizes[i]) : "");
        const char *name = a == (size_t)op->a ? op->name : batched ? "aten.bmm" : "aten.mm";
        struct op_key key = {str_of(name), texts[0], .m = texts[1], .n = texts[2], .k = texts[3]};
        struct matmul matmul = matmul_from_key(pool, &key, MATMUL_FROM_PROFILER);
        matmul_set_dtypes(&matmul, pool, in[a].dtype, in[a + 1].dtype, str_of(""));
        return matmul;
    }
    return (struct matmul){0};
}
