/*
 * The one reader of Inductor's Python wrapper, for PyTorch 2.0 on. A wrapper defines kernels, then
 * has functions that allocate buffers and call the kernels, and ends with example inputs.
 *
 *     # kernel path: /tmp/cache/jq/cjqnz6n5kw.py
 *     triton_poi_fused_relu_0 = async_compile.triton('triton_poi_fused_relu_0', '''…''')
 *     def call(args):
 *         # Topologically Sorted Source Nodes: [add, x_1], Original ATen: [aten.add, aten.relu]
 *         # [Provenance debug handles] triton_poi_fused_relu_0:3
 *         triton_poi_fused_relu_0.run(buf1, arg1_1, 128, stream=stream0)
 */
#ifndef PT2SCOPE_PARSERS_TEXT_CODE_CODE_H
#define PT2SCOPE_PARSERS_TEXT_CODE_CODE_H

#include "base/map.h"
#include "model/code/graph.h"

/* Every view points into the text. */
struct code_kernel {
    struct str name, source_hash;
    struct str source; /* empty unless the wrapper defines it */
    enum kernel_kind kind;
    bool is_defined;
};

/* A line of a function: "result = callee(arguments)". Any part may be empty. */
struct statement {
    struct str result, value; /* `value` is all that is not the result */
    struct str callee;
    row_id kernel; /* that it calls, or UNKNOWN */
    bool is_conditional;
    const char *matmul; /* the key of the one that it computes, from output_code_read() */

    /* Of a kernel's call, from the comments above it. Lists have commas and no brackets. */
    struct str source_nodes, scheduler_nodes;
    int64_t handle;
};

/* One run of a statement. A subgraph's statements run once for each call of it. */
struct code_step {
    struct statement *statement;
    bool is_in_subgraph, is_repeat;
};

struct code {
    int64_t number; /* AOTAutograd's, or UNKNOWN */
    bool is_backward;
    bool is_python; /* AOTInductor's wrapper is C++, of which nothing is read */
    bool has_control_flow;
    KEYED_VEC(struct code_kernel) kernels; /* by name; the defined ones in order */
    VEC(struct statement) statements;
    VEC(struct code_step) steps; /* in the order that they run */
    struct str examples;         /* the lines that make example inputs */
};

/* It takes any bytes. */
struct code code_read(struct str text);
void code_free(struct code *code);

/* AOTAutograd's number, from the start of the text alone. */
int64_t code_graph_number(struct str text);

/* Sets the first three members, from a line without its indent. */
struct statement statement_read(struct str line);

/* The list that a statement passes to its callee. */
struct str statement_arguments(const struct statement *statement);

/* The kernel that a step calls, or NULL. */
static inline const struct code_kernel *code_called(const struct code *code,
                                                    const struct code_step *step)
{
    return step->statement->kernel == UNKNOWN ? NULL
                                              : &code->kernels.items[step->statement->kernel];
}

/* The list of a Triton kernel's parameters. */
struct str code_kernel_parameters(const struct code_kernel *kernel);

/* A reduction that is split in two ends in a sum of its workspace. This is that kernel's name. */
#define WORKSPACE_SUM "workspace.sum"

#endif
