/* Finds the pieces of a log that cannot be understood apart. Those must be read again, as one. */
#ifndef PT2SCOPE_PARSERS_ROTATION_H
#define PT2SCOPE_PARSERS_ROTATION_H

#include "parsers/log/parser.h"

/* A file that has been read on its own. */
struct log_piece {
    const struct run *run;
    struct log_extent extent;
    const void *archive; /* equal for the members of one, and NULL for other files */
    void *file;          /* the caller's */
    size_t log;          /* equal for the pieces of one log */
};

typedef VEC(struct log_piece) piece_vec;

/* Keeps the pieces to read again. Those of one log end up side by side, and in order of time. */
void rotation_find(piece_vec *pieces);

/* The index after the last piece of the log that begins at `first`. */
size_t rotation_log_end(const piece_vec *pieces, size_t first);

#endif
