/* Chooses the line that a finding shows: the user's own, wherever the logs give one. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_PLACES_H
#define PT2SCOPE_ANALYSIS_FINDINGS_PLACES_H

#include "model/finding.h"

/* The compiled function's first line, under the name that the user gave the function. */
struct frame compile_place(const struct compile *compile);

/* The compiled function as messages name it. A wrapper whose callee is unknown is named by its
 * call. */
const char *compile_phrase(struct pool *pool, const struct compile *compile);

/* The innermost frame that is the user's and no wrapper, or NULL. `frames` may be NULL. */
const struct frame *innermost_user_frame(const struct frames *frames);

/* Puts a finding at `own`. If it arose at another line, in code that is not the user's, a detail
 * gives that line too. */
void finding_place(struct finding *finding, struct pool *pool, const struct frame *own,
                   const struct frame *origin);

/* Puts a finding at the compiled function's first line, under PyTorch's name for the function. */
void finding_place_at_compile(struct finding *finding, const struct compile *compile);

#endif
