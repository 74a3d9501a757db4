/* Walks a Chrome trace of any size, with only a window of it in memory. */
#ifndef PT2SCOPE_PARSERS_PROFILE_DOCUMENT_H
#define PT2SCOPE_PARSERS_PROFILE_DOCUMENT_H

#include "parsers/log/parser.h"

/* The JSON text of an event's members. An absent one is empty. An event that is no range, or is
 * a Python function, has only the members up to the one that says so. */
struct chrome_event {
    struct str phase, category, name, process, thread, start, duration, args;
};

struct document_visitor {
    void (*event)(void *context, const struct chrome_event *event);
    /* For each member of the top object other than "traceEvents". */
    void (*member)(void *context, struct str key, struct str value);
    void *context;
};

/* An event that is not valid or is too large, and a document that is cut short, count as damage. */
void document_read(struct parser *parser, struct stream *stream,
                   const struct document_visitor *visitor);

#endif
