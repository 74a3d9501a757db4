/*
 * The JSON files that tlparse's --all-ranks-html adds. While a log is read, its share of each goes
 * to a part file in the staging directory. The parts are joined once the logs' order is known.
 */
#ifndef PT2SCOPE_REPORTS_SITE_RANK_FILES_H
#define PT2SCOPE_REPORTS_SITE_RANK_FILES_H

#include "reports/site/site.h"
#include "reports/tlparse/catalog.h"

struct rank_parts;

/* `log` must outlive the result. Its rank need not be known yet. */
struct rank_parts *rank_parts_create(struct log_folder *folder, const struct site_log *log);

void rank_parts_add(struct rank_parts *parts, const struct record *record,
                    const struct catalog_entry *entry, const struct compile *compile);

/* Writes what is left, and the log's collectives_parity.json. Frees `parts`. */
void rank_parts_finish(struct rank_parts *parts);

bool rank_files_write(const struct site *site, struct error *error);

#endif
