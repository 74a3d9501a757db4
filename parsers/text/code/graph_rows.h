/* Makes a graph's rows from its generated code, and adds what later records say of its calls. */
#ifndef PT2SCOPE_PARSERS_TEXT_CODE_GRAPH_ROWS_H
#define PT2SCOPE_PARSERS_TEXT_CODE_GRAPH_ROWS_H

#include "parsers/text/code/code.h"
#include "parsers/text/code/source_lines.h"

/* `nodes` may be NULL. */
struct graph graph_from_code(struct pool *pool, const struct code *code,
                             const struct node_lines *nodes);

/* A node of Inductor's scheduler, as the log of estimates lists it. */
struct scheduled_node {
    struct str name; /* "op1_op2", or the callee of a library call; empty if it has none */
    bool is_collective;
    double estimate;
    double elements, columns; /* of its first output */
    double bytes;             /* of all of them */
};

typedef VEC(struct scheduled_node) scheduled_vec;

/* Gives each call its node and that node's estimate, where the order leaves no doubt. */
void graph_add_estimates(struct graph *graph, struct pool *pool, const scheduled_vec *nodes);

#endif
