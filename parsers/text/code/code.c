#include "parsers/text/code/code.h"

#include "parsers/text/syntax.h"

enum {
    MAX_CALL_DEPTH = 16,
    MAX_REPEATED_STEPS = 1 << 20,
};

/* `call`, a graph partition or a subgraph. */
struct function {
    size_t first, end; /* its statements */
    bool has_run;
};

struct reader {
    struct code code;
    struct str rest;
    KEYED_VEC(struct function) functions;
    int64_t function; /* that the next statement is in, or UNKNOWN */

    /* A kernel that is module-level code, as from 2.16 on. */
    bool is_in_kernel;      /* or in a function that kernels call */
    const char *decorator;  /* where the source starts, until the "def" gives its name */
    row_id unfinished;      /* whose source goes on until the next kernel, or UNKNOWN */
    struct str source_hash; /* of the next kernel */

    size_t branch_indent;      /* of the outermost "if" or "while" that is open, or SIZE_MAX */
    struct statement comments; /* for the next call of a kernel */
};

struct statement statement_read(struct str line)
{
    struct statement statement = {.value = line, .kernel = UNKNOWN, .handle = UNKNOWN};
    struct str name = leading_name(line), rest = str_skip(line, name.len);
    bool assigns_several = str_starts(rest, name.len ? "," : "(");
    if ((name.len && str_eat(&rest, " = ")) ||
        (assigns_several && str_cut(line, " = ", NULL, &rest))) {
        statement.result = assigns_several ? str_of("") : name;
        statement.value = rest;
        name = leading_name(rest);
    }
    if (str_starts(str_skip(statement.value, name.len), "("))
        statement.callee = name;
    return statement;
}

struct str statement_arguments(const struct statement *statement)
{
    return unbracketed(str_skip(statement->value, statement->callee.len));
}

struct str code_kernel_parameters(const struct code_kernel *kernel)
{
    struct str source = kernel->source;
    if (str_contains(source, "@triton_heuristics."))
        source = str_after(source, "@triton_heuristics.");
    source = str_after(source, "def ");
    return unbracketed(str_skip(source, leading_name(source).len));
}

static row_id add_kernel(struct reader *reader, struct str name, enum kernel_kind kind)
{
    struct code_kernel *kernel =
        KEYED_ENTRY(reader->code.kernels, name, (struct code_kernel){.name = name, .kind = kind});
    return (row_id)(kernel - reader->code.kernels.items);
}

static row_id define_kernel(struct reader *reader, struct str name, struct str compiler,
                            struct str source)
{
    bool is_triton = str_is(compiler, "triton") || str_ends(compiler, "multi_kernel");
    enum kernel_kind kind = str_starts(compiler, "cpp") || str_is(compiler, "halide") ? KERNEL_CPP
                            : is_triton && !str_starts(name, "triton_tem_") ? KERNEL_TRITON
                                                                            : KERNEL_TEMPLATE;
    row_id row = add_kernel(reader, name, kind);
    reader->code.kernels.items[row] =
        (struct code_kernel){name, reader->source_hash, source, kind, .is_defined = true};
    reader->source_hash.len = 0;
    return row;
}

static void end_kernel_source(struct reader *reader, const char *end)
{
    if (reader->unfinished != UNKNOWN) {
        struct str *source = &reader->code.kernels.items[reader->unfinished].source;
        source->len = (size_t)(end - source->ptr);
    }
    reader->unfinished = UNKNOWN;
}

/* Moves past a string in triple quotes that the line opens, and returns its contents. */
static struct str skip_long_string(struct reader *reader, struct str line)
{
    const char *quotes = str_contains(line, "'''") ? "'''" : "\"\"\"";
    struct str after, contents = {0};
    if (str_cut(line, quotes, NULL, &after) && !str_contains(after, quotes)) {
        str_cut(reader->rest, quotes, &contents, &reader->rest);
        str_next_line(&reader->rest, &after);
    }
    return contents;
}

static void read_comment(struct reader *reader, struct str text)
{
    struct statement *next = &reader->comments;
    if (str_eat(&text, "# Topologically Sorted Source Nodes: ") ||
        str_eat(&text, "# Unsorted Source Nodes: ") || str_eat(&text, "# Source Nodes: "))
        next->source_nodes = unbracketed(text);
    else if (str_eat(&text, "# Fused node name list: "))
        next->scheduler_nodes = text;
    else if (str_eat(&text, "# [Provenance debug handles] "))
        next->handle = number_or(last_part(text, ":"), UNKNOWN);
}

static row_id kernel_called(struct reader *reader, const struct statement *statement)
{
    struct str callee = statement->callee, object = str_before(callee, ".");
    if (!callee.len)
        return str_starts(statement->value, "workspace_") &&
                       str_contains(statement->value, ").sum(")
                   ? add_kernel(reader, str_of(WORKSPACE_SUM), KERNEL_LIBRARY)
                   : UNKNOWN;
    if (str_starts(callee, "torch.ops.") || str_is(object, "extern_kernels") ||
        str_is(object, "aten"))
        return add_kernel(reader, callee,
                          str_contains(callee, "c10d_functional") ? KERNEL_COLLECTIVE
                                                                  : KERNEL_LIBRARY);
    if (str_is(object, "dist")) /* before 2.3 */
        return add_kernel(reader, callee, KERNEL_COLLECTIVE);
    if (str_ends(callee, ".copy_"))
        return add_kernel(reader, str_of("aten.copy_"), KERNEL_LIBRARY);
    if (str_starts(object, "cpp_"))
        return add_kernel(reader, object, KERNEL_CPP);
    if (str_starts(object, "triton_") && str_ends(callee, ".run"))
        return add_kernel(reader, object,
                          str_starts(object, "triton_tem_") ? KERNEL_TEMPLATE : KERNEL_TRITON);
    bool is_common = str_starts(callee, "assert_") || str_starts(callee, "empty_strided");
    const struct code_kernel *defined = is_common ? NULL : KEYED_FIND(reader->code.kernels, object);
    return defined ? (row_id)(defined - reader->code.kernels.items) : UNKNOWN;
}

static void add_statement(struct reader *reader, struct str text, size_t indent)
{
    if (indent <= reader->branch_indent) {
        bool branches = str_starts(text, "if ") || str_starts(text, "el") ||
                        str_starts(text, "while ") || str_starts(text, "for ");
        reader->branch_indent = branches && str_ends(text, ":") ? indent : SIZE_MAX;
    }
    struct statement statement = statement_read(text);
    statement.is_conditional = indent > reader->branch_indent;
    statement.kernel = kernel_called(reader, &statement);
    if (statement.kernel != UNKNOWN) {
        statement.source_nodes = reader->comments.source_nodes;
        statement.scheduler_nodes = reader->comments.scheduler_nodes;
        statement.handle = reader->comments.handle;
        reader->comments = (struct statement){.handle = UNKNOWN};
    }
    VEC_PUSH(reader->code.statements, statement);
    if (reader->function != UNKNOWN)
        reader->functions.items[reader->function].end = reader->code.statements.count;
}

static void begin_function(struct reader *reader, struct str name)
{
    struct function *function = KEYED_ENTRY(reader->functions, name, (struct function){0});
    function->first = function->end = reader->code.statements.count;
    reader->function = function - reader->functions.items;
    reader->comments = (struct statement){.handle = UNKNOWN};
    reader->code.is_python |= str_is(name, "call");
}

static void read_unindented(struct reader *reader, struct str line)
{
    struct str text = line;
    if (str_eat(&text, "# kernel path: ")) {
        end_kernel_source(reader, line.ptr);
        reader->source_hash = str_before(str_basename(text), ".");
    } else if (str_starts(line, "#")) {
        read_comment(reader, line);
    } else if (str_starts(line, "@")) {
        reader->is_in_kernel = true;
        if (str_starts(line, "@triton_heuristics."))
            reader->decorator = line.ptr;
    } else if (reader->decorator && str_eat(&text, "def ")) {
        end_kernel_source(reader, reader->decorator);
        reader->unfinished = define_kernel(reader, leading_name(text), str_of("triton"),
                                           (struct str){reader->decorator, 0});
        reader->decorator = NULL;
    } else if (str_starts(line, "def ") && !str_ends(line, "(args):") && reader->is_in_kernel) {
        return;
    } else if (!str_starts(line, ")")) {
        end_kernel_source(reader, line.ptr);
        reader->is_in_kernel = false;
        reader->function = UNKNOWN;
        struct statement statement = statement_read(line);
        struct str contents = skip_long_string(reader, line), compiler = statement.callee;
        reader->code.is_python |= str_is(statement.result, "async_compile");
        if (str_eat(&text, "def "))
            begin_function(reader, leading_name(text));
        else if (statement.result.len && str_eat(&compiler, "async_compile."))
            define_kernel(reader, statement.result, compiler, contents);
        else
            add_statement(reader, line, 0);
    }
}

static void read_line(struct reader *reader, struct str line)
{
    if (line.len && line.ptr[0] == ' ' && reader->is_in_kernel)
        return;
    struct str text = str_trim(line);
    if (!text.len || str_starts(text, "del "))
        return;
    bool is_indented = text.ptr != line.ptr;
    if (str_ends(text, "import rand_strided") && (is_indented || !reader->code.is_python)) {
        reader->code.examples = reader->rest;
        reader->rest.len = 0;
    } else if (!is_indented) {
        read_unindented(reader, text);
    } else if (str_starts(text, "#")) {
        read_comment(reader, text);
    } else if (str_eat(&text, "def ")) {
        begin_function(reader, leading_name(text));
    } else {
        add_statement(reader, text, (size_t)(text.ptr - line.ptr));
    }
}

/* The partition or subgraph that a statement calls, or NULL. */
static struct function *function_called(struct reader *reader, const struct statement *statement,
                                        bool *is_partition)
{
    struct str number = statement->value;
    *is_partition = str_starts(statement->callee, "partition_");
    if (!str_eat(&number, "self.partitions["))
        return str_ends(statement->value, "args)")
                   ? KEYED_FIND(reader->functions, statement->callee)
                   : NULL;
    *is_partition = true;
    CLEANUP(pointer_free)
    char *name = text_format("partition_%.*s", STR_ARG(str_before(number, "]")));
    struct function *partition = KEYED_FIND(reader->functions, str_of(name));
    return partition;
}

static void run_function(struct reader *reader, struct function *function, bool is_in_subgraph,
                         size_t depth)
{
    struct code *code = &reader->code;
    bool is_repeat = function->has_run, is_partition;
    function->has_run = true;
    if (depth > MAX_CALL_DEPTH || (is_repeat && code->steps.count > MAX_REPEATED_STEPS)) {
        code->has_control_flow = true;
        return;
    }
    for (size_t i = function->first; i < function->end; i++) {
        struct statement *statement = &code->statements.items[i];
        struct function *called = function_called(reader, statement, &is_partition);
        code->has_control_flow |=
            statement->is_conditional && (called || statement->kernel != UNKNOWN);
        VEC_PUSH(code->steps, (struct code_step){statement, is_in_subgraph, is_repeat});
        if (called)
            run_function(reader, called, is_in_subgraph || !is_partition, depth + 1);
    }
}

static struct str graph_name(struct str text)
{
    return str_before(str_after(str_head(text, 200), "# AOT ID: ['"), "\n");
}

int64_t code_graph_number(struct str text)
{
    return number_or(str_before(graph_name(text), "_"), UNKNOWN);
}

struct code code_read(struct str text)
{
    struct reader reader = {.code = {.number = code_graph_number(text),
                                     .is_backward = str_contains(graph_name(text), "_backward")},
                            .rest = text,
                            .function = UNKNOWN,
                            .unfinished = UNKNOWN,
                            .branch_indent = SIZE_MAX,
                            .comments = {.handle = UNKNOWN}};
    for (struct str line; str_next_line(&reader.rest, &line);)
        read_line(&reader, line);
    /* A part of a wrapper may lack its first line. */
    struct function all = {0, reader.code.statements.count, false};
    struct function *entry = KEYED_FIND(reader.functions, str_of("call"));
    run_function(&reader, entry ? entry : &all, false, 0);
    KEYED_FREE(reader.functions);
    return reader.code;
}

void code_free(struct code *code)
{
    KEYED_FREE(code->kernels);
    VEC_FREE(code->statements);
    VEC_FREE(code->steps);
}
