/*
 * Finds the lines that stand twice in a log, as after `cat` of two copies or of two downloads that
 * overlap. A line is a copy if the log's clock has gone back, and the same text had the same time.
 */
#ifndef PT2SCOPE_PARSERS_LOG_SEEN_LINES_H
#define PT2SCOPE_PARSERS_LOG_SEEN_LINES_H

#include "model/process.h"

enum line_novelty {
    LINE_NEW,
    LINE_COPY,
    LINE_EARLIER, /* than all the lines that are remembered, so it cannot be judged */
};

/* The latest lines of one writer. A zeroed one is empty. */
struct seen_lines {
    line_marks lines; /* in order of time, and else as they came */
    size_t next;      /* the place after the latest line that was added or found */
    micros now;       /* the time of that line */
    micros set_back;  /* how far the ends of summer time have put the clock back */
};

/* A line without a time of its own passes UNKNOWN, and has that of the line before it. */
enum line_novelty seen_lines_add(struct seen_lines *seen, micros time, struct str text);

/* Hands over the lines, in ascending order. */
line_marks seen_lines_finish(struct seen_lines *seen);

/* Forgets the last line, so that a later copy of it counts. */
void seen_lines_forget_last(struct seen_lines *seen);

#endif
