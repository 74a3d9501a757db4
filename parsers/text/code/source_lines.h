/* Finds the user's lines and module for each call of a kernel. */
#ifndef PT2SCOPE_PARSERS_TEXT_CODE_SOURCE_LINES_H
#define PT2SCOPE_PARSERS_TEXT_CODE_SOURCE_LINES_H

#include "parsers/text/context.h"
#include "parsers/text/outline/outline.h"

/* A graph whose nodes the comments in generated code name: Dynamo's for a forward, and the
 * post-grad graph for a backward. */
struct node_lines {
    const struct traced_graph *graph;
    const struct outline *outline; /* which has its lines */
};

/* `names` is the list in the call's "Source Nodes" comment. */
void call_place_by_nodes(struct kernel_call *call, const struct kernel *kernel, struct pool *pool,
                         const struct node_lines *nodes, struct str names);

/* Reads provenance's stack traces, a JSON object of lists by "KERNEL:HANDLE". They are more exact
 * than the names of nodes, and replace the lines from those. False if it is no such object. */
bool graph_place_by_stacks(struct graph *graph, struct text_context context, struct str json);

#endif
