/* What a command asks of the parsers. */
#ifndef PT2SCOPE_PARSERS_LOG_OPTIONS_H
#define PT2SCOPE_PARSERS_LOG_OPTIONS_H

#include "model/trace_record.h"

/* What a command uses beyond compiles and their times. Other payloads are not even checksummed. */
enum need {
    NEED_CAUSES = 1 << 0, /* the text of breaks, guards and cache keys */
    NEED_SCHEDULES = 1 << 1,
    NEED_MATMULS = 1 << 2,  /* and profiles; beside one of those, NEED_KERNELS too */
    NEED_OUTLINES = 1 << 3, /* the modules and lines of traced graphs, and the times of kernels */
    NEED_GUARD_TREES = 1 << 4, /* of every compile, which can be most of a log; not in NEED_ALL */
    NEED_KERNELS = 1 << 5,     /* each compile's `graphs`, with their calls; not in NEED_ALL */
    NEED_ALL = NEED_CAUSES | NEED_SCHEDULES | NEED_MATMULS | NEED_OUTLINES,
    NEED_BASELINE = 1 << 8, /* it can use a baseline file in place of logs */
};

struct load_options {
    unsigned needs;
    bool verify_all; /* checksum unused payloads too */
    size_t threads;
    bool show_progress;
    const char *prefix;      /* from prefix_pattern(), or NULL */
    const struct sink *sink; /* or NULL */
    text_vec *inputs;        /* gains the path of each file that was named or held a log; or NULL */
};

#endif
