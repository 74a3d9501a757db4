/*
 * index.html: the overview, the scripts, and in a single file all that they would load. That is an
 * index of the run, and the pages of compiles, which reports/site/page.d.ts describes.
 */
#ifndef PT2SCOPE_REPORTS_SITE_PAGE_H
#define PT2SCOPE_REPORTS_SITE_PAGE_H

#include "reports/site/site.h"

/* --overwrite recognizes our pages by this tag. */
#define PAGE_MARK "<meta name=\"generator\" content=\"pt2scope\">"

struct page {
    const struct site *site;
    const struct analysis *analysis;
    /* With each process's outside_compiles. Addresses refer to a compile by its index here. */
    KEYED_VEC(struct compile_ref) compiles;
};

void page_write(struct buf *out, const struct page *page);

/* page_data.c. Script 0 has every compile's stack, and each other the pages of some compiles. */
void page_write_index(struct buf *out, const struct page *page);
size_t page_script_count(const struct page *page);
const char *page_script_name(const struct page *page, size_t index);

/* In a single file this is only the script's value. */
void page_write_script(struct buf *out, const struct page *page, size_t index);

#endif
