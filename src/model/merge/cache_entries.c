/* Tells whether each hit of a cold recording found an entry of this run or of an earlier one. */
#include "model/merge/steps.h"

/* Any miss can explain a hit whose key is not logged, and a miss without a key any hit. */
static const char ANY_KEY[] = "";

/* Adds `step` to the misses that could have written the entries with this key. */
static void count_miss(struct map *misses, const char *key, int step)
{
    const char *keys[] = {key, ANY_KEY};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int64_t *count = map_slot(misses, MAP_KEY(keys[i]));
        *count = MAX(*count, 0) + step;
    }
}

static bool was_missed(const struct map *misses, const char *key)
{
    const char *wanted = key ? key : ANY_KEY, *unlogged = NULL;
    return map_get(misses, MAP_KEY(wanted)) > 0 || map_get(misses, MAP_KEY(unlogged)) > 0;
}

static void count_misses(struct map *misses, const struct process *process, int step)
{
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        VEC_EACH (lookup, compile->lookups)
            if (lookup->result == CACHE_MISS)
                count_miss(misses, lookup->key, step);
}

/* A process can hit what it missed earlier, and what another process missed at any time. */
static void mark_hits(struct map *misses, struct process *process)
{
    count_misses(misses, process, -1);
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        VEC_EACH (lookup, compile->lookups) {
            if (lookup->result == CACHE_MISS)
                count_miss(misses, lookup->key, 1);
            else if (lookup->result == CACHE_HIT && lookup->written_by == WRITER_UNKNOWN)
                lookup->written_by =
                    was_missed(misses, lookup->key) ? WRITER_THIS_RUN : WRITER_EARLIER_RUN;
        }
    }
}

void run_mark_cache_writers(struct run *run)
{
    if (!run->recordings.count || VEC_ANY(recording, run->recordings, !recording->cold))
        return;
    CLEANUP(map_free) struct map misses = {0};
    VEC_EACH (process, run->processes)
        count_misses(&misses, process, 1);
    VEC_EACH (process, run->processes)
        mark_hits(&misses, process);
}
