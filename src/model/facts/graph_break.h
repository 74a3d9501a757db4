/* Graph breaks: where compiled code falls back to Python. */
#ifndef PT2SCOPE_MODEL_FACTS_GRAPH_BREAK_H
#define PT2SCOPE_MODEL_FACTS_GRAPH_BREAK_H

#include "model/facts/guard.h"

enum break_kind {
    BREAK_OTHER,
    BREAK_REQUESTED, /* by a call of graph_break() */
    BREAK_DISABLED,  /* by torch.compiler.disable */
    BREAK_OPTIMIZER,
    BREAK_PRINT,
    BREAK_WARNING,
    BREAK_LOGGER,
    BREAK_BRANCH,     /* on a tensor's value */
    BREAK_LOOP,       /* the same, in a while loop */
    BREAK_UNDECIDED,  /* on a captured number or size */
    BREAK_VALIDATION, /* of a distribution's arguments */
    BREAK_BACKWARD,
    BREAK_RNN,
    BREAK_PARAMETER,
    BREAK_UNTRACEABLE, /* a call that Dynamo does not look into */

    /* These give a result that differs from call to call. */
    BREAK_SCALAR,
    BREAK_FLOAT_LIST,
    BREAK_COMPARISON,
    BREAK_DATA_SHAPE,
    BREAK_NUMPY,
    BREAK_CLOCK,
};

/* One occurrence. Any part may be unknown. */
struct graph_break {
    const char *reason, *explanation;
    const char *context; /* PyTorch's "Developer debug context" */
    const char *function, *file;
    int64_t line;
    const char *code; /* the user's source line */
    bool in_torch;    /* it arose further in, in PyTorch's own code */
    const struct texts *hints;
    const char *url;
    bool skips_function; /* Dynamo could not resume after it, and left the function uncompiled */
    const struct texts *stack;

    /* Parsed from the above. */
    struct stack frames;
    enum break_kind kind;
    enum value_use use;      /* of the result */
    const char *callee;      /* that could not be traced, where `reason` does not name it */
    const char *log_method;  /* of a logger: one of its five levels */
    bool tests_for_empty;    /* it branches on whether a selection has any items */
    bool is_disabled_module; /* it calls a module that torch.compiler.disable has wrapped */
    bool is_low_level;       /* that method is debug() or info() */
    bool is_below_level;     /* the logger would not have shown the message */
    bool is_reorderable;     /* the call would write the same if it ran after the graph */
};

extern const struct schema GRAPH_BREAK_SCHEMA;

#endif
