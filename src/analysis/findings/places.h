/* Chooses the line that a finding shows: the user's own, wherever the logs give one. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_PLACES_H
#define PT2SCOPE_ANALYSIS_FINDINGS_PLACES_H

#include "model/finding.h"

#define NO_PLACE ((struct frame){0})

/* The compiled function's first line: under PyTorch's name for the function, and under the user's
 * with the file's owner. */
struct frame compile_frame(const struct compile *compile);
struct frame compile_place(const struct compile *compile);

/* The compiled function as messages name it. A wrapper whose callee is unknown is named by its
 * call. */
const char *compile_phrase(struct pool *pool, const struct compile *compile);

/* The innermost frame that is the user's and no wrapper, or NULL. */
const struct frame *innermost_user_frame(struct stack frames);

void finding_place_at(struct finding *finding, struct frame place);

/* Puts a finding at `own`. If it arose at another line, in code that is not the user's, a detail
 * gives that line too. */
void finding_place(struct finding *finding, struct pool *pool, const struct frame *own,
                   const struct frame *origin);

#endif
