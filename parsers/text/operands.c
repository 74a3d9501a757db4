#include "parsers/text/operands.h"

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

static struct op_key key_of(struct pool *pool, const struct matmul_op *op,
                            const struct operand *left, const struct operand *right,
                            const struct operand *result)
{
    struct dimensions a = dimensions_of(left->sizes), b = dimensions_of(right->sizes),
                      c = dimensions_of(result->sizes);
    bool linear = op->form == OP_LINEAR, flat = linear || op->form == OP_PLAIN;
    struct op_key key = {
        .name = str_of(op->name),
        .m = flat ? either(all_rows(pool, &a), all_rows(pool, &c))
                  : either(from_end(&a, 2), from_end(&c, 2)),
        .n = either(from_end(&b, linear ? 2 : 1), from_end(&c, 1)),
        .k = either(from_end(&a, 1), from_end(&b, linear ? 1 : 2)),
    };
    /* Groups that share an operand divide its rows or columns, so they cost as much as one product.
     */
    if (op->form == OP_BATCHED || (op->form == OP_GROUPED && a.count == 3 && b.count == 3))
        key.batch = either(from_end(&a, 3), either(from_end(&b, 3), from_end(&c, 3)));
    key.form = op_key_form(&key);
    return key;
}

static char order_of(const struct operand *operand, bool transposed)
{
    struct dimensions strides = dimensions_of(operand->strides);
    if (strides.count < 2)
        return 0;
    if (str_is(from_end(&strides, 1), "1"))
        return transposed ? 'T' : 'N';
    if (str_is(from_end(&strides, 2), "1"))
        return transposed ? 'N' : 'T';
    return 'S';
}

/* The elements from one row or column of a matrix to the next, and how many of them it has. */
struct line {
    int64_t stride, size;
};

static struct line line_of(const struct operand *operand)
{
    struct dimensions sizes = dimensions_of(operand->sizes),
                      strides = dimensions_of(operand->strides);
    size_t inner = str_is(from_end(&strides, 1), "1") ? 1 : 2;
    return (struct line){number_or(from_end(&strides, 3 - inner), UNKNOWN),
                         number_or(from_end(&sizes, inner), UNKNOWN)};
}

/* Inductor can lengthen the strides of a buffer whose size is awkward. Eight elements are enough
 * for half precision. */
static bool has_padded_strides(const struct operand *a, const struct operand *b,
                               const struct operand *out)
{
    const struct line lines[] = {line_of(a), line_of(b), line_of(out)};
    bool is_padded = false;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (lines[i].stride % 8)
            return false;
        is_padded |= lines[i].size > 0 && lines[i].size % 8 && lines[i].stride > 0;
    }
    return is_padded;
}

void operands_add_matmuls(matmul_vec *matmuls, struct pool *pool, const struct matmul_op *op,
                          const struct operands *operands, enum matmul_source source)
{
    for (int shift = 0; shift <= (op->is_sum_of_two ? 2 : 0); shift += 2) {
        const struct operand *a = &operands->in[op->a + shift], *b = &operands->in[op->b + shift];
        const struct operand *out = &operands->out;
        struct op_key key = key_of(pool, op, a, b, out);
        struct matmul matmul = matmul_from_key(pool, &key, source);
        matmul_set_dtypes(&matmul, pool, a->dtype,
                          op->packed_dtype ? str_of(op->packed_dtype) : b->dtype, out->dtype);
        const char layout[] = {order_of(a, false), order_of(b, op->form == OP_LINEAR), 0};
        matmul.layout =
            layout[0] && layout[1] && !op->packed_dtype ? pool_text(pool, str_of(layout)) : NULL;
        struct str device = either(out->device, either(a->device, b->device));
        matmul.device = pool_optional(pool, str_before(device, ":"));
        matmul.has_padded_strides = has_padded_strides(a, b, out);
        if (op->has_bias) {
            struct dimensions sizes = dimensions_of(operands->in[0].sizes);
            struct dimensions strides = dimensions_of(operands->in[0].strides);
            matmul.full_bias = sizes.count >= 2 && !str_is(from_end(&sizes, 2), "1") &&
                               !str_is(from_end(&strides, 2), "0");
        }
        VEC_PUSH(*matmuls, matmul);
    }
}
