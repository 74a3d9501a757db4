/* What can be told from the fragments of the user's Python that logs quote. */
#ifndef PT2SCOPE_PARSERS_TEXT_CAUSES_SOURCE_CODE_H
#define PT2SCOPE_PARSERS_TEXT_CAUSES_SOURCE_CODE_H

#include "model/facts/guard.h"
#include "parsers/text/context.h"

/* Patterns see only so much of a guard, a reason or a line of code, as some backtrack. */
enum {
    MAX_MATCHED = 1500
};

/* What a line does with a variable or attribute, or without a `name` with the result of item(). */
enum value_use code_use(struct text_context context, struct str code, struct str name);

/* "l_self_modules_mlp" for L['self']._modules['mlp'], and for a graph's input of that source. The
 * result is a view of `scratch`. */
struct str source_key(struct buf *scratch, struct str source);

/* A source as the user would write it, such as "self.mlp". NULL for a temporary. */
const char *source_name(struct text_context context, struct str source);

/* Sets what follows from a guard's `source` and `where`: its path, name, role, use and flags. */
void guard_read_source(struct text_context context, struct guard *guard);

#endif
