/*
 * Reads the Python text that PyTorch prints for an FX graph. Older versions have no strides or
 * device, and 2.0 no quotes.
 *
 *     def forward(self, x: "f32[8, 4][4, 1]cuda:0", w: "f32[4, 2][1, 4]cuda:0"):
 *         # File: model.py:31 in forward, code: return x @ w
 *         mm: "f32[8, 2][2, 1]cuda:0" = torch.ops.aten.mm.default(x, w);  x = w = None
 */
#ifndef PT2SCOPE_PARSERS_TEXT_FX_GRAPH_H
#define PT2SCOPE_PARSERS_TEXT_FX_GRAPH_H

#include "parsers/text/operands.h"

/* Views into the graph's text. Each part but the name may be empty. */
struct fx_node {
    struct str name;
    struct str annotation; /* for fx_tensor() */
    struct str value;      /* the rest of the line after "="; empty for an input */
    struct str comment;    /* for fx_place() */
};

struct fx_place {
    struct str file, function, code;
    int64_t line; /* 0 if the node has no place */
};

/* Calls `visit` for each input and node, in order. It takes any bytes, and never recurses. */
void fx_visit(struct str graph, void (*visit)(void *context, const struct fx_node *node),
              void *context);

/* The node that a line without its indent defines. Empty for any other line. */
struct str fx_node_name(struct str line);

/* Most nodes are of no interest to a visitor, so these parts are parsed only on request. */
struct operand fx_tensor(struct str annotation);
struct fx_place fx_place(struct str comment);

#endif
