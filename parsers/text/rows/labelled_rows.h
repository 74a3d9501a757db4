/* A record's JSON as rows whose first cell is a label. reports/site/page.d.ts lists the labels. */
#ifndef PT2SCOPE_PARSERS_TEXT_ROWS_LABELLED_ROWS_H
#define PT2SCOPE_PARSERS_TEXT_ROWS_LABELLED_ROWS_H

#include "model/trace_record.h"

#define NEXT_CELL "\x1f"
#define END_OF_ROW "\x1e"

/* Starts a cell with a string's contents, or with any other value's JSON. */
void row_add_cell(struct buf *out, struct str value);

/* For a symbol, a guard on shapes, an expression, a stack by itself, or an issue of export. */
void fact_rows(struct buf *out, const struct record *record);

#define KERNEL_STACKS_ENDING "_kernel_stack_traces"

/* For the two artifacts that map nodes to nodes and kernels, and kernels to stacks. */
void provenance_rows(struct buf *out, const struct record *record);

#endif
