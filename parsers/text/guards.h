/* The guards whose failure caused a recompile. */
#ifndef PT2SCOPE_PARSERS_TEXT_GUARDS_H
#define PT2SCOPE_PARSERS_TEXT_GUARDS_H

#include "model/facts/guard.h"
#include "parsers/text/context.h"

/* The failed guards in the reasons for a recompile, each cut to one line. */
const struct texts *failed_guards_parse(struct text_context context, struct str reasons);

/* The user's stack that follows the first of them, or NULL. */
const struct texts *failed_guards_stack(struct text_context context, struct str reasons);

/* Appends what an item of `failed_guards` has in common with the same test of another value. */
void guard_add_form(struct buf *form, const char *text);

/* Reads an item of `failed_guards`. */
struct guard guard_parse(struct text_context context, const char *text);

#endif
