#include "trial/candidates.h"

#include "analysis/findings/fixes.h"

candidate_vec candidates_of(const struct analysis *analysis)
{
    candidate_vec candidates = {0};
    fix_vec fixes = findings_fixes(&analysis->findings);
    VEC_EACH (finding, fixes)
        VEC_PUSH(candidates, (struct candidate){(*finding)->fix, (*finding)->message});
    VEC_FREE(fixes);
    return candidates;
}

bool candidates_contain(const candidate_vec *candidates, const struct candidate *wanted)
{
    VEC_EACH (candidate, *candidates)
        if (candidate->python == wanted->python)
            return true;
    return false;
}

const char *candidates_join(struct pool *pool, candidate_vec first, candidate_vec second)
{
    text_vec parts = {0};
    VEC_EACH (candidate, first)
        VEC_PUSH(parts, candidate->python);
    VEC_EACH (candidate, second)
        VEC_PUSH(parts, candidate->python);
    const char *block = fixes_join(pool, &parts);
    VEC_FREE(parts);
    return block;
}
