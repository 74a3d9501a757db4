#include "trial/search.h"

struct trial_search {
    struct pool *pool;
    struct trials trials;
    struct trial_run best;
    candidate_vec kept, tried;
    candidate_vec harmless; /* dropped, but not for a crash */
    size_t limit;
    trial_runner *runner;
    void *context;
};

static void append(candidate_vec *to, const candidate_vec *from)
{
    VEC_EACH (fix, *from)
        VEC_PUSH(*to, *fix);
}

/* A fix may only uncover the next cause, so that it helps with that one's fix but not alone. */
static bool add_uncovered(const struct trial_search *search, const struct trial_run *run,
                          candidate_vec *group)
{
    VEC_EACH (candidate, run->candidates) {
        if (!candidates_contain(&search->best.candidates, candidate) &&
            !candidates_contain(&search->kept, candidate) &&
            !candidates_contain(group, candidate)) {
            VEC_PUSH(*group, *candidate);
            return true;
        }
    }
    return false;
}

static void try_group(struct trial_search *search, candidate_vec *group)
{
    for (bool again = true; again && search->trials.list.count < search->limit;) {
        struct trial_run run = {0};
        if (!search->runner(search->context, candidates_join(search->pool, search->kept, *group),
                            &run)) {
            search->limit = 0;
            return;
        }
        append(&search->tried, group);
        struct trial trial = {.python = candidates_join(search->pool, *group, (candidate_vec){0}),
                              .finding = VEC_LAST(*group)->finding,
                              .output_changed = run.output_hash != search->best.output_hash,
                              .before = search->best.totals,
                              .after = run.totals};
        enum trial_result result = trial_judge(&trial, &search->best, &run);
        VEC_PUSH(search->trials.list, trial);
        if (result == TRIAL_KEPT) {
            append(&search->kept, group);
            VEC_FREE(search->best.candidates);
            search->best = run;
            return;
        }
        if (result != TRIAL_CRASHED)
            append(&search->harmless, group);
        again = result != TRIAL_CRASHED && add_uncovered(search, &run, group);
        VEC_FREE(run.candidates);
    }
}

/* The best run's candidates that are in `fixes`, or that are not. */
static candidate_vec candidates_among(const struct trial_search *search, const candidate_vec *fixes,
                                      bool wanted)
{
    candidate_vec found = {0};
    VEC_EACH (candidate, search->best.candidates)
        if (candidates_contain(fixes, candidate) == wanted &&
            !candidates_contain(&search->kept, candidate))
            VEC_PUSH(found, *candidate);
    return found;
}

/* Each fix is tried alone, in the order of the findings. Those that did not help are then tried
 * together, unless that would repeat a run: two inputs that both change size need both fixes. */
static candidate_vec next_group(struct trial_search *search)
{
    candidate_vec group = candidates_among(search, &search->tried, false);
    group.count = MIN(group.count, 1);
    if (group.count)
        return group;
    group = candidates_among(search, &search->harmless, true);
    const char *python = candidates_join(search->pool, group, (candidate_vec){0});
    VEC_EACH (trial, search->trials.list)
        if (trial->python == python &&
            memcmp(&trial->before, &search->best.totals, sizeof trial->before) == 0)
            group.count = 0;
    return group;
}

struct trials trials_search(struct pool *pool, struct trial_run first, size_t limit,
                            trial_runner *runner, void *context)
{
    struct trial_search search = {pool,           {.before = first.totals}, first,
                                  .limit = limit, .runner = runner,         .context = context};
    for (bool more = true; more && search.trials.list.count < search.limit;) {
        candidate_vec group = next_group(&search);
        more = group.count > 0;
        if (more)
            try_group(&search, &group);
        VEC_FREE(group);
    }
    struct trials trials = search.trials;
    trials.after = search.best.totals;
    trials.untried = candidates_among(&search, &search.tried, false);
    trials.block =
        search.kept.count ? candidates_join(pool, search.kept, (candidate_vec){0}) : NULL;
    VEC_FREE(search.best.candidates);
    VEC_FREE(search.kept);
    VEC_FREE(search.tried);
    VEC_FREE(search.harmless);
    return trials;
}

void trials_free(struct trials *trials)
{
    VEC_FREE(trials->list);
    VEC_FREE(trials->untried);
}
