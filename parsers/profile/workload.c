#include "parsers/profile/workload.h"

#include "base/data/json_scan.h"
#include "model/matmul/dtype.h"
#include "parsers/text/matmul/other_ops.h"
#include "parsers/text/matmul/templates.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_ARGUMENTS = 64,
    SHAPES_SHOWN = 3,
};

struct arguments {
    struct operand at[MAX_ARGUMENTS];
    size_t count;
    bool has_more;
};

bool operator_moves_data(struct str name)
{
    return !str_eat(&name, "aten::") ||
           !STR_ANY(name, str_is, "alias", "as_strided", "as_strided_", "chunk", "detach", "empty",
                    "empty_like", "empty_strided", "expand", "expand_as", "narrow", "permute",
                    "resize_", "resolve_conj", "resolve_neg", "result_type", "select", "slice",
                    "split", "split_with_sizes", "squeeze", "t", "transpose", "unbind", "unsqueeze",
                    "view", "view_as", "_reshape_alias", "_unsafe_view");
}

static void read_arguments(struct arguments *arguments, struct logged_inputs inputs)
{
    for (struct str item; json_take_item(&inputs.sizes, &item);) {
        if ((arguments->has_more = arguments->count == MAX_ARGUMENTS))
            return;
        struct operand *operand = &arguments->at[arguments->count++];
        operand->sizes = str_trim(unbracketed(item));
        if (json_take_item(&inputs.strides, &item))
            operand->strides = unbracketed(item);
        if (json_take_item(&inputs.types, &item))
            operand->dtype = json_raw_string(item);
    }
}

/* A dimension that is broadcast is not stored. A scalar has 0 bytes, and a list of tensors NaN. */
static double tensor_bytes(const struct operand *tensor, bool as_stored)
{
    if (!tensor->sizes.len)
        return 0;
    double bytes = dtype_size(tensor->dtype);
    struct str sizes = tensor->sizes, strides = tensor->strides, size, stride;
    while (list_next(&sizes, &size)) {
        int64_t count = number_or(size, UNKNOWN);
        if (!(list_next(&strides, &stride) && str_is(stride, "0") && as_stored))
            bytes *= count < 0 ? NAN : (double)count;
    }
    return bytes;
}

/* "8192x768, 768x2304" */
static const char *shapes_text(struct pool *pool, const struct arguments *arguments)
{
    struct buf text = {0};
    size_t shown = 0;
    for (size_t i = 0; i < arguments->count && shown <= SHAPES_SHOWN; i++) {
        struct str sizes = arguments->at[i].sizes, size;
        if (!sizes.len || !is_digit(sizes.ptr[0]))
            continue;
        buf_puts(&text, shown++ ? ", " : "");
        if (shown > SHAPES_SHOWN)
            buf_puts(&text, "...");
        for (const char *times = ""; shown <= SHAPES_SHOWN && list_next(&sizes, &size); times = "x")
            buf_printf(&text, "%s%.*s", times, STR_ARG(size));
    }
    return pool_take_optional(pool, &text);
}

/* The trace lists no results. These operators give one as large as their largest input. */
static double pointwise_bytes(struct str name, const struct arguments *arguments)
{
    if (!str_eat(&name, "aten::"))
        return NAN;
    double read = 0, result = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        read += tensor_bytes(&arguments->at[i], true);
        result = fmax(result, tensor_bytes(&arguments->at[i], false));
    }
    if (STR_ANY(name, str_is, "copy_", "fill_", "zero_"))
        return read;
    name.len -= str_ends(name, "_");
    bool is_pointwise =
        STR_ANY(name, str_is, "abs", "add", "addcdiv", "addcmul", "clamp", "clamp_min", "cos",
                "div", "erf", "exp", "gelu", "gelu_backward", "lerp", "log", "mul",
                "native_layer_norm", "neg", "pow", "relu", "rsqrt", "sigmoid", "silu",
                "silu_backward", "sin", "sqrt", "sub", "tanh", "threshold_backward", "where",
                "_log_softmax", "_log_softmax_backward_data", "_softmax", "_softmax_backward_data");
    return is_pointwise ? read + result : NAN;
}

static void read_matmul(struct workload *work, struct pool *pool, const struct label *label,
                        struct operands *operands, const struct arguments *arguments)
{
    bool is_template = label->role == ROLE_GENERATED;
    struct str name = str_of(label->name);
    const struct matmul_op *op = is_template ? template_op(name) : matmul_op_find(name);
    /* Generated code passes the result last, as `out`. */
    bool may_have_out = !is_template && (op->form == OP_PLAIN || op->form == OP_BATCHED) &&
                        str_starts(name, "aten::");
    if (may_have_out && arguments->count > (size_t)op->b + 1)
        operands->out = arguments->at[arguments->count - 1];
    if (!operands->out.sizes.len)
        operands->out = (struct operand){0};
    if (!is_template && operands->in[op->a].sizes.len && !op->packed_dtype)
        work->shapes = shapes_text(
            pool, &(struct arguments){{operands->in[op->a], operands->in[op->b]}, .count = 2});
    struct matmul matmul = is_template ? template_matmul(pool, op, operands)
                                       : operands_matmul(pool, op, operands, MATMUL_FROM_PROFILER);
    if (!matmul.key || op->is_sum_of_two)
        return;
    work->matmul = memcpy(pool_alloc(pool, sizeof matmul), &matmul, sizeof matmul);
    work->dtype = matmul.dtype;
    work->flops = matmul_flops(&matmul);
    work->bytes = is_template ? work->bytes : matmul_bytes(&matmul);
}

/* The values as a call in a graph would have them. A tensor has none, and stands as "x". */
static struct str values_text(struct pool *pool, struct str values,
                              const struct arguments *arguments)
{
    struct buf text = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        struct str item,
            value = json_take_item(&values, &item) ? json_raw_string(item) : str_of("");
        buf_add(&text, value.len ? value : str_of(arguments->at[i].sizes.len ? "x" : "None"));
        buf_putc(&text, ',');
    }
    return str_of(pool_take(pool, &text));
}

/* A list of one number stands for all dimensions. */
static int64_t setting_at(struct str list, size_t dimension)
{
    struct dimensions numbers = dimensions_of(unbracketed(list));
    size_t at = numbers.count == 1 ? 0 : dimension;
    int64_t number = at < numbers.count ? number_or(numbers.at[at], UNKNOWN) : UNKNOWN;
    return number > INT32_MAX ? UNKNOWN : number;
}

/* The sizes of the result of aten::convolution, unless it is transposed. */
static struct str convolution_result(struct pool *pool, const struct operands *operands,
                                     struct str values)
{
    struct dimensions input = dimensions_of(operands->in[0].sizes),
                      weight = dimensions_of(operands->in[1].sizes);
    if (input.count < 3 || input.count != weight.count || !str_is(list_item(values, 6), "False"))
        return str_of("");
    const char *sizes =
        pool_format(pool, "%.*s, %.*s", STR_ARG(input.at[0]), STR_ARG(weight.at[0]));
    for (size_t i = 2; i < input.count; i++) {
        int64_t size = number_or(input.at[i], UNKNOWN), taps = number_or(weight.at[i], UNKNOWN);
        int64_t stride = setting_at(list_item(values, 3), i - 2),
                padding = setting_at(list_item(values, 4), i - 2),
                dilation = setting_at(list_item(values, 5), i - 2);
        if (MIN(size, taps) < 1 || MAX(size, taps) > INT32_MAX || MIN(stride, dilation) < 1 ||
            padding < 0)
            return str_of("");
        sizes = pool_format(pool, "%s, %" PRId64, sizes,
                            (size + 2 * padding - dilation * (taps - 1) - 1) / stride + 1);
    }
    return str_of(sizes);
}

static void read_other_op(struct workload *work, struct pool *pool, struct str name,
                          struct operands *operands, struct str values)
{
    struct str space, op;
    str_cut(name, "::", &space, &op);
    struct str callee =
        str_of(pool_format(pool, "torch.ops.%.*s.%.*s", STR_ARG(space), STR_ARG(op)));
    if (!is_other_op(callee))
        return;
    if (str_is(name, "aten::convolution"))
        operands->out.sizes = convolution_result(pool, operands, values);
    struct other_op other = other_op_read(pool, callee, values, operands, MATMUL_FROM_PROFILER);
    work->dtype = other.dtype;
    work->flops = size_number(other.flops, NULL);
    work->bytes = size_number(other.bytes, NULL);
}

const struct workload *workload_read(struct pool *pool, const struct label *label,
                                     const struct logged_inputs *inputs)
{
    struct arguments arguments = {0};
    read_arguments(&arguments, *inputs);
    size_t listed = label->role == ROLE_GENERATED ? arguments.count : 0;
    struct workload *work = pool_alloc(pool, sizeof *work + listed * sizeof(double));
    work->shapes = shapes_text(pool, &arguments);
    work->argument_count = listed;
    work->flops = NAN;
    double total = 0, largest = 0;
    struct str dtype = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        double bytes = tensor_bytes(&arguments.at[i], true);
        if (i < listed)
            work->argument_bytes[i] = bytes;
        dtype = bytes > largest ? arguments.at[i].dtype : dtype;
        largest = fmax(largest, bytes);
        total += bytes;
        work->has_float64 |= bytes > 0 && str_is(arguments.at[i].dtype, "double");
    }
    work->dtype = dtype_name(pool, dtype);
    work->bytes = listed ? total : pointwise_bytes(str_of(label->name), &arguments);
    work->bytes = work->bytes > 0 && !arguments.has_more ? work->bytes : NAN;

    struct operands operands = {0};
    memcpy(operands.in, arguments.at, sizeof operands.in);
    if (label->family == FAMILY_MATMUL)
        read_matmul(work, pool, label, &operands, &arguments);
    else if (family_has_flops(label->family))
        read_other_op(work, pool, str_of(label->name), &operands,
                      values_text(pool, inputs->values, &arguments));
    return work;
}
