/* Rewrites Python's JSON as tlparse writes it: keys sorted, NaN and damaged numbers as null. */
#ifndef PT2SCOPE_REPORTS_TLPARSE_REFORMAT_H
#define PT2SCOPE_REPORTS_TLPARSE_REFORMAT_H

#include "base/data/json_scan.h"

/* For `depth`: all on one line. */
enum {
    REFORMAT_COMPACT = -1
};

/* A byte that JSON never holds. In an extra member it is kept, to be replaced later. */
#define REFORMAT_PLACEHOLDER "\001"

/* The last items of a long array of strings, as they were read and as they were written. */
struct reformatted_ending {
    struct buf text, written;
    int indent;
};

/* Scratch space that calls share. A zeroed one is ready. */
struct reformatter {
    VEC(struct written_member) members; /* of the objects being written */
    struct buf spare;
    VEC(struct written_item) items;       /* of the array of strings being written */
    struct reformatted_ending endings[4]; /* for several depths */
};

/*
 * Appends `text` as it looks `depth` levels into a document indented by two spaces. If it is an
 * object, `extras` join or replace its members. They are one to a line and copied as they stand;
 * NULL is none.
 * False, with nothing appended, unless `text` is one JSON value. `out` must not stream.
 */
bool reformat_json(struct reformatter *reformatter, struct buf *out, struct str text, int depth,
                   const char *extras);

void reformatter_free(struct reformatter *reformatter);

#endif
