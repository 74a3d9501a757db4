/* Streams a log's records into raw.jsonl and chromium_events.json, in tlparse's layout. */
#ifndef PT2SCOPE_REPORTS_SITE_RAW_RECORDS_H
#define PT2SCOPE_REPORTS_SITE_RAW_RECORDS_H

#include "base/system/file_writer.h"
#include "reports/site/site.h"
#include "reports/tlparse/catalog.h"

struct raw_records;

/* `folder` is from the staging directory, with its slash. */
struct raw_records *raw_records_create(const struct site *site, struct file_writer *file_writer,
                                       const char *folder);

void raw_records_add(struct raw_records *raw_records, const struct record *record,
                     const struct catalog_entry *entry);

/* Writes what is still held, and the string table for the viewer. */
void raw_records_flush(struct raw_records *raw_records);

/* Completes raw.jsonl, after file_writer_finish(). Frees `raw_records`, and returns 0 or an errno.
 */
int raw_records_finish(struct raw_records *raw_records);

#endif
