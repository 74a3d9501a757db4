/* Charts: data for the report's scripts to draw, or boxes on a static page. */
#ifndef PT2SCOPE_REPORTS_RENDER_HTML_CHARTS_H
#define PT2SCOPE_REPORTS_RENDER_HTML_CHARTS_H

#include "reports/document/chart.h"

void html_timeline(struct doc *doc, const struct chart *chart);
void html_columns(struct doc *doc, const struct chart *chart);
void html_scatter(struct doc *doc, const char *id, const struct scatter *scatter);

#endif
