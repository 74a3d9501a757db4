/*
 * Renders a document as HTML, for reports/assets/page.css. In the report, scripts then sort and
 * filter its tables and lists, and draw its charts. Other pages are static and run no script.
 */
#ifndef PT2SCOPE_REPORTS_RENDER_HTML_H
#define PT2SCOPE_REPORTS_RENDER_HTML_H

#include "reports/document/doc.h"

/* A part of the report. */
struct doc html_begin(struct buf *out, const struct map *compile_numbers);

/* A whole static page, for the command of this name. */
struct doc html_begin_page(struct buf *out, const char *command);

void html_end(struct doc *doc);

/* The contents of the style element of every page. */
void html_put_style(struct buf *out);

#endif
