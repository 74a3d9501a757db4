/* The small pages that stand at tlparse's HTML paths, and lead to the same thing in our viewer. */
#ifndef PT2SCOPE_REPORTS_SITE_REDIRECT_PAGE_H
#define PT2SCOPE_REPORTS_SITE_REDIRECT_PAGE_H

#include "reports/site/site.h"

/* The page for `path`, which starts in the folder whose index.html it leads to. `route` is the part
 * of the viewer's address after "#", and holds nothing from a log but numbers. */
void redirect_page_write(struct buf *out, const char *path, const char *route);

/* Writes a page that leads to a view of the compile that has this id. */
void redirect_page_add(struct log_folder *folder, const char *path, const char *view,
                       struct compile_id id);

#endif
