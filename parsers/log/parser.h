/* What every parser is given. One thread parses one file, into a run of its own. */
#ifndef PT2SCOPE_PARSERS_LOG_PARSER_H
#define PT2SCOPE_PARSERS_LOG_PARSER_H

#include "input/stream.h"
#include "model/run.h"
#include "parsers/log/options.h"
#include "parsers/text/context.h"

enum {
    MAX_PAYLOAD_MIB = 256,
    MAX_DOCUMENT_MIB = 2048, /* for a file that is read whole, such as a saved summary */
};

/* The earliest and the latest time in the headers of a file. `first` is UNKNOWN without any. */
struct log_extent {
    micros first, last;
    bool is_wrapped;  /* in a platform's export */
    bool lacks_start; /* its stacks use file numbers that it does not define */
};

struct parser {
    const struct load_options *options;
    struct run *run;
    struct pool *pool;
    struct regexes *regexes;
    struct error *error;

    const char *file;
    size_t order;
    bool named;              /* the user gave this very file */
    struct workers *workers; /* that may help with it, or NULL */
    int64_t line;
    struct log_extent extent;

    bool is_last_resort;    /* no other file held a log */
    bool wants_last_resort; /* set by a format that reads this file only then */

    void *sink_state;
};

static inline struct text_context parser_text(const struct parser *parser)
{
    return (struct text_context){parser->pool, parser->regexes};
}

/* Counts damage at the current line. */
void parser_damage(struct parser *parser, enum damage_kind kind);

/* Gives the run a warning. */
void parser_warn(struct parser *parser, const char *format, ...) PRINTF_LIKE(2);

bool parser_find(struct parser *parser, const char *pattern, struct str text, struct match *match);

/* Reads the rest of a file that is one document. Empty, with the error set, if it is too large. */
struct str parser_read_all(struct parser *parser, struct stream *stream, struct buf *into);

/* R from a file named "…rank_R…", else UNKNOWN. */
int64_t parser_file_rank(struct parser *parser);

/* The sink's state for this file, opened on first use. NULL if there is no sink. */
void *parser_sink(struct parser *parser);

#endif
