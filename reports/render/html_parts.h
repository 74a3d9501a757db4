/* What the files of the HTML renderer share. Attributes have single quotes, which need no escape
 * when a compile's page is put in a JSON string. */
#ifndef PT2SCOPE_REPORTS_RENDER_HTML_PARTS_H
#define PT2SCOPE_REPORTS_RENDER_HTML_PARTS_H

#include "reports/document/chart.h"
#include "reports/document/table.h"
#include "reports/render/markup.h"

/* The CSS class of each style, or NULL. */
extern const char *const STYLE_CLASSES[];

/* Writes nothing for a NULL value. */
void html_attribute(struct buf *out, const char *name, const char *value);

/* The phrase as an element, which holds a link if the phrase has one. `class_name` may be NULL. */
void html_element(struct doc *doc, const char *tag, const char *class_name,
                  const struct phrase *phrase);

/* Its number in the report, or UNKNOWN. */
int64_t html_compile_number(const struct doc *doc, const struct compile *compile);

/* html_tables.c */
void html_table(struct doc *doc, struct doc_table *table);
void html_take_rows(struct doc_table *table);
void html_pack_row(struct buf *out, struct row_pair *rows); /* and makes it the row above */
void html_end_rows(struct row_pair *rows);

/* html_charts.c: data for the report's scripts to draw, or boxes on a static page. */
void html_timeline(struct doc *doc, const struct chart *chart);
void html_columns(struct doc *doc, const struct chart *chart);
void html_scatter(struct doc *doc, const char *id, const struct scatter *scatter);

#endif
