/* The files that index one log's folder: compile_directory.json, and redirects to its views. */
#ifndef PT2SCOPE_REPORTS_SITE_LISTINGS_H
#define PT2SCOPE_REPORTS_SITE_LISTINGS_H

#include "reports/site/stored.h"
#include "reports/tlparse/catalog.h"

/* Set `folder` and the path of `store`, and zero the rest. */
struct listings {
    struct log_folder *folder;
    struct store store; /* the rows of compile_directory.json, as text */
    VEC(struct listing_run) runs;
    struct set known_ids;
};

/* A record that tlparse does not list only makes its compile id known. */
void listings_add(struct listings *listings, const struct record *record,
                  const struct catalog_entry *entry);

/* Also frees the listings. Returns 0 or an errno. */
int listings_write(struct listings *listings);

#endif
