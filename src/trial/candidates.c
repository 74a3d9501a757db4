#include "trial/candidates.h"

#include "analysis/findings/fixes.h"

bool candidates_share_site(const struct candidate *a, const struct candidate *b)
{
    return a->site && b->site && a->site->key == b->site->key;
}

bool candidates_contain(const candidate_vec *candidates, const struct candidate *wanted)
{
    return VEC_ANY(each, *candidates,
                   each->kind == wanted->kind && each->python == wanted->python &&
                       each->description == wanted->description &&
                       (!wanted->site || candidates_share_site(each, wanted)));
}

static bool sets_dynamic(const struct candidate *candidate)
{
    return candidate->kind == CHANGE_DYNAMIC || candidate->kind == CHANGE_STATIC;
}

/* Once other code is compiled, the changes that were made for the earlier code may be useless. */
static bool replaces(const struct candidate *later, const struct candidate *earlier)
{
    if (earlier->kind == CHANGE_SETTING)
        return candidate_moves_compile(later) && !earlier->is_general;
    if (!candidates_share_site(later, earlier))
        return false;
    return candidate_moves_compile(later) ? earlier->kind >= CHANGE_LEAVE_OUT
                                          : sets_dynamic(later) && sets_dynamic(earlier);
}

candidate_vec candidates_combine(const candidate_vec *kept, const candidate_vec *added)
{
    candidate_vec all = {0};
    VEC_EACH (earlier, *kept)
        if (!VEC_ANY(later, *added, replaces(later, earlier)))
            VEC_PUSH(all, *earlier);
    VEC_APPEND(all, *added);
    return all;
}

const char *candidates_settings(struct pool *pool, const candidate_vec *candidates)
{
    CLEANUP(vec_free) text_vec parts = {0};
    VEC_EACH (candidate, *candidates)
        if (candidate->kind == CHANGE_SETTING)
            VEC_PUSH(parts, candidate->python);
    return fixes_join(pool, &parts);
}
