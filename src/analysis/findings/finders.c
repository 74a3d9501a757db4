#include "analysis/findings/finders.h"

void finder_free(struct finder *finder)
{
    networks_free(&finder->networks);
    map_free(&finder->groups);
    map_free(&finder->breaks);
}

struct finding *finder_group(struct finder *finder, enum finding_kind kind, const char *cause,
                             struct frame place)
{
    int64_t *index =
        map_slot(&finder->groups, MAP_KEYS(kind, cause, place.function, place.file, place.line));
    if (*index == UNKNOWN) {
        *index = (int64_t)finder->findings->count;
        finding_place_at(finding_add(finder->findings, kind), place);
    }
    return &finder->findings->items[*index];
}

const char *distinct_text(struct pool *pool, text_vec *values)
{
    const size_t most = 8;
    CLEANUP(set_free) struct set seen = {0};
    VEC_KEEP(value, *values, *value && set_add(&seen, MAP_KEY(*value)));
    const char *shown = joined_text(pool, values->items, MIN(values->count, most), ", ");
    return values->count > most ? pool_format(pool, "%s and %zu more", shown, values->count - most)
                                : shown;
}
