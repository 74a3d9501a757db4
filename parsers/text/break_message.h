/* Messages that read the same in a trace and on the console. */
#ifndef PT2SCOPE_PARSERS_TEXT_BREAK_MESSAGE_H
#define PT2SCOPE_PARSERS_TEXT_BREAK_MESSAGE_H

#include "model/compile.h"
#include "parsers/text/context.h"

/* Adds the break that a "Graph break…" message of any version describes. */
void graph_break_add(struct text_context context, struct compile *compile, struct str message);

/* From a reason alone, with any explanation and hints below it. */
void graph_break_set_reason(struct text_context context, struct graph_break *found,
                            struct str text);

typedef VEC(struct frame) frame_vec;

/* Places the break at the innermost frame outside PyTorch, or else at the innermost of all. The
 * frames come outermost first, and are freed. */
void graph_break_set_stack(struct pool *pool, struct graph_break *found, frame_vec *frames);

/* Sets `kind` and what follows it, from the texts that a summary saves and from `frames`. */
void graph_break_classify(struct text_context context, struct graph_break *found);

/* The kind of graph break that an exception's message describes, if any. */
enum break_kind break_kind_of(struct text_context context, struct str message);

#endif
