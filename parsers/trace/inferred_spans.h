#ifndef PT2SCOPE_PARSERS_TRACE_INFERRED_SPANS_H
#define PT2SCOPE_PARSERS_TRACE_INFERRED_SPANS_H

#include "parsers/trace/trace_state.h"

/* Gives the current compile, which logged no spans, its outcome and a coarse timeline. */
void inferred_spans_add(struct record_context *context);

#endif
