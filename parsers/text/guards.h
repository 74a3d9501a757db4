/* The guards whose failure caused a recompile. */
#ifndef PT2SCOPE_PARSERS_TEXT_GUARDS_H
#define PT2SCOPE_PARSERS_TEXT_GUARDS_H

#include "model/compile.h"
#include "parsers/text/context.h"

/* From the reasons for a recompile, sets `failed_guards`, each cut to one line, and the
 * `input_stack` that follows the first of them. */
void failed_guards_read(struct text_context context, struct compile *compile, struct str reasons);

/* The id of the earlier compile in an item of `failed_guards`. It is empty before 2.5. */
struct str guard_compile_id(const char *text);

/* Appends what an item of `failed_guards` has in common with the same test of another value. */
void guard_add_form(struct buf *form, const char *text);

/* Reads an item of `failed_guards`. */
struct guard guard_parse(struct text_context context, const char *text);

#endif
