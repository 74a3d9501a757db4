#include "parsers/formats.h"

#include "parsers/files/saved.h"
#include "parsers/profile/profile.h"

static const struct format PROFILE_FILE = {profile_recognize, profile_parse};

/* In a document whose keys were reordered, this much may stand before "format". */
enum {
    LONG_HEAD_SIZE = 16 << 20
};

static const struct format *find_saved(struct parser *parser, struct str head)
{
    static const struct {
        const char *name;
        const struct format *format;
    } saved[] = {
        {SUMMARY_FORMAT, &SUMMARY_FILE},        {BASELINE_FORMAT, &BASELINE_FILE},
        {RECORDING_FORMAT, &RECORDING_FILE},    {PROBE_LOG_FORMAT, &PROBE_LOG_FILE},
        {MATMULS_FORMAT, &REPLAY_RESULTS_FILE},
    };
    struct str name = saved_format(parser, head);
    for (size_t i = 0; i < COUNT_OF(saved); i++)
        if (str_is(name, saved[i].name))
            return saved[i].format;
    return NULL;
}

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

static const struct format LFS_POINTER = {recognize_lfs_pointer, refuse_lfs_pointer};

static const struct format *find_format(struct parser *parser, struct stream *stream)
{
    /* The first that recognizes a file reads it. */
    static const struct format *const others[] = {
        &RECORDING_FILE,       &DEBUG_LOG_FILE,      &DEBUG_GRAPH_FILE,  &TRITONPARSE_FILE,
        &PROFILE_FILE,         &SIGNPOST_FILE,       &METRIC_TABLE_FILE, &BENCHMARK_CSV_FILE,
        &TLPARSE_RECORDS_FILE, &GENERATED_CODE_FILE, &LFS_POINTER,
    };
    struct str head = stream_peek(stream, FORMAT_HEAD_SIZE);
    const struct format *found = find_saved(parser, head);
    for (size_t i = 0; i < COUNT_OF(others) && !found; i++)
        found = others[i]->recognize(parser, head) ? others[i] : NULL;
    if (!found && saved_may_continue(parser, head))
        found = find_saved(parser, stream_peek(stream, LONG_HEAD_SIZE));
    return found ? found : &LOG_FILE; /* any text may be a log */
}

void formats_parse(struct parser *parser, struct stream *stream)
{
    if (stream_peek(stream, 1).len || recording_is_path(parser->file)) {
        const struct format *format = find_format(parser, stream);
        bool is_log = format == &LOG_FILE;
        if (!is_log || format->recognize(parser, stream_peek(stream, FORMAT_HEAD_SIZE))) {
            struct stream *tap = is_log ? parser_tap(parser, stream) : NULL;
            format->parse(parser, tap ? tap : stream);
            stream_close(tap);
        }
    }
    parser_close_sink(parser);
}
