/* Renders a document as terminal text or as Markdown. */
#ifndef PT2SCOPE_REPORTS_RENDER_TEXT_H
#define PT2SCOPE_REPORTS_RENDER_TEXT_H

#include "reports/document/doc.h"

/* For a doc's `render`. Set `out` too, and any of `markdown`, `colour`, `unicode` and `width`. */
void render_text(struct doc *doc, const struct block *block);

/* Appends text with control characters written as \x1b or \u009b, and line ends as spaces. */
void terminal_escape(struct buf *out, struct str text);

#endif
