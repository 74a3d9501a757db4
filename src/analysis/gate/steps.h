/* The steps of gate_judge(). Each adds to the verdict. */
#ifndef PT2SCOPE_ANALYSIS_GATE_STEPS_H
#define PT2SCOPE_ANALYSIS_GATE_STEPS_H

#include "analysis/gate/policy.h"

/* preconditions.c. False, with the reason in `error`, if the runs are not fit to judge. */
bool require_whole_runs(struct verdict *verdict, const struct comparison *comparison,
                        const struct gate_options *options, struct error *error);

/* A run that stops early fits any budget. */
void require_whole_for_budget(struct verdict *verdict, run_vec runs, struct error *error);

/* Warns of what differs besides the code. */
void warn_of_setups(struct verdict *verdict, const struct comparison *comparison);

/* costs.c */
void judge_costs(struct verdict *verdict, const struct comparison *comparison,
                 const struct comparison_policy *policy);
void judge_straggler(struct verdict *verdict, const struct comparison *comparison,
                     const struct comparison_policy *policy);
void judge_time_budget(struct verdict *verdict, const struct comparison *comparison, double budget);

/* counts.c. Returns whether both sides' logs give the count. */
bool judge_count(struct verdict *verdict, const struct comparison *comparison, enum site_kind kind);

/* Does nothing if `budget` is UNKNOWN. */
void judge_count_budget(struct verdict *verdict, const struct comparison *comparison,
                        enum site_kind kind, int64_t budget, struct error *error);

/* missing.c */
void judge_exits(struct verdict *verdict, const struct compared_runs *runs);
void judge_missing(struct verdict *verdict, const struct comparison *comparison, bool allow_missing,
                   struct error *obstacle);

/* coverage.c. Names what was not compared, and sets the error if that is too much for a pass. */
void account_for_units(struct verdict *verdict, const struct comparison *comparison,
                       const struct comparison_policy *policy, struct error *error);

/* causes.c. Puts each regression beneath the one that caused it, and the causes first. */
void group_by_cause(struct verdict *verdict, const struct comparison *comparison);

#endif
