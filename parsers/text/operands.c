#include "parsers/text/operands.h"

#include "model/matmul/dtype.h"

#include <inttypes.h>

struct dimensions dimensions_of(struct str list)
{
    struct dimensions dimensions = {0};
    for (struct str item; list_next(&list, &item);) {
        if (dimensions.count == MAX_RANK)
            return (struct dimensions){0};
        dimensions.at[dimensions.count++] = item;
    }
    return dimensions;
}

void dimensions_join(struct buf *out, const struct dimensions *sizes, size_t count,
                     const char *times)
{
    for (size_t i = 0; i < count; i++)
        buf_printf(out, leading_name(sizes->at[i]).len == sizes->at[i].len ? "%s%.*s" : "%s(%.*s)",
                   i ? times : "", STR_ARG(sizes->at[i]));
}

/* A dimension counted from the end, where 1 is the last. The tensor must have at least two. */
static struct str from_end(const struct dimensions *sizes, size_t back)
{
    return sizes->count >= MAX(back, 2) ? sizes->at[sizes->count - back] : str_of("");
}

static struct str either(struct str first, struct str second)
{
    return first.len ? first : second;
}

/* A linear layer takes any number of leading dimensions as its rows. */
static struct str all_rows(struct pool *pool, const struct dimensions *sizes)
{
    if (sizes->count <= 2)
        return sizes->count == 1 ? str_of("1") : from_end(sizes, 2);
    struct buf product = {0};
    dimensions_join(&product, sizes, sizes->count - 1, "*");
    struct str rows = str_of(pool_take(pool, &product));
    int64_t value = size_evaluate(rows, NULL).value;
    return value >= 0 ? str_of(pool_format(pool, "%" PRId64, value)) : rows;
}

/* An operand with its lists split. */
struct matrix {
    struct dimensions sizes, strides;
};

static struct matrix matrix_of(const struct operand *operand)
{
    return (struct matrix){dimensions_of(operand->sizes), dimensions_of(operand->strides)};
}

static struct op_key key_of(struct pool *pool, const struct matmul_op *op,
                            const struct dimensions *a, const struct dimensions *b,
                            const struct dimensions *c)
{
    bool linear = op->form == OP_LINEAR, flat = linear || op->form == OP_PLAIN;
    struct op_key key = {
        .name = str_of(op->name),
        .m = flat ? either(all_rows(pool, a), all_rows(pool, c))
                  : either(from_end(a, 2), from_end(c, 2)),
        .n = either(from_end(b, linear ? 2 : 1), from_end(c, 1)),
        .k = either(from_end(a, 1), from_end(b, linear ? 1 : 2)),
    };
    /* Groups that share an operand divide its rows or columns, so they cost one product. */
    if (op->form == OP_BATCHED || (op->form == OP_GROUPED && a->count == 3 && b->count == 3))
        key.batch = either(from_end(a, 3), either(from_end(b, 3), from_end(c, 3)));
    return key;
}

static char order_of(const struct dimensions *strides, bool transposed)
{
    if (strides->count < 2)
        return 0;
    if (str_is(from_end(strides, 1), "1"))
        return transposed ? 'T' : 'N';
    if (str_is(from_end(strides, 2), "1"))
        return transposed ? 'N' : 'T';
    return 'S';
}

/* Inductor can lengthen the strides of a buffer whose size is awkward. Eight elements are enough
 * for half precision. */
static bool has_padded_strides(const struct matrix *matrices, size_t count)
{
    bool is_padded = false;
    for (const struct matrix *each = matrices; each < matrices + count; each++) {
        size_t inner = str_is(from_end(&each->strides, 1), "1") ? 1 : 2;
        /* The elements from one row or column to the next, and how many of them it has. */
        int64_t stride = number_or(from_end(&each->strides, 3 - inner), UNKNOWN);
        int64_t size = number_or(from_end(&each->sizes, inner), UNKNOWN);
        if (stride % 8)
            return false;
        is_padded |= size > 0 && size % 8 && stride > 0;
    }
    return is_padded;
}

struct matmul matmul_of_tensors(struct pool *pool, const struct op_key *key, struct operand a,
                                struct operand b, struct operand out, enum matmul_source source)
{
    struct matmul matmul = matmul_from_key(pool, key, source);
    matmul.dtype = dtype_name(pool, either(a.dtype, b.dtype));
    const char *b_dtype = str_equal(a.dtype, b.dtype) ? NULL : dtype_name(pool, b.dtype);
    const char *out_dtype = str_equal(a.dtype, out.dtype) ? NULL : dtype_name(pool, out.dtype);
    matmul.b_dtype = b_dtype == matmul.dtype ? NULL : b_dtype;
    matmul.out_dtype = out_dtype == matmul.dtype ? NULL : out_dtype;
    struct str device = either(out.device, either(a.device, b.device));
    matmul.device = pool_optional(pool, str_before(device, ":"));
    return matmul;
}

struct matmul operands_matmul(struct pool *pool, const struct matmul_op *op,
                              const struct operands *operands, enum matmul_source source)
{
    struct operand a = operands->in[op->a], b = operands->in[op->b];
    b.dtype = either(str_of(op->packed_dtype), b.dtype);
    const struct matrix split[] = {matrix_of(&a), matrix_of(&b), matrix_of(&operands->out)};
    struct op_key key = key_of(pool, op, &split[0].sizes, &split[1].sizes, &split[2].sizes);
    struct matmul matmul = matmul_of_tensors(pool, &key, a, b, operands->out, source);
    const char layout[] = {order_of(&split[0].strides, false),
                           order_of(&split[1].strides, op->form == OP_LINEAR), 0};
    matmul.layout =
        layout[0] && layout[1] && !op->packed_dtype ? pool_text(pool, str_of(layout)) : NULL;
    matmul.has_padded_strides = has_padded_strides(split, COUNT_OF(split));
    if (op->has_bias) {
        struct matrix bias = matrix_of(&operands->in[0]);
        matmul.full_bias = bias.sizes.count >= 2 && !str_is(from_end(&bias.sizes, 2), "1") &&
                           !str_is(from_end(&bias.strides, 2), "0");
    }
    return matmul;
}

void operands_add_matmuls(matmul_vec *matmuls, struct pool *pool, const struct matmul_op *op,
                          const struct operands *operands, enum matmul_source source)
{
    VEC_PUSH(*matmuls, operands_matmul(pool, op, operands, source));
    if (op->is_sum_of_two) {
        const struct operands second = {{operands->in[2], operands->in[3]}, operands->out};
        VEC_PUSH(*matmuls, operands_matmul(pool, op, &second, source));
    }
}
