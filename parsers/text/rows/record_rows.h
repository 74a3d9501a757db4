/*
 * What the report shows of a record besides its text, as rows of cells. Cells may hold tabs and
 * line ends, so ASCII's separators end them.
 */
#ifndef PT2SCOPE_PARSERS_TEXT_ROWS_RECORD_ROWS_H
#define PT2SCOPE_PARSERS_TEXT_ROWS_RECORD_ROWS_H

#include "model/trace_record.h"

/*
 * The rows depend on the record, and most records have none:
 * - guards: each guard, without the managers above it;
 * - generated code: each call of a kernel, as its name, its provenance handle or -1, and its line;
 * - a graph before or after autograd: each node's name and line;
 * - metrics: each name and value, but for the config;
 * - provenance, and a fact or an export issue: see labelled_rows.h.
 * The rows of a config are the name and the value of each setting in a record of metrics.
 */
extern const struct row_reader record_row_reader;

#endif
