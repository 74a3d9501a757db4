/* What differs between runs besides their code: versions and config. */
#include "analysis/compare/compare.h"

/* A config does not list the settings that are off. So one that is absent is off, if its group was
 * logged and the versions of PyTorch are the same. */
static void compare_config(setting_change_vec *changes, const struct digest *const digests[SIDES],
                           enum side side)
{
    const struct setting *others = digests[!side]->config.items;
    CLEANUP(map_free) struct map indexes = {0}; /* by name and by group */
    VEC_EACH (other, digests[!side]->config) {
        *map_slot(&indexes, str_of(other->name)) = other - others;
        *map_slot(&indexes, str_of(other->group)) = other - others;
    }
    VEC_EACH (own, digests[side]->config) {
        int64_t found = map_get(&indexes, str_of(own->name));
        const struct setting *other = found < 0 ? NULL : &others[found];
        struct setting_change change = {.name = own->name};
        change.values[side] = own->value;
        change.values[!side] = other ? other->value : "off";
        if (other ? side == AFTER && own->value != other->value &&
                        !(own->is_incidental && other->is_incidental)
                  : digests[BEFORE]->torch == digests[AFTER]->torch &&
                        map_get(&indexes, str_of(own->group)) >= 0)
            VEC_PUSH(*changes, change);
    }
}

setting_change_vec settings_compare(const struct compared_runs *runs)
{
    setting_change_vec changes = {0};
    const struct digest *before = &runs->all.items[0].digest;
    VEC_EACH (run, runs->all) {
        const struct digest *after = &run->digest;
        /* Among logs of one kind, a missing version is an older one. */
        if (before->torch != after->torch && ((before->torch && after->torch) ||
                                              MIN(before->timing, after->timing) >= TIMING_HEADERS))
            VEC_PUSH(changes,
                     (struct setting_change){"torch", {before->torch, after->torch}, "PyTorch"});
        if (before->python && after->python && before->python != after->python)
            VEC_PUSH(changes,
                     (struct setting_change){"python", {before->python, after->python}, "Python"});
        for (enum side side = BEFORE; side < SIDES && after != before; side++)
            compare_config(&changes, (const struct digest *const[]){before, after}, side);
    }
    return changes;
}
