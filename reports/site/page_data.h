/*
 * The data that the report's scripts use to find their way, and the pages of compiles, which they
 * load on demand. reports/site/page.d.ts describes both.
 */
#ifndef PT2SCOPE_REPORTS_SITE_PAGE_DATA_H
#define PT2SCOPE_REPORTS_SITE_PAGE_DATA_H

#include "reports/site/site.h"

struct page {
    const struct site *site;
    const struct analysis *analysis;
    /* With each process's outside_compiles. Addresses refer to a compile by its index here. */
    KEYED_VEC(struct compile_ref) compiles;
};

struct page page_create(const struct site *site, const struct analysis *analysis);
void page_free(struct page *page);

void page_write_index(struct buf *out, const struct page *page);

/* Script 0 has every compile's stack, and each of the others the pages of some compiles. */
size_t page_script_count(const struct page *page);
const char *page_script_name(const struct page *page, size_t index);
void page_write_script_value(struct buf *out, const struct page *page, size_t index);

#endif
