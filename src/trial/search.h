/* Finds which candidates help, by running the program with them. */
#ifndef PT2SCOPE_TRIAL_SEARCH_H
#define PT2SCOPE_TRIAL_SEARCH_H

#include "trial/edits.h"
#include "trial/judge.h"

/* A run with one candidate, or a few, added to those that were kept until then. */
struct trial {
    struct candidate candidate; /* the last that it added */
    const char *python;         /* the settings that it added, or NULL */
    struct site_edit edit;      /* without a site if it added only settings */
    struct verdict verdict;
    const char *moved_break; /* says where a graph break went that it should have removed */
    struct trial_run before, after;
};

struct trials {
    struct trial_run after; /* with the changes that were kept */
    VEC(struct trial) list, untried;
    const char *block; /* the settings that were kept, or NULL */
    edit_vec edits;
};

/* Either function gives false to end the search. */
struct trial_runner {
    void *context;
    /* `waiting` is the number of candidates that come after this one, as far as is known. */
    bool (*run)(void *context, const candidate_vec *changes, size_t waiting, struct trial_run *run);
    /* Repeats a run and lowers its `step`, and if it is `cold` also its `start`. */
    bool (*repeat)(void *context, struct trial_run *run, bool cold);
};

/* `first` is the run without changes. At most `limit` more runs are made. */
struct trials trials_search(const struct judge *judge, struct trial_run first, size_t limit,
                            struct trial_runner runner);
void trials_free(struct trials *trials);

#endif
