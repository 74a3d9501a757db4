/* What a program printed on one stream, as counts of lines without the parts that vary. */
#ifndef PT2SCOPE_TRIAL_RESULTS_PRINTED_H
#define PT2SCOPE_TRIAL_RESULTS_PRINTED_H

#include "base/map.h"
#include "base/pool.h"

struct printed_line {
    const char *key, *example;
    int64_t count;
    int64_t owed; /* how many of those another run must print too */
};

/* Zeroed is empty. The caller frees `lines`. */
struct printed {
    KEYED_VEC(struct printed_line) lines;
};

void printed_read(struct printed *printed, struct pool *pool, struct str text);

/* What both `first` and `repeat`, which may be NULL, printed and `changed` did not, such as
 * `2 of 3 lines like "step 1"`. NULL if nothing was lost. */
const char *printed_loss(struct pool *pool, const struct texts *command,
                         const struct printed *first, const struct printed *repeat,
                         const struct printed *changed);

#endif
