/*
 * The part of reading a log that needs no state, and so can run ahead on another thread: it splits
 * lines, parses the envelopes of records that have no prefix, and joins their payload lines.
 */
#ifndef PT2SCOPE_PARSERS_TRACE_SCANNER_H
#define PT2SCOPE_PARSERS_TRACE_SCANNER_H

#include "parsers/log/header.h"

/* The header and envelope of a line that holds one record and nothing else. */
struct scanned_record {
    struct header header;
    struct record record;
};

struct scanned_line {
    struct str text; /* without its LF */
    bool too_long, ends_block;
    const struct scanned_record *record; /* or NULL */

    /* The lines after it that start with a tab: without those tabs, and without the last LF. */
    struct str payload;
    size_t payload_lines;
    bool is_verified; /* they are known to match the record's checksum */
};

struct scanner;

/* With `workers`, the stream is read on any thread. */
struct scanner *scanner_create(struct stream *stream, struct workers *workers);

/* NULL at the end. The result is valid until the call after a line that ends its block. */
const struct scanned_line *scanner_next(struct scanner *scanner);

void scanner_destroy(struct scanner *scanner);

/* Parses the envelope at the start of a header's text. False if it is not valid JSON. */
bool record_from_header(const struct header *header, struct record *record);

#endif
