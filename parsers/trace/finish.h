#ifndef PT2SCOPE_PARSERS_TRACE_FINISH_H
#define PT2SCOPE_PARSERS_TRACE_FINISH_H

#include "parsers/trace/trace_state.h"

/* At the end of a trace: closes what is open, finalizes the process, and frees its state. */
void trace_finish_process(struct record_context *context);

#endif
