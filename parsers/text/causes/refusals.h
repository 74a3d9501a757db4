/* PyTorch's reasons for not caching a graph, and for not running it as a CUDA graph. */
#ifndef PT2SCOPE_PARSERS_TEXT_CAUSES_REFUSALS_H
#define PT2SCOPE_PARSERS_TEXT_CAUSES_REFUSALS_H

#include "model/compile.h"
#include "parsers/text/context.h"

/* Sets `cause` and `function`. */
void bypass_classify(struct text_context context, struct cache_lookup *lookup);

/* A skip or a partition, with the stack that may follow it. */
struct cudagraph_warning cudagraph_warning_parse(struct text_context context,
                                                 enum cudagraph_effect effect, struct str message);

/* Sets `cause`. */
void cudagraph_warning_classify(struct text_context context, struct cudagraph_warning *warning);

#endif
