/* Matmuls, attention, convolutions and size hints in Inductor's Python wrapper. */
#ifndef PT2SCOPE_PARSERS_TEXT_MATMUL_OUTPUT_CODE_H
#define PT2SCOPE_PARSERS_TEXT_MATMUL_OUTPUT_CODE_H

#include "model/compile.h"
#include "parsers/text/code/code.h"

/* A call of a matmul in generated code. */
struct code_call {
    const char *key, *layout;
    int64_t template_output; /* N of a Triton template's bufN, or UNKNOWN for a library call */
    size_t statement;
    bool is_in_subgraph; /* and so has no estimate of its own */
};

typedef VEC(struct code_call) code_call_vec;

struct code_facts {
    matmul_vec matmuls;  /* folded */
    code_call_vec calls; /* in execution order */
    template_vec templates;
    other_op_vec other_ops;
    symbol_vec hints;
};

struct code_facts output_code_read(struct pool *pool, const struct code *wrapper,
                                   enum matmul_source source);

/* For each statement, the key of its matmul or NULL. Empty if there is no call. */
text_vec code_call_keys(const code_call_vec *calls, const struct code *wrapper);

/* Moves the matmuls and other ops to a compile. */
void code_facts_keep_ops(struct code_facts *facts, struct compile *compile);

/* Moves the hints and templates to a compile, which may be NULL, and frees the rest. */
void code_facts_finish(struct code_facts *facts, struct compile *compile);

#endif
