/* Rewrites Python's JSON in the layout of tlparse's files: keys sorted, NaN and damaged numbers as
 * null. */
#ifndef PT2SCOPE_REPORTS_TLPARSE_REFORMAT_H
#define PT2SCOPE_REPORTS_TLPARSE_REFORMAT_H

#include "base/data/json_scan.h"

/* For `depth`: all on one line. */
enum {
    REFORMAT_COMPACT = -1
};

/* A byte that JSON never holds. As the value of an extra it is kept, to be replaced later. */
#define REFORMAT_PLACEHOLDER "\001"

/* Scratch space that calls share. A zeroed one is ready. */
struct reformatter {
    json_nodes nodes;
    VEC(const struct json_node *) children; /* of the containers being written */
};

/*
 * Appends `text` as it looks `depth` levels into a document indented by two spaces. If it is an
 * object, `extras`, which have only a key and a value, join or replace its members as they stand.
 * False, with nothing appended, unless `text` is one JSON value. `out` must not stream.
 */
bool reformat_json(struct reformatter *reformatter, struct buf *out, struct str text, int depth,
                   const struct json_node *extras, size_t extra_count);

void reformatter_free(struct reformatter *reformatter);

#endif
