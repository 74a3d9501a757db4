/* The kinds of file that can be read. A new one is a file here and a row in parsers/formats.c. */
#ifndef PT2SCOPE_PARSERS_FILES_FORMAT_H
#define PT2SCOPE_PARSERS_FILES_FORMAT_H

#include "parsers/log/parser.h"

enum {
    FORMAT_HEAD_SIZE = 64 << 10
};

/* Looks at the file's first bytes, and at `parser->file` where content cannot tell. */
typedef bool file_recognizer(struct parser *parser, struct str head);
typedef void file_parser(struct parser *parser, struct stream *stream);

file_recognizer recognize_broken_recording, recognize_debug_log, recognize_graph_file,
    recognize_tritonparse, recognize_signposts, recognize_metric_table, recognize_benchmark,
    recognize_tlparse_records, recognize_code_file, recognize_log;
file_parser parse_summary, parse_baseline, parse_recording, parse_probe_log, parse_replay_results,
    parse_debug_log, parse_graph_file, parse_tritonparse, parse_signposts, parse_metric_table,
    parse_benchmark, parse_tlparse_records, parse_code_file, parse_log;

#endif
