/* Follows each buffer's sizes through the wrapper, whose examples give dtypes and size hints. */
#include "parsers/text/matmul/output_code.h"

#include "parsers/text/matmul/other_ops.h"
#include "parsers/text/matmul/templates.h"

enum {
    MAX_DESCRIPTION_SIZE = 4096
};

struct variable {
    struct operand tensor;
    struct str example; /* an input's sizes in the benchmark, or its value */
    /* Of a Triton template: */
    struct op_key sizes;
    struct str parameters;
    const char *listed_key; /* of its latest call */
};

struct reader {
    struct pool *pool;
    enum matmul_source source;
    KEYED_VEC(struct variable) variables;
    struct compile *compile;
    matmul_vec matmuls;
    code_call_vec *calls; /* or NULL */
    bool adds_ops;        /* false if the compile has them from the graph already */
    /* A convolution's size is known only from the assertion after it, so the call waits here. */
    const struct statement *waiting;
    const struct code_step *step;
};

/* Valid until the next call. */
static struct variable *variable(struct reader *reader, struct str name)
{
    struct variable *known = KEYED_FIND(reader->variables, name);
    return known ? known : KEYED_ENTRY(reader->variables, name, {.listed_key = NULL});
}

/* Every function that makes or checks a tensor has sizes and strides as its first two tuples. */
static void read_description(struct operand *tensor, struct str arguments)
{
    size_t tuples = 0;
    arguments = str_head(arguments, MAX_DESCRIPTION_SIZE);
    for (struct str argument; list_next(&arguments, &argument);) {
        str_eat(&argument, "dtype=");
        if (str_starts(argument, "(") && tuples < 2)
            *(tuples++ ? &tensor->strides : &tensor->sizes) = unbracketed(argument);
        else if (str_starts(argument, "torch."))
            tensor->dtype = argument;
        else if (str_eat(&argument, "device='"))
            tensor->device = leading_name(argument);
    }
}

static struct operand read_tensor(struct reader *reader, struct str text)
{
    struct operand tensor = {0};
    struct str callee = leading_name(text), rest = str_skip(text, callee.len), arguments;
    if (!str_starts(rest, "(") || !take_bracketed(&rest, &arguments))
        return callee.len && !str_starts(rest, "[") ? variable(reader, callee)->tensor : tensor;
    bool is_view = str_is(callee, "reinterpret_tensor") || str_is(callee, "as_strided");
    if (is_view || str_starts(callee, "copy_"))
        tensor = variable(reader, leading_name(arguments))->tensor;
    if (is_view || str_contains(callee, "_strided") || str_is(callee, "alloc_from_pool"))
        read_description(&tensor, arguments);
    return tensor;
}

static void read_examples(struct reader *reader, struct str text)
{
    for (struct str line; str_next_line(&text, &line);) {
        struct statement example = statement_read(str_trim(line));
        if (!example.result.len)
            continue;
        struct operand tensor = read_tensor(reader, example.value);
        struct variable *input = variable(reader, example.result);
        input->tensor = tensor;
        input->example = tensor.dtype.len ? tensor.sizes : example.value;
    }
}

/* An unbacked symbol's example is only a stand-in. */
static void add_hint(struct reader *reader, struct str name, struct str example)
{
    int64_t value;
    if (str_starts(name, "s") && size_is_symbol(name) && str_to_int(example, &value) && value >= 0)
        VEC_PUSH(reader->compile->symbols, (struct symbol){pool_text(reader->pool, name), value});
}

static void add_hints(struct reader *reader, const struct variable *input)
{
    struct str sizes = input->tensor.sizes, examples = input->example;
    for (struct str size, example; list_next(&sizes, &size) && list_next(&examples, &example);)
        add_hint(reader, size, example);
}

static void read_grouped_assertion(struct reader *reader, struct str arguments)
{
    struct str lists[3], name, sizes, strides;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        lists[i] = list_next(&arguments, &lists[i]) ? unbracketed(lists[i]) : str_of("");
    while (list_next(&lists[0], &name) && list_next(&lists[1], &sizes) &&
           list_next(&lists[2], &strides)) {
        struct variable *input = variable(reader, name);
        input->tensor.sizes = unbracketed(str_head(sizes, MAX_DESCRIPTION_SIZE));
        input->tensor.strides = unbracketed(str_head(strides, MAX_DESCRIPTION_SIZE));
        add_hints(reader, input);
    }
}

static void add_call(struct reader *reader, int64_t template_output)
{
    const struct matmul *matmul = VEC_LAST(reader->matmuls);
    reader->step->statement->matmul = matmul->key;
    if (reader->calls && !reader->step->is_in_subgraph)
        VEC_PUSH(*reader->calls, (struct code_call){matmul->key, matmul->layout, template_output});
}

static struct operands read_operands(struct reader *reader, struct str arguments)
{
    struct operands operands = {0};
    size_t position = 0;
    for (struct str argument; list_next(&arguments, &argument); position++) {
        if (str_eat(&argument, "out="))
            operands.out = read_tensor(reader, argument);
        else if (position < MAX_OPERANDS)
            operands.in[position] = read_tensor(reader, argument);
    }
    return operands;
}

static void add_waiting_call(struct reader *reader)
{
    const struct statement *call = reader->waiting;
    if (!call)
        return;
    struct str arguments = statement_arguments(call);
    struct operands operands = read_operands(reader, arguments);
    struct operand *result = &variable(reader, call->result)->tensor;
    operands.out = *result;
    *result = (struct operand){result->sizes, result->strides, operands.in[0].dtype,
                               operands.in[0].device};
    if (reader->adds_ops)
        VEC_PUSH(reader->compile->other_ops,
                 other_op_read(reader->pool, call->callee, arguments, &operands, reader->source));
    reader->waiting = NULL;
}

static void read_library_call(struct reader *reader, const struct matmul_op *op,
                              struct str arguments)
{
    struct operands operands = read_operands(reader, arguments);
    operands_add_matmuls(&reader->matmuls, reader->pool, op, &operands, reader->source);
    if (!op->is_sum_of_two)
        add_call(reader, UNKNOWN);
}

/* A template's name lists the ops fused into it, and its source sets M, N and K. */
static void read_template(struct reader *reader, const struct code_kernel *kernel)
{
    const struct matmul_op *op = template_op(kernel->name);
    if (!op || !kernel->is_defined)
        return;
    struct variable *template = variable(reader, kernel->name);
    template->sizes.name = str_of(op->name);
    template->parameters = code_kernel_parameters(kernel);
    for (struct str source = kernel->source, line; str_next_line(&source, &line);) {
        struct statement setting = statement_read(str_trim(line));
        struct str *size = str_is(setting.result, "M")   ? &template->sizes.m
                           : str_is(setting.result, "N") ? &template->sizes.n
                           : str_is(setting.result, "K") ? &template->sizes.k
                                                         : NULL;
        if (size && !size->len)
            *size = str_head(setting.value, MAX_DESCRIPTION_SIZE);
    }
}

/* What a call passes for one of the template's parameters, or `otherwise` if it has none such. */
static struct str argument_for(struct str parameter, struct str parameters, struct str arguments,
                               struct str otherwise)
{
    struct str name, argument;
    while (list_next(&parameters, &name) && list_next(&arguments, &argument))
        if (str_equal(name, parameter))
            return argument;
    return otherwise;
}

static void read_template_call(struct reader *reader, struct str kernel, struct str arguments)
{
    struct op_key key = variable(reader, kernel)->sizes;
    struct str parameters = str_head(variable(reader, kernel)->parameters, MAX_DESCRIPTION_SIZE);
    if (!key.name.len)
        return;
    /* A dynamic size is a parameter, such as ks0. */
    key.m = argument_for(key.m, parameters, arguments, key.m);
    key.n = argument_for(key.n, parameters, arguments, key.n);
    key.k = argument_for(key.k, parameters, arguments, key.k);
    /* The name says addmm even where the bias was split off. Then nothing comes before A. */
    if (str_starts(parameters, "arg_A") && matmul_op_find(key.name)->has_bias)
        key.name = str_of(op_is_batched(key.name) ? "aten.bmm" : "aten.mm");
    struct str left = argument_for(str_of("arg_A"), parameters, arguments, arguments);
    struct operand first = read_tensor(reader, left), out = {0};
    int64_t output = INT64_MAX;
    for (struct str argument; list_next(&arguments, &argument);) {
        struct str number = argument;
        if (str_eat(&number, "buf") && str_eat_digits(&number, &output))
            out = read_tensor(reader, argument);
    }
    if (op_is_batched(key.name) && str_equal(list_item(out.sizes, 1), key.m) &&
        str_equal(list_item(out.sizes, 2), key.n))
        key.batch = list_item(out.sizes, 0);
    struct matmul matmul = matmul_of_tensors(reader->pool, &key, first, first, out, reader->source);
    VEC_PUSH(reader->matmuls, matmul);
    add_call(reader, output);
    struct variable *called = variable(reader, kernel);
    if (called->listed_key != matmul.key)
        VEC_PUSH(reader->compile->templates,
                 (struct template_kernel){pool_text(reader->pool, kernel), matmul.key});
    called->listed_key = matmul.key;
}

static void read_statement(struct reader *reader, const struct statement *statement)
{
    struct str result = statement->result, callee = statement->callee;
    bool calls_kernel = statement->kernel != UNKNOWN;
    const struct matmul_op *op = calls_kernel ? matmul_op_find(callee) : NULL;
    if (result.len || op)
        add_waiting_call(reader);
    if (op) {
        read_library_call(reader, op, statement_arguments(statement));
    } else if (result.len && calls_kernel && is_other_op(callee)) {
        reader->waiting = statement;
        variable(reader, result)->tensor = (struct operand){0};
    } else if (result.len && size_is_symbol(result)) {
        add_hint(reader, result, variable(reader, statement->value)->example);
    } else if (result.len) {
        struct operand tensor = read_tensor(reader, statement->value);
        variable(reader, result)->tensor = tensor;
    } else if (str_is(callee, "assert_size_stride_grouped")) {
        read_grouped_assertion(reader, statement_arguments(statement));
    } else if (str_starts(callee, "assert_")) {
        struct str arguments = statement_arguments(statement);
        struct variable *checked = variable(reader, leading_name(arguments));
        read_description(&checked->tensor, arguments);
        add_hints(reader, checked);
    } else if (str_starts(callee, "triton_tem_")) {
        read_template_call(reader, str_before(callee, "."), statement_arguments(statement));
    }
}

/* Gives the graph's matmuls the code's details, and the code's calls the keys of those matmuls. */
static void refine_graph(struct reader *reader, struct code *wrapper, size_t first_matmul)
{
    struct compile *compile = reader->compile;
    const struct matmul *own = reader->matmuls.items;
    CLEANUP(map_free) struct map by_key = {0};
    VEC_EACH (matmul, reader->matmuls)
        *map_slot(&by_key, MAP_KEY(matmul->key)) = matmul - own;
    matmuls_respell(&reader->matmuls, &compile->matmuls, first_matmul, &compile->symbols);
    VEC_EACH (call, *reader->calls)
        call->key = own[map_get(&by_key, MAP_KEY(call->key))].key;
    VEC_EACH (statement, wrapper->statements)
        if (statement->matmul)
            statement->matmul = own[map_get(&by_key, MAP_KEY(statement->matmul))].key;
    matmuls_refine(&compile->matmuls, first_matmul, &reader->matmuls);
}

void output_code_read(struct compile *compile, struct pool *pool, struct code *wrapper,
                      enum matmul_source source, struct graph_matmuls *graph)
{
    struct reader reader = {.pool = pool,
                            .source = source,
                            .compile = compile,
                            .calls = graph ? &graph->calls : NULL,
                            .adds_ops = !graph || !graph->is_counted};
    bool has_ops = false;
    VEC_EACH (kernel, wrapper->kernels) {
        has_ops |= kernel->kind == KERNEL_TEMPLATE || kernel->kind == KERNEL_LIBRARY ||
                   str_contains(kernel->name, "mm");
        read_template(&reader, kernel);
    }
    if (has_ops)
        read_examples(&reader, wrapper->examples);
    VEC_EACH (step, wrapper->steps) {
        reader.step = step;
        if (has_ops && !step->is_repeat)
            read_statement(&reader, step->statement);
    }
    add_waiting_call(&reader);
    matmuls_fold(&reader.matmuls, 0);
    if (graph && graph->is_counted) {
        refine_graph(&reader, wrapper, graph->first_matmul);
    } else {
        VEC_APPEND(compile->matmuls, reader.matmuls);
        other_ops_fold(&compile->other_ops);
    }
    VEC_FREE(reader.matmuls);
    KEYED_FREE(reader.variables);
}
