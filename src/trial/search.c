#include "trial/search.h"

#include "base/data/wording.h"

struct trial_search {
    const struct judge *judge;
    struct trial_runner runner;
    struct trials trials;
    struct trial_run best;
    candidate_vec kept, tried;
    candidate_vec harmless; /* settings that only failed to help */
    size_t runs_left;
};

static bool blocks_were_slower(const struct trial_search *search, const struct candidate *candidate)
{
    return VEC_ANY(trial, search->trials.list,
                   trial->candidate.kind == CHANGE_BLOCKS &&
                       trial->verdict.result == TRIAL_SLOWER &&
                       candidates_share_site(&trial->candidate, candidate));
}

/* Whether a kept change at the same site leaves nothing for the candidate to gain. */
static bool rules_out(const struct candidate *kept, const struct candidate *candidate)
{
    bool is_for_blocks = candidate->kind == CHANGE_REGION || candidate->kind >= CHANGE_BLOCKS;
    if (kept->kind == CHANGE_CUDA_GRAPHS)
        return candidate->kind == CHANGE_DECODING || candidate->kind >= CHANGE_BLOCKS;
    if (kept->kind == CHANGE_DECODING)
        return candidate_moves_compile(candidate);
    return (kept->kind >= CHANGE_BLOCKS && is_for_blocks) ||
           (candidate_moves_compile(kept) && candidate->kind == CHANGE_PART);
}

static bool is_due(const struct trial_search *search, const struct candidate *candidate)
{
    return !VEC_ANY(kept, search->kept,
                    candidates_share_site(kept, candidate) && rules_out(kept, candidate)) &&
           !candidates_contain(&search->tried, candidate) &&
           !candidates_contain(&search->kept, candidate) &&
           (candidate->kind != CHANGE_BLOCKS_AND_REST || blocks_were_slower(search, candidate));
}

static bool has_break_at(const finding_vec *findings, const struct finding *place)
{
    return VEC_ANY(each, *findings,
                   each->kind == FINDING_GRAPH_BREAK && each->file == place->file &&
                       each->line == place->line);
}

static const char *moved_break(struct pool *pool, const struct trial *trial)
{
    const finding_vec *before = trial->before.findings, *after = trial->after.findings;
    if (trial->candidate.site || !after)
        return NULL;
    VEC_EACH (old, *before) {
        if (old->kind != FINDING_GRAPH_BREAK || old->fix != trial->candidate.python ||
            has_break_at(after, old))
            continue;
        VEC_EACH (later, *after)
            if (later->kind == FINDING_GRAPH_BREAK && later->file == old->file &&
                !has_break_at(before, later))
                return pool_format(pool, "The break at %s moved to %s",
                                   short_place(pool, old->file, old->line),
                                   place_and_code(pool, str_basename(str_of(later->file)).ptr,
                                                  later->line, later->code));
    }
    return NULL;
}

static struct trial trial_of(const struct trial_search *search, const candidate_vec *group,
                             const candidate_vec *changes)
{
    struct pool *pool = search->judge->pool;
    struct trial trial = {.candidate = *VEC_LAST(*group),
                          .python = candidates_settings(pool, group)};
    if (group->items[0].site) {
        trial.candidate = group->items[0];
        trial.edit = edit_of(pool, changes, trial.candidate.site);
    }
    return trial;
}

/* Each doubt is worth one more run. A gain that stays in doubt is not kept. */
static struct verdict settle(struct trial_search *search, enum change_kind kind,
                             struct trial_run *run)
{
    for (unsigned settled = 0;;) {
        struct verdict verdict = trial_judge(search->judge, kind, &search->best, run);
        unsigned open = verdict.doubts & ~settled;
        if (!open)
            return verdict;
        unsigned doubt = 1U << __builtin_ctz(open);
        settled |= doubt;
        bool is_of_best = doubt == DOUBT_BEST_STEP || doubt == DOUBT_BEST_START;
        if (search->runs_left &&
            search->runner.repeat(search->runner.context, is_of_best ? &search->best : run,
                                  doubt >= DOUBT_BEST_START)) {
            search->runs_left--;
            continue;
        }
        search->runs_left = 0;
        if (verdict.result != TRIAL_KEPT)
            return verdict;
        return (struct verdict){TRIAL_NO_CHANGE, .reason = "no run was left to confirm its gain"};
    }
}

/* A fix may only uncover the next cause, so that it helps with that one's fix but not alone. And
 * blocks that share one compile also share its recompiles. */
static bool is_uncovered(const struct trial_search *search, const struct candidate *first,
                         const struct candidate *next)
{
    if (next->kind == CHANGE_DYNAMIC)
        return candidates_share_site(first, next);
    return next->kind == CHANGE_SETTING && !candidates_contain(search->best.candidates, next) &&
           !candidates_contain(&search->kept, next);
}

static bool add_uncovered(const struct trial_search *search, const struct trial_run *run,
                          candidate_vec *group)
{
    const struct candidate *first = group->items;
    if (first->site && (!candidate_moves_compile(first) || group->count > 1))
        return false;
    VEC_EACH (candidate, *run->candidates) {
        if (is_uncovered(search, first, candidate) && !candidates_contain(group, candidate)) {
            VEC_PUSH(*group, *candidate);
            return true;
        }
    }
    return false;
}

static void keep(struct trial_search *search, const candidate_vec *changes,
                 const struct trial *trial)
{
    search->kept.count = 0;
    VEC_APPEND(search->kept, *changes);
    search->best = trial->after;
    /* Other code is compiled now, for which the settings and options may work. */
    if (candidate_moves_compile(&trial->candidate))
        VEC_KEEP(each, search->tried,
                 each->kind > CHANGE_CUDA_GRAPHS || candidates_contain(changes, each));
}

/* True if the group has grown, and should be tried again. */
static bool try_group(struct trial_search *search, candidate_vec *group, size_t waiting)
{
    CLEANUP(vec_free) candidate_vec changes = candidates_combine(&search->kept, group);
    struct trial trial = trial_of(search, group, &changes);
    search->runs_left--;
    if (!search->runner.run(search->runner.context, &changes, waiting, &trial.after)) {
        search->runs_left = 0;
        return false;
    }
    /* What was added to an edit may still help without it. */
    for (size_t i = 0; i < (trial.edit.site ? 1 : group->count); i++)
        VEC_PUSH(search->tried, group->items[i]);
    trial.verdict = settle(search, trial.candidate.kind, &trial.after);
    trial.before = search->best;
    trial.moved_break = moved_break(search->judge->pool, &trial);
    VEC_PUSH(search->trials.list, trial);
    enum trial_result result = trial.verdict.result;
    if (result == TRIAL_KEPT)
        keep(search, &changes, &trial);
    if ((result != TRIAL_NO_CHANGE && result != TRIAL_WORSE) || trial.after.not_applied)
        return false;
    if (!trial.candidate.site)
        VEC_APPEND(search->harmless, *group);
    return add_uncovered(search, &trial.after, group);
}

/* Settings that did not help alone are tried together, unless that would repeat a run: two inputs
 * that both change size need both fixes. */
static candidate_vec harmless_together(const struct trial_search *search)
{
    candidate_vec group = {0};
    VEC_EACH (candidate, *search->best.candidates)
        if (candidates_contain(&search->harmless, candidate) &&
            !candidates_contain(&search->kept, candidate))
            VEC_PUSH(group, *candidate);
    const char *python = candidates_settings(search->judge->pool, &group);
    VEC_EACH (trial, search->trials.list)
        if (group.count < 2 ||
            (trial->python == python && trial->before.candidates == search->best.candidates))
            group.count = 0;
    return group;
}

static bool try_next(struct trial_search *search)
{
    const candidate_vec *all = search->best.candidates;
    const struct candidate *next = VEC_FIND(each, *all, is_due(search, each));
    size_t waiting = next ? VEC_SUM(size_t, each, *all, is_due(search, each)) - 1 : 0;
    CLEANUP(vec_free) candidate_vec group = next ? (candidate_vec){0} : harmless_together(search);
    if (next)
        VEC_PUSH(group, *next);
    for (bool again = group.count > 0; again && search->runs_left;)
        again = try_group(search, &group, waiting);
    return group.count > 0;
}

static void list_untried(struct trial_search *search)
{
    VEC_EACH (candidate, *search->best.candidates) {
        candidate_vec group = {candidate, 1, 1};
        CLEANUP(vec_free) candidate_vec changes = candidates_combine(&search->kept, &group);
        if (is_due(search, candidate))
            VEC_PUSH(search->trials.untried, trial_of(search, &group, &changes));
    }
}

struct trials trials_search(const struct judge *judge, struct trial_run first, size_t limit,
                            struct trial_runner runner)
{
    struct trial_search search = {judge, runner, .best = first, .runs_left = limit};
    while (search.runs_left && try_next(&search))
        continue;
    list_untried(&search);
    search.trials.after = search.best;
    search.trials.block = candidates_settings(judge->pool, &search.kept);
    search.trials.edits = edits_of(judge->pool, &search.kept);
    VEC_FREE(search.kept);
    VEC_FREE(search.tried);
    VEC_FREE(search.harmless);
    return search.trials;
}

void trials_free(struct trials *trials)
{
    VEC_FREE(trials->list);
    VEC_FREE(trials->untried);
    VEC_FREE(trials->edits);
}
