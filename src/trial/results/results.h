/* Whether two runs of a program gave the same results: what it computed, and what it printed. */
#ifndef PT2SCOPE_TRIAL_RESULTS_RESULTS_H
#define PT2SCOPE_TRIAL_RESULTS_RESULTS_H

#include "trial/results/verdict.h"

struct results;

/* From an unattended recording whose probe took samples. What cannot be read is left empty.
 * `command` is the one recorded, or NULL. Its values are masked in any line that is shown. */
__attribute__((returns_nonnull)) struct results *results_read(struct pool *pool, const char *folder,
                                                              const struct texts *command);
void results_free(struct results *results);

/* `first` and `repeat` are of the unchanged program. `repeat` may be NULL. */
struct results_verdict results_judge(struct pool *pool, const struct results *first,
                                     const struct results *repeat, const struct results *changed);

/* RESULTS_DIFFER if two unchanged runs are too far apart to judge a change by. */
struct results_verdict results_repeat(struct pool *pool, const struct results *first,
                                      const struct results *repeat);

/* Judges the unchanged program against one that ran with compiling off. */
struct results_verdict results_against_eager(struct pool *pool, const struct results *first,
                                             const struct results *repeat,
                                             const struct results *eager);

#endif
