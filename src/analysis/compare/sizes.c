/* The size of each function's graph on the two sides. These counts have no noise. */
#include "analysis/compare/compare.h"

#include "base/data/wording.h"

#include <inttypes.h>

size_change_vec sizes_compare(const struct pairing *pairing)
{
    size_change_vec changes = {0};
    CLEANUP(map_free) struct map numbers = {0};
    VEC_EACH (pair, pairing->sides[BEFORE]) {
        if (pair->result != PAIRED)
            continue;
        const struct unit *units[SIDES] = {pair->unit, pair->other->unit};
        struct size_change unknown = {.function = pair->function};
        memset(unknown.sizes, 0xff, sizeof unknown.sizes);
        struct size_change *change = VEC_ENTRY(changes, &numbers, MAP_KEY(pair->function), unknown);
        for (enum size_kind kind = 0; kind < SIZE_KINDS; kind++)
            for (enum side side = BEFORE; side < SIDES; side++)
                change->sizes[kind][side] =
                    MAX(change->sizes[kind][side], units[side]->sizes[kind]);
    }
    VEC_KEEP(change, changes,
             size_growth(change, SIZE_OPS) || size_growth(change, SIZE_GUARDS) ||
                 size_growth(change, SIZE_KERNELS));
    VEC_SORT_BY_KEY(change, changes, size_growth(change, SIZE_OPS), DESCENDING);
    return changes;
}

const char *size_change_text(struct pool *pool, const struct size_change *change, bool only_growth)
{
    CLEANUP(vec_free) text_vec parts = {0};
    for (enum size_kind kind = 0; kind < SIZE_KINDS; kind++)
        if (only_growth ? size_growth(change, kind) > 0 : size_growth(change, kind) != 0)
            VEC_PUSH(parts, pool_format(pool, "%s from %" PRId64 " to %" PRId64, SIZE_KEYS[kind],
                                        change->sizes[kind][BEFORE], change->sizes[kind][AFTER]));
    return parts.count ? list_text(pool, &parts) : NULL;
}
