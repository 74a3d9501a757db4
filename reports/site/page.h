/*
 * index.html: the viewer and the overview's data. Details of compiles are in scripts that the
 * viewer loads on demand, or inside the page when it is a single file. reports/site/page.d.ts
 * describes the data.
 */
#ifndef PT2SCOPE_REPORTS_SITE_PAGE_H
#define PT2SCOPE_REPORTS_SITE_PAGE_H

#include "base/data/json_writer.h"
#include "reports/site/site.h"

/* --overwrite recognizes our pages by this tag. */
#define PAGE_MARK "<meta name=\"generator\" content=\"pt2scope\">"

enum {
    COMPILES_PER_SCRIPT = 64
};

struct page {
    const struct site *site;
    const struct analysis *analysis;
    /* With each process's outside_compiles. The viewer refers to a compile by its index here. */
    VEC(struct compile_ref) compiles;
    struct map index_of_compile;
};

struct page page_create(const struct site *site, const struct analysis *analysis);
void page_free(struct page *page);

void page_write(struct buf *out, const struct page *page);

size_t page_script_count(const struct page *page);
const char *page_script_name(const struct page *page, size_t index);
void page_write_script_value(struct buf *out, const struct page *page, size_t index);

/* Into an open object. */
void page_put_artifact(struct json *json, const struct page *page, const struct artifact *artifact);

/* In overview.c. */
void page_write_overview(struct buf *out, const struct page *page);

#endif
