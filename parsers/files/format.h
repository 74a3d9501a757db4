/* The kinds of file that can be read. A new one is a file here and a row in parsers/formats.c. */
#ifndef PT2SCOPE_PARSERS_FILES_FORMAT_H
#define PT2SCOPE_PARSERS_FILES_FORMAT_H

#include "parsers/log/parser.h"

enum {
    FORMAT_HEAD_SIZE = 64 << 10
};

struct format {
    /* Looks at the file's first bytes, and at `parser->file` where content cannot tell. NULL for
     * a document that its "format" key identifies (saved.h). */
    bool (*recognize)(struct parser *parser, struct str head);
    void (*parse)(struct parser *parser, struct stream *stream);
};

extern const struct format SUMMARY_FILE, BASELINE_FILE, RECORDING_FILE, PROBE_LOG_FILE,
    DEBUG_LOG_FILE, DEBUG_GRAPH_FILE, SIGNPOST_FILE, METRIC_TABLE_FILE, BENCHMARK_CSV_FILE,
    TRITONPARSE_FILE, REPLAY_RESULTS_FILE, TLPARSE_RECORDS_FILE, GENERATED_CODE_FILE, LOG_FILE;

#endif
