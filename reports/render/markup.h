#ifndef PT2SCOPE_REPORTS_RENDER_MARKUP_H
#define PT2SCOPE_REPORTS_RENDER_MARKUP_H

#include "base/buf.h"

/* Appends text for an element or a quoted attribute, in HTML or XML. Invalid UTF-8, and the
 * control characters that XML forbids, become U+FFFD. */
void markup_escape(struct buf *out, struct str text);

#endif
