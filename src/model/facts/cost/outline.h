/* Which of the user's modules and lines a traced graph came from, and what repeats in it. */
#ifndef PT2SCOPE_MODEL_FACTS_COST_OUTLINE_H
#define PT2SCOPE_MODEL_FACTS_COST_OUTLINE_H

#include "base/data/schema.h"

/* What one module, without its children, or one line added to a compile. */
struct code_counts {
    int64_t nodes;
    int64_t guards; /* UNKNOWN if the log has no guard tree */
    double kernels; /* those whose generated code names their source nodes, split between those */
};

/* Numbered siblings that trace to the same ops are one entry, which has the counts of all. */
struct outline_module {
    const char *name; /* "self_attn", or "0-11" for such siblings */
    const char *type; /* the class */
    bool is_built_in; /* that class is one of torch.nn */
    int64_t parent;   /* an earlier entry; UNKNOWN for entry 0, the compiled function itself */
    int64_t instances;
    struct code_counts counts;
};

struct outline_line {
    const char *file, *function, *code;
    int64_t line;
    struct code_counts counts;
};

/* Sibling modules, or the iterations of an unrolled loop, with the same ops on the same sizes. */
struct repeat {
    int64_t module; /* an entry of `modules`; UNKNOWN for a loop */
    int64_t line;   /* the entry of `lines` that starts the loop or is in the module, or UNKNOWN */
    int64_t count;
    int64_t nodes;      /* of all `count` together */
    const char *varies; /* an attribute that is guarded on, and differs between the modules */
    /* One of the modules has the graph's first tensor that requires a gradient. So in training its
     * input needs none, unlike that of the next. */
    bool starts_gradients;
};

struct outline {
    VEC(struct outline_module) modules;
    VEC(struct outline_line) lines;
    VEC(struct repeat) repeats;
    bool guards_are_extra; /* only some commands count them, so no finding may use them */
    /* Of the generated code, forward and backward. */
    int64_t kernel_calls;
    const struct texts *cpp_kernels; /* in the order of their definitions */
};

extern const struct schema OUTLINE_MODULE_SCHEMA, OUTLINE_LINE_SCHEMA, REPEAT_SCHEMA;

/* Indexes may come from a saved summary, so these give NULL for one that is out of range. */
const struct outline_module *outline_module_at(const struct outline *outline, int64_t index);
const struct outline_line *outline_line_at(const struct outline *outline, int64_t index);
const struct outline_module *outline_parent(const struct outline *outline,
                                            const struct outline_module *module);

int64_t outline_nodes(const struct outline *outline);

/* Whether a repeat is of modules, and not a loop. */
bool outline_has_blocks(const struct outline *outline);

#endif
