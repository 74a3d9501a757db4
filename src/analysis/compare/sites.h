/* Matches the sites of the two sides, to tell which came and which went. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_SITES_H
#define PT2SCOPE_ANALYSIS_COMPARE_SITES_H

#include "analysis/compare/pairs.h"

extern const struct site_words {
    const char *metric, *label, *noun;
} SITE_WORDS[SITE_KINDS];

/* A site of one run, and how many of its occurrences have no match. */
struct occurrence {
    const struct compile_site *site;
    const struct pair *pair; /* of its unit */
    const char *owner;       /* the function that it is in, by its latest name */
    int64_t count;
    size_t place; /* its index in the list that has one entry for each place and cause */
};

typedef VEC(struct occurrence) occurrence_vec;

/* Over the runs of a side that give the count. `worst` is NULL if none does. */
struct site_range {
    int64_t least, most;
    const struct compared_run *worst, *silent;
};

struct site_difference {
    struct site_range ranges[SIDES];
    bool varies;                      /* the runs before differ among themselves */
    size_t runs_matched, runs_adding; /* after; those that have a site which no run before has */

    /* Of the run after that adds most. Each list has one entry for each place and cause. */
    const struct compared_run *run;
    occurrence_vec added, removed;
    occurrence_vec shared;    /* recompiles that come from tests sharing a process */
    occurrence_vec all_added; /* every occurrence behind `added` */
};

struct site_difference sites_compare(const struct compared_runs *runs, enum site_kind kind);
void site_difference_free(struct site_difference *difference);

/* All of a run's, with one entry for each place and cause. The caller frees the result. */
occurrence_vec sites_of(const struct compared_runs *runs, const struct compared_run *run,
                        enum site_kind kind);

/* "graph break in f (model.py:3), 2 times, in tests/a.py::test_b: its reason" */
const char *occurrence_text(struct pool *pool, const struct occurrence *occurrence);

#endif
