/* Inductor's warnings about CUDA graphs. */
#ifndef PT2SCOPE_PARSERS_TEXT_CAUSES_CUDAGRAPHS_H
#define PT2SCOPE_PARSERS_TEXT_CAUSES_CUDAGRAPHS_H

#include "model/facts/start/cudagraph_warning.h"
#include "parsers/text/context.h"

/* A skip or a partition, with the stack that may follow it. */
struct cudagraph_warning cudagraph_warning_parse(struct text_context context,
                                                 enum cudagraph_effect effect, struct str message);

/* Sets `cause`. */
void cudagraph_warning_classify(struct text_context context, struct cudagraph_warning *warning);

#endif
