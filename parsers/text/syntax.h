/* Lists, brackets and names in the Python text that PyTorch prints. */
#ifndef PT2SCOPE_PARSERS_TEXT_SYNTAX_H
#define PT2SCOPE_PARSERS_TEXT_SYNTAX_H

#include "base/str.h"

/* Takes the next item, trimmed, off a list with commas. Commas inside brackets do not count. */
bool list_next(struct str *rest, struct str *item);

/* The item with this index in such a list, or nothing. */
struct str list_item(struct str list, size_t index);

/* Takes "(…)" or "[…]" off the front, and gives what is inside. False if it is not closed. */
bool take_bracketed(struct str *rest, struct str *inside);

/* What is inside the brackets that the text starts with, or nothing. */
struct str unbracketed(struct str text);

/* The letters, digits, underscores and dots at the start. */
struct str leading_name(struct str text);

/* What follows the last `separator`, or all the text if it has none. */
struct str last_part(struct str text, const char *separator);

#endif
