#include "parsers/text/matmul/other_ops.h"

#include "model/matmul/dtype.h"

#include <inttypes.h>
#include <math.h>

enum {
    TRANSPOSED_POSITION = 6, /* among a convolution's arguments; one later in its backward */
    MASK_POSITION = 10,      /* of the gradients that a backward computes */
};

struct op_row {
    const char *name; /* a "*" stands for the name of a back end */
    enum other_kind kind;
    unsigned first;  /* the position of the query or the input */
    unsigned weight; /* the position of a convolution's weight */
    /* The position of the lengths of packed sequences, or 0. The ops that take them have the
     * sequence before the heads. */
    unsigned lengths;
    bool is_backward;
};

/* The first that matches counts. */
static const struct op_row OPS[] = {
    {"aten._scaled_dot_product_*_backward", OTHER_ATTENTION, .first = 1, .is_backward = true},
    {"aten._scaled_dot_product_*", OTHER_ATTENTION, .first = 0},
    {"aten._flash_attention_forward", OTHER_ATTENTION, .lengths = 3},
    {"aten._flash_attention_backward", OTHER_ATTENTION, .first = 1, .lengths = 6,
     .is_backward = true},
    {"aten._efficient_attention_forward", OTHER_ATTENTION, .lengths = 4},
    {"aten._efficient_attention_backward", OTHER_ATTENTION, .first = 1, .lengths = 6,
     .is_backward = true},
    {"higher_order.flex_attention_backward", OTHER_ATTENTION, .is_backward = true},
    {"higher_order.flex_attention", OTHER_ATTENTION, .first = 0},
    {"aten.convolution_backward", OTHER_CONVOLUTION, .first = 1, .weight = 2, .is_backward = true},
    {"aten.convolution", OTHER_CONVOLUTION, .weight = 1},
    {"mkldnn._convolution_pointwise.binary", OTHER_CONVOLUTION, .weight = 2},
    {"mkldnn._convolution_pointwise_.binary", OTHER_CONVOLUTION, .first = 1, .weight = 2},
    {"mkldnn._convolution_pointwise", OTHER_CONVOLUTION, .weight = 1},
};

bool text_may_have_other_ops(struct str text)
{
    return str_contains(text, "convolution") || str_contains(text, "_attention");
}

/* The name without "torch.ops." and ".default". */
static struct str op_name(struct str callee)
{
    if (str_is(callee, "extern_kernels.convolution"))
        return str_of("aten.convolution");
    return str_eat(&callee, "torch.ops.") ? str_before(callee, ".default") : str_of("");
}

static const struct op_row *find_row(struct str callee)
{
    struct str name = op_name(callee), start, end;
    for (const struct op_row *row = OPS; text_may_have_other_ops(name) && row < OPS + COUNT_OF(OPS);
         row++) {
        bool has_wildcard = str_cut(str_of(row->name), "*", &start, &end);
        if (has_wildcard ? str_equal(str_head(name, start.len), start) && str_ends(name, end.ptr)
                         : str_equal(name, start))
            return row;
    }
    return NULL;
}

bool is_other_op(struct str callee)
{
    return find_row(callee) != NULL;
}

/* The product of a tensor's sizes from index `from` up to `to`, as an expression. Negative indexes
 * count from the end. It is malformed, and so unknown, if the tensor has too few dimensions. */
static const char *product(struct pool *pool, const struct operand *tensor, int from, int to)
{
    struct dimensions sizes = dimensions_of(tensor->sizes);
    int rank = (int)sizes.count;
    from += from < 0 ? rank : 0;
    to += to <= 0 ? rank : 0;
    const char *text = from >= 0 && from < to && to <= rank ? "1" : "?";
    for (int i = MAX(from, 0); i < MIN(to, rank); i++)
        text = pool_format(pool, "%s*(%.*s)", text, STR_ARG(sizes.at[i]));
    return text;
}

static const char *elements(struct pool *pool, const struct operand *tensor)
{
    return product(pool, tensor, 0, 0);
}

/* A plain number if it has no symbols. NULL if it can have no value. */
static const char *simplified(struct pool *pool, const char *expression)
{
    struct size_value size = size_evaluate(str_of(expression), NULL);
    if (size.status == SIZE_OK)
        return pool_format(pool, "%" PRId64, size.value);
    return size.status == SIZE_UNBOUND ? expression : NULL;
}

struct op_cost {
    const char *flops, *elements_moved;
};

/* Forward multiplies Q by K and the scores by V. Backward does the first again, and four more
 * products for the gradients. Masks are not taken off. */
static struct op_cost attention_cost(struct pool *pool, const struct op_row *row,
                                     struct str arguments, const struct operands *operands)
{
    const struct operand *q = &operands->in[row->first], *k = q + 1, *v = q + 2;
    /* The cost of packed sequences depends on their lengths, which are data. */
    bool is_packed = row->lengths && !str_is(list_item(arguments, row->lengths), "None");
    if (is_packed || dimensions_of(q->sizes).count != 4)
        return (struct op_cost){"?", "?"};
    int sequence = row->lengths ? -3 : -2;
    const char *queries = product(pool, q, 0, -1), *value_size = product(pool, v, -1, 0);
    return (struct op_cost){
        pool_format(pool, "2*%s*%s*(%d*%s + %d*%s)", queries,
                    product(pool, k, sequence, sequence + 1), row->is_backward ? 3 : 1,
                    product(pool, q, -1, 0), row->is_backward ? 2 : 1, value_size),
        pool_format(pool, "%d*(%s + %s + %s + %s*%s)", row->is_backward ? 2 : 1, elements(pool, q),
                    elements(pool, k), elements(pool, v), queries, value_size)};
}

/* Every weight meets each position of the output, or of the input if it is transposed. The
 * gradients of the input and of the weight each take as much again. */
static struct op_cost convolution_cost(struct pool *pool, const struct op_row *row,
                                       struct str arguments, const struct operands *operands)
{
    const struct operand *input = &operands->in[row->first], *weight = &operands->in[row->weight];
    const struct operand *output = row->is_backward ? &operands->in[0] : &operands->out;
    bool transposed = str_contains(arguments, "transposed=True") ||
                      str_is(list_item(arguments, TRANSPOSED_POSITION + row->is_backward), "True");
    int passes = 1;
    if (row->is_backward) {
        struct str mask = unbracketed(list_item(arguments, MASK_POSITION));
        passes = str_is(list_item(mask, 0), "True") + str_is(list_item(mask, 1), "True");
        if (!mask.len)
            return (struct op_cost){"?", "?"};
    }
    return (struct op_cost){pool_format(pool, "2*%d*%s*%s*%s", passes, product(pool, input, 0, 1),
                                        product(pool, transposed ? input : output, 2, 0),
                                        elements(pool, weight)),
                            pool_format(pool, "%s + %d*(%s + %s)", elements(pool, output), passes,
                                        elements(pool, input), elements(pool, weight))};
}

/* "8x3x224x224, 64x3x7x7" */
static const char *sizes_text(struct pool *pool, const struct operand *const *tensors, size_t count)
{
    struct buf text = {0};
    for (size_t i = 0; i < count; i++) {
        struct dimensions sizes = dimensions_of(tensors[i]->sizes);
        buf_printf(&text, "%s%s", i ? ", " : "", sizes.count ? "" : "?");
        dimensions_join(&text, &sizes, sizes.count, "x");
    }
    return pool_take(pool, &text);
}

struct other_op other_op_read(struct pool *pool, struct str callee, struct str arguments,
                              const struct operands *operands, enum matmul_source source)
{
    const struct op_row *row = find_row(callee);
    const struct operand *first = &operands->in[row->first];
    bool is_attention = row->kind == OTHER_ATTENTION;
    const struct operand *shown[] = {first, is_attention ? first + 1 : &operands->in[row->weight],
                                     first + 2};
    struct op_cost cost = is_attention ? attention_cost(pool, row, arguments, operands)
                                       : convolution_cost(pool, row, arguments, operands);
    const char *dtype = dtype_name(pool, first->dtype);
    double size = dtype_size(str_of(dtype));
    const char *bytes =
        isnan(size) ? "?" : pool_format(pool, "%.0f*(%s)", size, cost.elements_moved);
    return (struct other_op){.op = pool_text(pool, op_name(callee)),
                             .kind = row->kind,
                             .sizes = sizes_text(pool, shown, is_attention ? 3 : 2),
                             .dtype = dtype,
                             .device = pool_optional(pool, str_before(first->device, ":")),
                             .flops = simplified(pool, cost.flops),
                             .bytes = simplified(pool, bytes),
                             .count = 1,
                             .source = source};
}
