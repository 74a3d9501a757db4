/* Streams a log's records into raw.jsonl and chromium_events.json, in tlparse's layout. */
#ifndef PT2SCOPE_REPORTS_SITE_RAW_RECORDS_H
#define PT2SCOPE_REPORTS_SITE_RAW_RECORDS_H

#include "reports/site/site.h"
#include "reports/tlparse/catalog.h"

struct raw_records;

struct raw_records *raw_records_create(struct log_folder *folder);

void raw_records_add(struct raw_records *raw, const struct record *record,
                     const struct catalog_entry *entry);

/* Writes what is still held, and the string table for the viewer. */
void raw_records_flush(struct raw_records *raw);

/* After file_writer_finish(): completes raw.jsonl, and frees `raw`. Returns 0 or an errno. */
int raw_records_finish(struct raw_records *raw);

#endif
