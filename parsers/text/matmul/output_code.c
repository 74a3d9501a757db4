/*
 * Inductor's wrapper has three parts: kernels, the function that allocates buffers and calls the
 * kernels, and a benchmark with example inputs. The examples give input dtypes and size hints.
 */
#include "parsers/text/matmul/output_code.h"

#include "base/map.h"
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

struct code {
    struct pool *pool;
    enum matmul_source source;
    struct map numbers;
    VEC(struct variable) variables;
    struct code_facts facts;
    /* A convolution's size is known only from the assertion after it, so the call waits here. */
    struct str waiting_call, waiting_result;
};

/* Valid until the next call. */
static struct variable *variable(struct code *code, struct str name)
{
    size_t number = map_index(&code->numbers, name);
    return number < code->variables.count ? &code->variables.items[number]
                                          : VEC_ADD(code->variables);
}

static bool split_call(struct str text, struct str *callee, struct str *arguments)
{
    *callee = leading_name(text);
    text = str_skip(text, callee->len);
    return str_starts(text, "(") && take_bracketed(&text, arguments);
}

static bool split_assignment(struct str line, struct str *name, struct str *value)
{
    *name = leading_name(line);
    *value = str_skip(line, name->len);
    return name->len && str_eat(value, " = ");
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

static struct operand read_tensor(struct code *code, struct str text)
{
    struct operand tensor = {0};
    struct str callee, arguments;
    if (!split_call(text, &callee, &arguments))
        return callee.len && !str_starts(str_skip(text, callee.len), "[")
                   ? variable(code, callee)->tensor
                   : tensor;
    bool is_view = str_is(callee, "reinterpret_tensor") || str_is(callee, "as_strided");
    if (is_view || str_starts(callee, "copy_"))
        tensor = variable(code, leading_name(arguments))->tensor;
    if (is_view || str_contains(callee, "_strided") || str_is(callee, "alloc_from_pool"))
        read_description(&tensor, arguments);
    return tensor;
}

static void read_examples(struct code *code, struct str text)
{
    for (struct str line, name, value; str_next_line(&text, &line);) {
        if (!split_assignment(str_trim(line), &name, &value))
            continue;
        struct operand tensor = read_tensor(code, value);
        struct variable *input = variable(code, name);
        input->tensor = tensor;
        input->example = tensor.dtype.len ? tensor.sizes : value;
    }
}

/* An unbacked symbol's example is only a stand-in. */
static void add_hint(struct code *code, struct str name, struct str example)
{
    int64_t value;
    if (str_starts(name, "s") && size_is_symbol(name) && str_to_int(example, &value) && value >= 0)
        VEC_PUSH(code->facts.hints, (struct symbol){pool_text(code->pool, name), value});
}

static void add_hints(struct code *code, const struct variable *input)
{
    struct str sizes = input->tensor.sizes, examples = input->example;
    for (struct str size, example; list_next(&sizes, &size) && list_next(&examples, &example);)
        add_hint(code, size, example);
}

static void read_grouped_assertion(struct code *code, struct str arguments)
{
    struct str lists[3], name, sizes, strides;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        lists[i] = list_next(&arguments, &lists[i]) ? unbracketed(lists[i]) : str_of("");
    while (list_next(&lists[0], &name) && list_next(&lists[1], &sizes) &&
           list_next(&lists[2], &strides)) {
        struct variable *input = variable(code, name);
        input->tensor.sizes = unbracketed(str_head(sizes, MAX_DESCRIPTION_SIZE));
        input->tensor.strides = unbracketed(str_head(strides, MAX_DESCRIPTION_SIZE));
        add_hints(code, input);
    }
}

static void add_call(struct code *code, int64_t template_output)
{
    const struct matmul *matmul = VEC_LAST(code->facts.matmuls);
    VEC_PUSH(code->facts.calls, (struct code_call){matmul->key, matmul->layout, template_output});
}

static struct operands read_operands(struct code *code, struct str arguments)
{
    struct operands operands = {0};
    size_t position = 0;
    for (struct str argument; list_next(&arguments, &argument); position++) {
        if (str_eat(&argument, "out="))
            operands.out = read_tensor(code, argument);
        else if (position < MAX_OPERANDS)
            operands.in[position] = read_tensor(code, argument);
    }
    return operands;
}

static void add_waiting_call(struct code *code)
{
    struct str callee, arguments;
    if (!split_call(code->waiting_call, &callee, &arguments))
        return;
    struct operands operands = read_operands(code, arguments);
    struct operand *result = &variable(code, code->waiting_result)->tensor;
    operands.out = *result;
    *result = (struct operand){result->sizes, result->strides, operands.in[0].dtype,
                               operands.in[0].device};
    VEC_PUSH(code->facts.other_ops,
             other_op_read(code->pool, callee, arguments, &operands, code->source));
    code->waiting_call.len = 0;
}

static void read_library_call(struct code *code, const struct matmul_op *op, struct str arguments)
{
    struct operands operands = read_operands(code, arguments);
    operands_add_matmuls(&code->facts.matmuls, code->pool, op, &operands, code->source);
    if (!op->is_sum_of_two)
        add_call(code, UNKNOWN);
}

/* A template's name lists the ops fused into it, and its source sets M, N and K. */
static void read_templates(struct code *code, struct str text)
{
    struct op_key *sizes = NULL;
    struct str *parameters = NULL;
    for (struct str line, name, value; str_next_line(&text, &line);) {
        if (parameters && str_eat(&line, "def triton_"))
            *parameters = unbracketed(str_skip(line, leading_name(line).len));
        if (!split_assignment(str_trim(line), &name, &value))
            continue;
        if (str_starts(value, "async_compile.")) {
            const struct matmul_op *op = template_op(name);
            sizes = op ? &variable(code, name)->sizes : NULL;
            parameters = op ? &variable(code, name)->parameters : NULL;
            if (op)
                sizes->name = str_of(op->name);
        } else if (sizes && name.len == 1 && strchr("MNK", name.ptr[0])) {
            struct str *size = name.ptr[0] == 'M'   ? &sizes->m
                               : name.ptr[0] == 'N' ? &sizes->n
                                                    : &sizes->k;
            *size = size->len ? *size : str_head(value, MAX_DESCRIPTION_SIZE);
        }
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

static void read_template_call(struct code *code, struct str kernel, struct str arguments)
{
    struct op_key key = variable(code, kernel)->sizes;
    struct str parameters = str_head(variable(code, kernel)->parameters, MAX_DESCRIPTION_SIZE);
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
    struct operand first = read_tensor(code, left), out = {0};
    int64_t output = INT64_MAX;
    for (struct str argument; list_next(&arguments, &argument);) {
        struct str number = argument;
        if (str_eat(&number, "buf") && str_eat_digits(&number, &output))
            out = read_tensor(code, argument);
    }
    struct str rows, columns;
    if (!op_is_batched(key.name) || !list_next(&out.sizes, &key.batch) ||
        !list_next(&out.sizes, &rows) || !list_next(&out.sizes, &columns) ||
        !str_equal(rows, key.m) || !str_equal(columns, key.n))
        key.batch = str_of("");
    key.form = op_key_form(&key);
    struct matmul matmul = matmul_from_key(code->pool, &key, code->source);
    matmul_set_dtypes(&matmul, code->pool, first.dtype, first.dtype, out.dtype);
    matmul.device = pool_optional(code->pool, first.device);
    VEC_PUSH(code->facts.matmuls, matmul);
    add_call(code, output);
    struct variable *called = variable(code, kernel);
    if (called->listed_key != matmul.key)
        VEC_PUSH(code->facts.templates,
                 (struct template_kernel){pool_text(code->pool, kernel), matmul.key});
    called->listed_key = matmul.key;
}

static void read_statement(struct code *code, struct str line)
{
    struct str name, value, callee, arguments;
    bool assigns = split_assignment(line, &name, &value);
    bool calls = split_call(assigns ? value : line, &callee, &arguments);
    const struct matmul_op *op = calls ? matmul_op_find(callee) : NULL;
    if (assigns || op)
        add_waiting_call(code);
    if (op) {
        read_library_call(code, op, arguments);
    } else if (assigns && calls && is_other_op(callee)) {
        code->waiting_call = value;
        code->waiting_result = name;
        variable(code, name)->tensor = (struct operand){0};
    } else if (assigns && size_is_symbol(name)) {
        add_hint(code, name, variable(code, value)->example);
    } else if (assigns) {
        struct operand tensor = read_tensor(code, value);
        variable(code, name)->tensor = tensor;
    } else if (calls && str_is(callee, "assert_size_stride_grouped")) {
        read_grouped_assertion(code, arguments);
    } else if (calls && str_starts(callee, "assert_")) {
        struct variable *checked = variable(code, leading_name(arguments));
        read_description(&checked->tensor, arguments);
        add_hints(code, checked);
    } else if (calls && str_starts(callee, "triton_tem_")) {
        read_template_call(code, str_before(callee, "."), arguments);
    }
}

struct code_facts output_code_read(struct pool *pool, struct str text, enum matmul_source source)
{
    struct code code = {.pool = pool, .source = source};
    struct str kernels, body, examples;
    if (!str_cut(text, "\nasync_compile.wait(", &kernels, &body))
        body = text;
    if (!str_contains(body, "mm") && !str_contains(body, "linear") &&
        !text_may_have_other_ops(body))
        return code.facts;
    if (str_contains(body, "triton_tem_"))
        read_templates(&code, kernels);
    str_cut(body, "import rand_strided", &body, &examples);
    read_examples(&code, examples);
    for (struct str line; str_next_line(&body, &line);)
        read_statement(&code, str_trim(line));
    add_waiting_call(&code);
    matmuls_fold(&code.facts.matmuls, 0);
    map_free(&code.numbers);
    VEC_FREE(code.variables);
    return code.facts;
}

void code_facts_keep_ops(struct code_facts *facts, struct compile *compile)
{
    VEC_EACH (matmul, facts->matmuls)
        VEC_PUSH(compile->matmuls, *matmul);
    VEC_EACH (op, facts->other_ops)
        VEC_PUSH(compile->other_ops, *op);
    other_ops_fold(&compile->other_ops);
}

void code_facts_finish(struct code_facts *facts, struct compile *compile)
{
    for (size_t i = 0; compile && i < facts->hints.count; i++)
        VEC_PUSH(compile->symbols, facts->hints.items[i]);
    for (size_t i = 0; compile && i < facts->templates.count; i++)
        VEC_PUSH(compile->templates, facts->templates.items[i]);
    VEC_FREE(facts->matmuls);
    VEC_FREE(facts->calls);
    VEC_FREE(facts->templates);
    VEC_FREE(facts->other_ops);
    VEC_FREE(facts->hints);
}
