/* One step of unwrapping. A new one is a file here and an entry in unwrap.c. */
#ifndef PT2SCOPE_PARSERS_UNWRAP_FILTER_H
#define PT2SCOPE_PARSERS_UNWRAP_FILTER_H

#include "parsers/log/header.h"

/* The first member of a filter's own struct, which is freed after `finish`. */
struct filter {
    void (*take)(struct filter *filter, struct str line);
    /* Optional: passes on what it still holds, and frees that. */
    void (*finish)(struct filter *filter);
    bool takes_entries; /* an entry of several lines comes in one call */
    /* Optional: the cause to name if payloads are damaged in spite of this filter. */
    const char *cause_of_damage;

    struct parser *parser;
    struct filter *next;
};

/* The start of a filter's input. Its last line may be cut. */
struct sample {
    struct parser *parser;
    struct str text;
    uint64_t file_size; /* 0 if unknown, as after another filter */
    bool has_header;
    struct header header; /* the first, whose `before` and `text` stay within its line */
    struct str line;      /* of that header, or else the first line that is not blank */
};

struct sample sample_of(struct parser *parser, struct str text);

/* How often a process's timestamps rise and fall, in the first few headers. */
struct time_steps {
    size_t forward, backward;
};
struct time_steps sample_time_steps(const struct sample *sample);

/* Each returns a new filter if the sample needs it, else NULL. */
typedef struct filter *filter_opener(const struct sample *sample);
filter_opener json_export_open, csv_export_open, cri_open, line_numbers_open, reversed_open,
    doubled_open, tabs_open;

/* Gives the next filter an entry: one or more lines, without the last line end. */
void filter_pass(const struct filter *filter, struct str entry);

/* Lines that a platform stored in pieces, between which other streams may have written. */
struct pieces {
    KEYED_VEC(struct buf) held; /* by stream */
};

/* Adds to a stream's text, and passes it on if it `is_last`. `prefix` goes before every line. */
void pieces_add(struct pieces *pieces, const struct filter *filter, struct str stream,
                struct str prefix, struct str text, bool is_last);
void pieces_finish(struct pieces *pieces, const struct filter *filter);

/* Sets `prefix` to one that tells the parsers that the lines are of this pod or log stream. */
void prefix_for_source(struct buf *prefix, struct str source);

#endif
