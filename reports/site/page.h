/* index.html: the overview, the scripts, and in a single file all that they would load. */
#ifndef PT2SCOPE_REPORTS_SITE_PAGE_H
#define PT2SCOPE_REPORTS_SITE_PAGE_H

#include "reports/site/page_data.h"

/* --overwrite recognizes our pages by this tag. */
#define PAGE_MARK "<meta name=\"generator\" content=\"pt2scope\">"

void page_write(struct buf *out, const struct page *page);

#endif
