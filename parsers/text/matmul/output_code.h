/* Matmuls, attention, convolutions and size hints in Inductor's Python wrapper. */
#ifndef PT2SCOPE_PARSERS_TEXT_MATMUL_OUTPUT_CODE_H
#define PT2SCOPE_PARSERS_TEXT_MATMUL_OUTPUT_CODE_H

#include "model/compile.h"
#include "parsers/text/code/code.h"

/* A call of a matmul in generated code. One in a subgraph has no estimate, and is not listed. */
struct code_call {
    const char *key, *layout;
    int64_t template_output; /* N of a Triton template's bufN, or UNKNOWN for a library call */
};

typedef VEC(struct code_call) code_call_vec;

/* A graph of a trace, whose text, code and estimates come in records of their own. */
struct graph_matmuls {
    int64_t compile;     /* its index among the process's */
    size_t first_matmul; /* among that compile's */
    bool is_counted;     /* from its post-grad graph, so code adds only detail */
    bool has_code;
    uint64_t text_hash;
    code_call_vec calls; /* in execution order */
};

/* Adds the ops, hints and templates to a compile, and sets each statement's `matmul`. `graph` is
 * NULL outside a trace. */
void output_code_read(struct compile *compile, struct pool *pool, struct code *wrapper,
                      enum matmul_source source, struct graph_matmuls *graph);

#endif
