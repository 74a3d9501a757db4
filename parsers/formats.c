#include "parsers/formats.h"

#include "parsers/files/saved.h"
#include "parsers/profile/profile.h"

/* In a document whose keys were reordered, this much may stand before "format". */
enum {
    LONG_HEAD_SIZE = 16 << 20
};

static bool recognize_lfs_pointer(struct parser *parser, struct str head)
{
    return parser->named && str_starts(head, "version https://git-lfs.");
}

static void refuse_lfs_pointer(struct parser *parser, struct stream *stream)
{
    (void)stream;
    error_set(parser->error, "%s is only a Git LFS pointer; fetch the file with `git lfs pull`",
              parser->file);
}

/* The first that fits a file reads it. Any other text may be a log. */
static const struct format {
    file_parser *parse;
    file_recognizer *recognize;
    const char *saved_as; /* or else the "format" key of a document of ours */
} FORMATS[] = {
    {parse_summary, .saved_as = SUMMARY_FORMAT},
    {parse_baseline, .saved_as = BASELINE_FORMAT},
    {parse_recording, .saved_as = RECORDING_FORMAT},
    {parse_probe_log, .saved_as = PROBE_LOG_FORMAT},
    {parse_replay_results, .saved_as = MATMULS_FORMAT},
    {parse_recording, .recognize = recognize_broken_recording},
    {parse_debug_log, .recognize = recognize_debug_log},
    {parse_graph_file, .recognize = recognize_graph_file},
    {parse_tritonparse, .recognize = recognize_tritonparse},
    {profile_parse, .recognize = profile_recognize},
    {parse_signposts, .recognize = recognize_signposts},
    {parse_metric_table, .recognize = recognize_metric_table},
    {parse_benchmark, .recognize = recognize_benchmark},
    {parse_tlparse_records, .recognize = recognize_tlparse_records},
    {parse_code_file, .recognize = recognize_code_file},
    {refuse_lfs_pointer, .recognize = recognize_lfs_pointer},
};

static file_parser *find_parser(struct parser *parser, struct str head, struct str saved_as)
{
    for (const struct format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++)
        if (format->saved_as ? str_is(saved_as, format->saved_as) : format->recognize(parser, head))
            return format->parse;
    return NULL;
}

void formats_parse(struct parser *parser, struct stream *stream)
{
    struct str head = stream_peek(stream, FORMAT_HEAD_SIZE);
    if (!head.len && !recording_is_path(parser->file))
        return;
    file_parser *parse = find_parser(parser, head, saved_format(parser, head));
    if (!parse && saved_may_continue(parser, head)) {
        struct str saved_as = saved_format(parser, stream_peek(stream, LONG_HEAD_SIZE));
        head = stream_peek(stream, FORMAT_HEAD_SIZE);
        parse = find_parser(parser, head, saved_as);
    }
    const struct sink *sink = parser->options->sink;
    if (parse) {
        parse(parser, stream);
    } else if (recognize_log(parser, head)) {
        struct stream *tee =
            sink && sink->copy ? stream_tee(stream, sink->copy, parser_sink(parser)) : NULL;
        parse_log(parser, tee ? tee : stream);
        stream_close(tee);
    }
    bool used = !run_is_empty(parser->run);
    if (sink && (used || parser->sink_state))
        sink->close(parser_sink(parser), used, parser->error);
}
