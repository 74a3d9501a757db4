/* Explains a miss in vLLM's own cache by the key that the same part of the model had before. */
#include "analysis/findings/advice.h"
#include "analysis/findings/cache/keys.h"
#include "analysis/findings/finders.h"

#include <ctype.h>

struct miss {
    enum advice_id advice;
    const char *message; /* NULL if nothing explains it */
    const char *earlier_folder;
    const struct texts *details;
};

/* The latest compile of the same part in the baseline, on the same rank if it has that one. */
static const struct compile *earlier_compile(const struct run *baseline, struct compile_ref where)
{
    const struct compile *found = NULL;
    RUN_EACH_COMPILE (other, baseline)
        if (other.compile->vllm_folder && other.compile->function == where.compile->function &&
            (!found || other.process->rank == where.process->rank))
            found = other.compile;
    return found;
}

/* vLLM also logs a hash for each group of factors. The variables say more than their group's. */
static void name_groups(struct pool *pool, text_vec *changes)
{
    static const struct {
        const char *hash, *group;
    } groups[] = {{"vllm.cfg:", "vLLM's configuration"},
                  {"vllm.comp:", "PyTorch's version, the GPU or Inductor's settings"},
                  {"vllm.code:", "the model's source code"},
                  {"vllm.env:", "an environment variable"}};
    text_vec named = {0};
    VEC_EACH (change, *changes)
        if (str_starts(str_of(*change), "vllm.") && isupper((unsigned char)(*change)[5]))
            VEC_PUSH(named, pool_text(pool, str_after(str_of(*change), "vllm.")));
    size_t wanted = COUNT_OF(groups) - (named.count > 0);
    for (size_t i = 0; i < wanted; i++)
        VEC_EACH (change, *changes)
            if (str_starts(str_of(*change), groups[i].hash))
                VEC_PUSH(named, groups[i].group);
    VEC_FREE(*changes);
    *changes = named;
}

/* The key is the folder above the rank's. VLLM_CACHE_ROOT, above that, may differ. */
static struct str key_of(const struct compile *compile)
{
    return str_basename(str_before(str_of(compile->vllm_folder), "/rank_"));
}

static struct miss explain(const struct run *run, const struct run *baseline,
                           struct compile_ref where)
{
    const struct compile *now = where.compile;
    struct pool *pool = run->pool;
    if (now->vllm_load_error)
        return (struct miss){ADVICE_VLLM_LOAD_ERROR,
                             .message = pool_format(pool, "vLLM could not load its cache entry: %s",
                                                    now->vllm_load_error)};
    const struct compile *then = baseline && now->vllm_folder && now->vllm_cache == OUTCOME_MISS
                                     ? earlier_compile(baseline, where)
                                     : NULL;
    if (!then)
        return (struct miss){0};
    if (str_equal(key_of(then), key_of(now)))
        return (struct miss){ADVICE_VLLM_NOT_KEPT,
                             .message = advice_row(ADVICE_VLLM_NOT_KEPT)->title};
    CLEANUP(vec_free) text_vec changes = {0};
    if (then->vllm_factors && now->vllm_factors)
        changes = key_changes(pool, (struct key){baseline, then->vllm_factors},
                              (struct key){run, now->vllm_factors});
    name_groups(pool, &changes);
    struct miss miss = {ADVICE_VLLM_KEY_UNEXPLAINED, "vLLM's cache missed, as its key changed",
                        then->vllm_folder, key_changes_rest(pool, &changes)};
    if (changes.count)
        miss.message =
            pool_format(pool, "%s in %s", miss.message, key_changes_text(pool, &changes));
    if (changes.count && str_contains(str_of(changes.items[0]), ": "))
        miss.advice = ADVICE_VLLM_KEY_CHANGED;
    return miss;
}

void find_vllm_misses(struct finder *finder, const struct run *baseline)
{
    RUN_EACH_COMPILE (where, finder->run) {
        struct miss miss = explain(finder->run, baseline, where);
        if (!miss.message)
            continue;
        const char *message = pool_text(finder->pool, str_of(miss.message));
        struct finding *finding = finder_group(finder, FINDING_CACHE_MISS, message, NO_PLACE);
        finding->message = message;
        finding->details = miss.details;
        finding_advise(finding, finder->pool, miss.advice,
                       SLOTS({"before", text_or(miss.earlier_folder, "")},
                             {"after", text_or(where.compile->vllm_folder, "")}));
        finding_count(finding, where, where.compile->time);
    }
}
