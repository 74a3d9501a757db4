#include "parsers/formats.h"

void formats_parse(struct parser *parser, struct stream *stream)
{
    /* The first that recognizes a file reads it. Logs come last, as any text may be one. */
    static const struct format *const formats[] = {
        &SUMMARY_FILE,     &BASELINE_FILE,       &RECORDING_FILE,     &DEBUG_LOG_FILE,
        &DEBUG_GRAPH_FILE, &REPLAY_RESULTS_FILE, &TRITONPARSE_FILE,   &PROFILE_FILE,
        &SIGNPOST_FILE,    &METRIC_TABLE_FILE,   &BENCHMARK_CSV_FILE, &LOG_FILE,
    };
    struct str head = stream_peek(stream, FORMAT_HEAD_SIZE);
    for (size_t i = 0; i < COUNT_OF(formats) && head.len; i++) {
        if (formats[i]->recognize(parser, head)) {
            struct stream *tap = formats[i] == &LOG_FILE ? parser_tap(parser, stream) : NULL;
            formats[i]->parse(parser, tap ? tap : stream);
            stream_close(tap);
            break;
        }
    }
    parser_close_sink(parser);
}
