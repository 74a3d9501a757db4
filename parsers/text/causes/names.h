/* The user's names for a compiled function and its arguments. PyTorch logs those of the outermost
 * frame, which is often a decorator's `wrapper(*args)`. */
#ifndef PT2SCOPE_PARSERS_TEXT_CAUSES_NAMES_H
#define PT2SCOPE_PARSERS_TEXT_CAUSES_NAMES_H

#include "model/process.h"
#include "parsers/text/context.h"

/* Takes the class of `self`, and what a wrapper calls, from a compile's tree of guards. */
void names_read_guard_tree(struct text_context context, struct compile *compile, struct str tree);

/* Sets each compile's `name`, and renames `args[N]` in its guard and its modules. Call it once the
 * stacks and guards are parsed. */
void names_assign(struct pool *pool, struct process *process);

#endif
