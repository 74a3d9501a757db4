/* The reasons for which the FX graph cache and the AOTAutograd cache refuse a graph. */
#ifndef PT2SCOPE_PARSERS_TEXT_CAUSES_BYPASSES_H
#define PT2SCOPE_PARSERS_TEXT_CAUSES_BYPASSES_H

#include "model/facts/cache_lookup.h"
#include "parsers/text/context.h"

/* Sets `cause` and `function`. */
void bypass_classify(struct text_context context, struct cache_lookup *lookup);

#endif
