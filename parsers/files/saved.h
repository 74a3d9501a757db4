/* The JSON documents that pt2scope itself saves. Their "format" key tells them apart. */
#ifndef PT2SCOPE_PARSERS_FILES_SAVED_H
#define PT2SCOPE_PARSERS_FILES_SAVED_H

#include "base/data/schema_read.h"
#include "parsers/log/parser.h"

/* The "format" of the document that `head` starts, as far as `head` shows it. Else empty. */
struct str saved_format(struct parser *parser, struct str head);

/* Whether `head` starts a JSON object that goes on beyond it. */
bool saved_may_continue(struct parser *parser, struct str head);

struct saved_file {
    struct parser *parser;
    struct buf text;
    struct str document; /* in `text`; empty unless it is valid JSON */
    struct schema_reader reader;
};

/* Reads the whole file. Closing it gives the reader's warnings to the run. */
struct saved_file saved_open(struct parser *parser, struct stream *stream,
                             const struct document_kind *kind);
void saved_close(struct saved_file *saved);

/* Gives the run the document's findings of these kinds, as bits. It is for kinds that cannot be
 * worked out again from the rest of the document. */
void saved_keep_findings(struct saved_file *saved, const cJSON *json, uint64_t kinds);

#endif
