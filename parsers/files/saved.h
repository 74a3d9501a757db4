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
    cJSON *json;     /* NULL unless the text is valid */
    struct str list; /* in `text`: the member that was left out of `json` */
    struct schema_reader reader;
};

/* Parses an object, but leaves out its member `key`, whose text goes to `list`. A tree takes ten
 * times the memory of its text, so the items of long lists are parsed one at a time. */
cJSON *saved_parse_around(struct str object, const char *key, struct str *list);

/* Reads and parses the whole file, around `list_key` unless that is NULL. Closing it gives the
 * reader's warnings to the run. */
struct saved_file saved_open(struct parser *parser, struct stream *stream,
                             const struct document_kind *kind, const char *list_key);
void saved_close(struct saved_file *saved);

/* Gives the run the document's findings of these kinds, as bits. It is for kinds that cannot be
 * worked out again from the rest of the document. */
void saved_keep_findings(struct saved_file *saved, uint64_t kinds);

/* The kinds of finding that only the compiles behind a list of shapes can give. */
enum {
    FINDINGS_OF_COMPILES = 1 << FINDING_ESTIMATE_MISSING | 1 << FINDING_ESTIMATE_UNIT
};

/* Adds the shapes of a document, with their times and its machine if it has those. */
void replay_results_read(struct saved_file *saved);

#endif
