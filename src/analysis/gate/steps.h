/* The steps of gate_judge(). Each adds to the verdict. Only this folder includes it. */
#ifndef PT2SCOPE_ANALYSIS_GATE_STEPS_H
#define PT2SCOPE_ANALYSIS_GATE_STEPS_H

#include "analysis/compare/compare.h"
#include "analysis/gate/rules/slowdown.h"
#include "analysis/gate/verdict.h"
#include "base/error.h"

/* Which clock and which limits apply. It is worked out before any rule runs. */
struct comparison_policy {
    bool judges_costs;
    enum cost_kind clock; /* that decides */
    struct time_limits time;
    struct work_limits work;
    bool may_improve; /* a saving cannot come from work that moved */
};

struct gate {
    struct verdict *verdict;
    struct pool *pool;
    const struct comparison *comparison;
    const struct compared_runs *runs;
    const struct gate_options *options;
    struct comparison_policy policy; /* only with a baseline */
    struct error obstacle;           /* why these runs cannot pass, though they may fail */
};

/* preconditions.c. False, with the reason in `error`, if the runs are not fit to judge. */
bool require_whole_runs(const struct gate *gate, struct error *error);

/* A run that stops early fits any budget. */
void require_whole_for_budget(struct gate *gate);

/* Warns of what differs besides the code. */
void warn_of_setups(const struct gate *gate);

/* policy.c. What differs without being an obstacle becomes a warning. */
void choose_policy(struct gate *gate);

/* Each is false, with the reason in `error`, if a run lacks what is compared. Time alone would hide
 * what the baseline's work clock shows. */
bool require_clock(const struct compared_runs *runs, const struct compared_run *run,
                   struct error *error);
bool require_times(run_vec runs, struct error *error);

/* growth.c. Adds a check of one table, with what grew. The caller frees the result. */
struct slowdown judge_growth(const struct gate *gate, const struct cost_table *table,
                             const char *label);

/* Adds what shrank to the latest check. */
void judge_savings(const struct gate *gate, const struct cost_table *table);

/* Gives the change the phase, the function and the test of a cell. */
void change_place_at(struct change *change, const struct cost_table *table, size_t cell);

/* costs.c */
void judge_costs(const struct gate *gate);
void judge_straggler(const struct gate *gate);
void judge_time_budget(const struct gate *gate);

/* counts.c. Returns whether both sides' logs give the count. */
bool judge_count(const struct gate *gate, enum site_kind kind);

/* Does nothing if `budget` is UNKNOWN. */
void judge_count_budget(struct gate *gate, enum site_kind kind, int64_t budget);

/* missing.c */
void judge_exits(const struct gate *gate);
void judge_missing(struct gate *gate);

/* coverage.c. Names what was not compared, which is an obstacle if it is too much. */
void account_for_units(struct gate *gate);

/* causes.c. Puts each regression beneath the one that caused it, and the causes first. */
void group_by_cause(struct verdict *verdict, const struct comparison *comparison);

#endif
