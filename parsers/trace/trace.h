/* Assembles the records of a structured trace from lines, which several writers may interleave. */
#ifndef PT2SCOPE_PARSERS_TRACE_TRACE_H
#define PT2SCOPE_PARSERS_TRACE_TRACE_H

#include "input/prefix.h"
#include "parsers/log/process_table.h"
#include "parsers/trace/scanner.h"

struct trace;

struct trace *trace_create(struct parser *parser);

/* `ending` is the spaces and CRs at the end of a line. A header has none of its own, so its ending
 * was added to every line. A payload line keeps only what it has beyond that. */

/* Starts a record, which `scanned` may give already. Returns the part of the line that it could not
 * use. */
struct str trace_record(struct trace *trace, const struct header *header,
                        const struct record *scanned, struct line_origin origin, struct str ending);

/* Adds a line, without its tab. False if no record is waiting for one. */
bool trace_payload(struct trace *trace, struct str line, const struct line_origin *origin,
                   struct str ending);

/* Adds all the payload lines that follow `line`. False if they have to come one by one. */
bool trace_payload_lines(struct trace *trace, const struct scanned_line *line);

/* Copies what trace_payload_lines() left in the scanner's block. Call it after the block's last
 * line. */
void trace_release_block(struct trace *trace);

/* Ends the record from this origin, because a line that was meant to start another is garbled. */
void trace_interrupt(struct trace *trace, struct line_origin origin);

/* Whatever stood before a waiting record's header may also stand before its payload lines. */
void trace_strip_learned_prefix(const struct trace *trace, struct prefixed_line *line);

/* Completes every process, and frees `trace`. */
void trace_finish(struct trace *trace);

#endif
