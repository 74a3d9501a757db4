/* Messages that read the same in a trace and on the console. */
#ifndef PT2SCOPE_PARSERS_TEXT_BREAK_MESSAGE_H
#define PT2SCOPE_PARSERS_TEXT_BREAK_MESSAGE_H

#include "model/compile.h"
#include "parsers/text/context.h"

/* Adds the break that a "Graph break…" message of any version describes. */
void graph_break_add(struct text_context context, struct compile *compile, struct str message);

/* Sets `kind` and what follows it, from the texts that a summary saves and from `frames`. */
void graph_break_classify(struct text_context context, struct graph_break *found);

/* The kind of graph break that an exception's message describes, if any. */
enum break_kind break_kind_of(struct text_context context, struct str message);

void cudagraph_skip_add(struct text_context context, struct compile *compile, struct str message);

#endif
