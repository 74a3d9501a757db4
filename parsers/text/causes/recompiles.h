/* What a recompile's logs show only beside those of the function's other compiles. */
#ifndef PT2SCOPE_PARSERS_TEXT_CAUSES_RECOMPILES_H
#define PT2SCOPE_PARSERS_TEXT_CAUSES_RECOMPILES_H

#include "model/run.h"
#include "parsers/text/context.h"

/* Keeps the inputs of the graph that Dynamo traced, but for parameters of a fixed shape. */
void graph_inputs_read(struct pool *pool, struct compile *compile, struct str graph);

/* Sets each recompile's `guards`, `guard`, `guard_file` and `source_form`, and adds the inputs that
 * changed size to its `dynamic_sources`. Call it once the stacks are parsed. */
void recompiles_explain(struct text_context context, struct run *run);

#endif
