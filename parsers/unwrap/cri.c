/* The files of Kubernetes' container runtimes. A long line is in pieces tagged P, and a last F. */
#include "parsers/unwrap/filter.h"

/* Group 1 is what a collector put before the line. */
static const char CRI_LINE[] =
    "^(.{0,80}?)\\d{4}-\\d\\d-\\d\\dT\\S+ (std(?:out|err)) ([PF])(?: |$)";

struct cri {
    struct filter filter;
    struct pieces pieces;
};

static void take_line(struct filter *filter, struct str line)
{
    struct match match;
    if (parser_find(filter->parser, CRI_LINE, line, &match))
        pieces_add(&((struct cri *)filter)->pieces, filter, match.group[2], match.group[1],
                   match.after, str_is(match.group[3], "F"));
    else
        filter_pass(filter, line);
}

static void finish(struct filter *filter)
{
    pieces_finish(&((struct cri *)filter)->pieces, filter);
}

struct filter *cri_open(const struct sample *sample)
{
    struct match match;
    if (!parser_find(sample->parser, CRI_LINE, sample->line, &match) ||
        str_contains(match.group[1], "\""))
        return NULL;
    return MEM_COPY((struct cri){.filter = {.take = take_line, .finish = finish}});
}
