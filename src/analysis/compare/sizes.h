/* The size of each function's graph on the two sides. These counts have no noise. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_SIZES_H
#define PT2SCOPE_ANALYSIS_COMPARE_SIZES_H

#include "analysis/compare/pairs.h"

/* Each is the most in any paired unit of the function, or UNKNOWN. */
struct size_change {
    const struct function *function;
    int64_t sizes[SIZE_KINDS][SIDES];
};

typedef VEC(struct size_change) size_change_vec;

/* The functions whose size differs, largest growth in ops first. */
size_change_vec sizes_compare(const struct pairing *pairing);

static inline int64_t size_growth(const struct size_change *change, enum size_kind kind)
{
    const int64_t *sizes = change->sizes[kind];
    return sizes[BEFORE] == UNKNOWN || sizes[AFTER] == UNKNOWN ? 0 : sizes[AFTER] - sizes[BEFORE];
}

/* "ops from 8 to 24, guards from 10 to 12". NULL if nothing grew and `only_growth` is set. */
const char *size_change_text(struct pool *pool, const struct size_change *change, bool only_growth);

#endif
