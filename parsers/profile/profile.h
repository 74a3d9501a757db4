/* Reads a torch.profiler trace, which Kineto writes, into rows. It joins nothing. */
#ifndef PT2SCOPE_PARSERS_PROFILE_PROFILE_H
#define PT2SCOPE_PARSERS_PROFILE_PROFILE_H

#include "parsers/log/parser.h"

bool profile_recognize(struct parser *parser, struct str head);

/* Adds to the run's `profile_events`, if a command has NEED_MATMULS. */
void profile_parse(struct parser *parser, struct stream *stream);

#endif
