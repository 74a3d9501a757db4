/* Matmuls, attention, convolutions and size hints in Inductor's Python wrapper. */
#ifndef PT2SCOPE_PARSERS_TEXT_MATMUL_OUTPUT_CODE_H
#define PT2SCOPE_PARSERS_TEXT_MATMUL_OUTPUT_CODE_H

#include "model/compile.h"

/* A call in generated code that gets an estimate of its own. */
struct code_call {
    const char *key, *layout;
    int64_t template_output; /* N of a Triton template's bufN, or UNKNOWN for a library call */
};

typedef VEC(struct code_call) code_call_vec;

struct code_facts {
    matmul_vec matmuls;  /* folded */
    code_call_vec calls; /* in execution order */
    template_vec templates;
    other_op_vec other_ops;
    symbol_vec hints;
};

/* It takes any bytes, and never recurses. */
struct code_facts output_code_read(struct pool *pool, struct str text, enum matmul_source source);

/* Moves the matmuls and other ops to a compile. */
void code_facts_keep_ops(struct code_facts *facts, struct compile *compile);

/* Moves the hints and templates to a compile, which may be NULL, and frees the rest. */
void code_facts_finish(struct code_facts *facts, struct compile *compile);

#endif
