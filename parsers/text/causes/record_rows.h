/* The tables that some records hold, for the report: a row on each line, with tabs between cells.
 */
#ifndef PT2SCOPE_PARSERS_TEXT_CAUSES_RECORD_ROWS_H
#define PT2SCOPE_PARSERS_TEXT_CAUSES_RECORD_ROWS_H

#include "model/trace_record.h"

/* Each guard of a compile, without the managers above it. Nothing for any other record. */
void record_guard_rows(struct buf *out, const struct record *record);

/* For generated code, each call of a kernel: its name, its provenance handle or -1, and its line.
 */
void record_call_rows(struct buf *out, const struct record *record);

/* The name and the value of each setting in a record of metrics. The hash is 0 if it has none. */
void record_config_rows(struct buf *out, const struct record *record);
uint64_t record_config_hash(const struct record *record);

#endif
