/* The changes that `try` can make to a program. */
#ifndef PT2SCOPE_TRIAL_CANDIDATES_H
#define PT2SCOPE_TRIAL_CANDIDATES_H

#include "trial/survey.h"

enum change_kind {
    CHANGE_SETTING, /* a finding's fix; all the others edit a call of torch.compile */
    CHANGE_DYNAMIC,
    CHANGE_STATIC,
    CHANGE_CUDA_GRAPHS,
    CHANGE_AUTOTUNE,
    CHANGE_LEAVE_OUT,
    CHANGE_REGION,

    /* These compile something else than the call's target. */
    CHANGE_DECODING, /* only the calls of generate() that have a cache */
    CHANGE_PART,
    CHANGE_BLOCKS,
    CHANGE_BLOCKS_AND_REST,
};

struct candidate {
    enum change_kind kind;
    const char *python;      /* of a setting */
    const char *description; /* of an edit */
    const char *finding;     /* why it is tried: for a setting, the finding's message */
    const struct site *site;
    const struct part *part;
    double promise;  /* the share of the start or of the step that it may save */
    bool is_general; /* a setting of the compiler's, which helps whatever is compiled */
};

typedef VEC(struct candidate) candidate_vec;

static inline bool candidate_moves_compile(const struct candidate *candidate)
{
    return candidate->kind >= CHANGE_PART;
}

bool candidates_share_site(const struct candidate *a, const struct candidate *b);
bool candidates_contain(const candidate_vec *candidates, const struct candidate *wanted);

/* The changes that remain when `added` follow `kept`. The caller frees the vector. */
candidate_vec candidates_combine(const candidate_vec *kept, const candidate_vec *added);

/* One block of Python with all their settings, or NULL. */
const char *candidates_settings(struct pool *pool, const candidate_vec *candidates);

/* The changes that may help a program, from what one run showed; the most promising first. Only
 * with `has_steps` would a change to its speed show. The caller frees the vector. */
candidate_vec plan_candidates(struct pool *pool, const finding_vec *findings,
                              const struct survey *survey, bool has_steps, bool autotunes);

#endif
