/* The module that does most of a compiled function's work. Where a library's bookkeeping around it
 * causes breaks or recompiles, the user can compile that module alone. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_NETWORKS_H
#define PT2SCOPE_ANALYSIS_FINDINGS_NETWORKS_H

#include "model/run.h"

/* One for each outermost compiled function. */
struct network {
    const char *function;
    const char *path, *statement; /* of its largest module that traces without a break */
    int64_t nodes, all_nodes;     /* of that module, and of all modules below the function */
};

struct networks {
    KEYED_VEC(struct network) list;
    struct map of_compile;
};

struct networks networks_find(const struct run *run);
void networks_free(struct networks *networks);

/* That of the outermost compiled function above a compile, or NULL if no module dominates it. */
const struct network *network_around(const struct networks *networks,
                                     const struct compile *compile);

/* Advises compiling only the network. If an earlier finding says that, this one follows from it. */
void finding_advise_network(finding_vec *findings, struct finding *finding, struct pool *pool,
                            const struct network *network);

/* Python for a module, such as "self.blocks[0].mlp". */
const char *module_expression(struct pool *pool, const struct outline *outline,
                              const struct outline_module *module);

/* Python that compiles the module `expression` in place, on the process's PyTorch. */
const char *compile_statement(struct pool *pool, const struct process *process,
                              const struct outline_module *module, const char *expression);

#endif
