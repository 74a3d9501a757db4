/* The prefix that PyTorch's loggers put on a line, in each of its styles. */
#ifndef PT2SCOPE_PARSERS_LOG_HEADER_H
#define PT2SCOPE_PARSERS_LOG_HEADER_H

#include "parsers/log/parser.h"

enum header_style {
    HEADER_NONE,    /* a line without one */
    HEADER_GLOG,    /* 2.3 on, and every structured record */
    HEADER_BRACKET, /* 2.0 to 2.2 */
    HEADER_SHORT,   /* TORCH_LOGS_FORMAT=short */
    HEADER_HANDLER, /* written by pytest's logging handler, or by the program's own */
    HEADER_CUT,     /* the end of a glog header, whose time and pid were cut off in a paste */
};

/* Whether each line of a message has the header, and not only the first. */
static inline bool header_is_repeated(enum header_style style)
{
    return style == HEADER_GLOG || style == HEADER_CUT;
}

struct header {
    enum header_style style;
    struct str before; /* whatever preceded it on the line */
    struct str stamp;  /* empty in the styles that have no time */
    int month, day;
    micros time_of_day;
    int64_t pid;
    struct str origin;   /* the source line or the logger */
    struct str artifact; /* "graph_breaks" */
    struct compile_id id;
    struct str text;
};

/* The fast case: a glog header at the very start of the line. */
bool header_parse_glog(struct str line, struct header *header);

/* A header of any style, anywhere in the line. */
bool header_find(struct parser *parser, struct str line, struct header *header);

/* The header of vLLM's logger, at the very start of the line. It has no style. */
bool header_parse_vllm(struct parser *parser, struct str line, struct header *header);

/* As header_find(), but also finds that of vLLM. */
bool timed_header_find(struct parser *parser, struct str line, struct header *header);

/* Programs log with glog and absl too. Those name a bare file, and have none of PyTorch's tags. */
bool header_is_foreign(const struct header *header);

/* Turns headers, which have no year, into a time that runs on through midnight and New Year. */
struct wall_clock {
    micros latest, years;
    bool leap;
};

/* From 1 January of the year of the first header. UNKNOWN if this one has no time. */
micros wall_clock_read(struct wall_clock *clock, const struct header *header);

#endif
