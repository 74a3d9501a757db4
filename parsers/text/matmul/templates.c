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

/* NaN for a scalar. */
static double elements_of(const struct operand *tensor)
{
    double elements = tensor->sizes.len ? 1 : NAN;
    for (struct str sizes = tensor->sizes, size; list_next(&sizes, &size);)
        elements *= (double)number_or(size, 0);
    return elements;
}

static double last_size(const struct operand *tensor)
{
    return (double)number_or(str_trim(last_part(tensor->sizes, ",")), 0);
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
static bool solve(const struct operand *a, const struct operand *b, const struct operand *out,
                  double batch, double *sizes)
{
    double k = round(sqrt(elements_of(a) * elements_of(b) / elements_of(out) / batch));
    double m = elements_of(a) / batch / k, n = elements_of(b) / batch / k;
    memcpy(sizes, (double[]){batch, m, n, k}, MATMUL_SIZES * sizeof *sizes);
    return is_size(batch) && is_size(m) && is_size(n) && is_size(k) && list_item(b->sizes, 1).len &&
           batch * m * n == elements_of(out) && (last_size(b) == n || last_size(b) == k);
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
    double batch = batched ? (double)number_or(list_item(in[out].sizes, 0), 0) : 1;
    double sizes[MATMUL_SIZES];
    /* The name says addmm even where Inductor has split the bias off, to fuse it later. */
    for (size_t a = (size_t)op->a + 1; a--;) {
        if (a + 1 >= out || !solve(&in[a], &in[a + 1], &in[out], batch, sizes))
            continue;
        /* Without this test, a square weight and a residual would be taken for the operands. */
        if (a && last_size(&in[out]) != sizes[2])
            continue;
        struct str texts[MATMUL_SIZES];
        for (size_t i = 0; i < MATMUL_SIZES; i++)
            texts[i] = str_of(i || batched ? pool_format(pool, "%.0f", sizes[i]) : "");
        const char *name = a == (size_t)op->a ? op->name : batched ? "aten.bmm" : "aten.mm";
        struct op_key key = {str_of(name), texts[0], .m = texts[1], .n = texts[2], .k = texts[3]};
        return matmul_of_tensors(pool, &key, in[a], in[a + 1], (struct operand){0},
                                 MATMUL_FROM_PROFILER);
    }
    return (struct matmul){0};
}
