#include "parsers/log/parser.h"

void parser_damage(struct parser *parser, enum damage_kind kind)
{
    run_add_damage(parser->run, (struct damage){kind, 1, parser->file, parser->line});
}

void parser_warn(struct parser *parser, const char *format, ...)
{
    struct buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    run_warn(parser->run, pool_take(parser->pool, &message));
}

bool parser_find(struct parser *parser, const char *pattern, struct str text, struct match *match)
{
    return regex_find(parser->regexes, pattern, text, match);
}

struct str parser_read_all(struct parser *parser, struct stream *stream, struct buf *into)
{
    if (stream_read_all(stream, into, (size_t)MAX_DOCUMENT_MIB << 20))
        return buf_view(into);
    error_set(parser->error, "%s is over the limit of %d MiB for its format; split it",
              parser->file, MAX_DOCUMENT_MIB);
    return str_of("");
}

int64_t parser_file_rank(struct parser *parser)
{
    /* The second form is a rank's folder in a report. */
    static const char pattern[] =
        "(?|(?<![a-z])rank_(\\d+)[^/\\\\]*|(?:^|/)rank_(\\d+)/raw\\.(?:log|jsonl)[^/]*)$";
    struct match match;
    return parser_find(parser, pattern, str_of(parser->file), &match)
               ? number_or(match.group[1], UNKNOWN)
               : UNKNOWN;
}

void *parser_sink(struct parser *parser)
{
    const struct sink *sink = parser->options->sink;
    if (sink && !parser->sink_state)
        parser->sink_state =
            sink->open(sink->context, parser->file, parser->order, parser->workers);
    return parser->sink_state;
}
