/* What a check found, in the one form that every output format reads. Unknown values are NaN. */
#ifndef PT2SCOPE_ANALYSIS_GATE_VERDICT_H
#define PT2SCOPE_ANALYSIS_GATE_VERDICT_H

#include "analysis/compare/amounts.h"
#include "analysis/compare/sites.h"
#include "base/data/quantity.h"
#include "base/data/wording.h"

enum check_result {
    CHECK_OK,
    CHECK_BETTER,
    CHECK_FAILED,
    CHECK_SKIPPED,
    CHECK_UPDATED,
};

extern const char *const CHECK_RESULT_KEYS[];

/* Metrics that code tells by their address. Only the first has values in seconds. */
extern const char TIME_METRIC[], WORK_METRIC[], MISSING_METRIC[], EXIT_METRIC[];

/* One thing that was checked: a row of the table, and a JUnit test case. */
struct measure {
    const char *metric, *label;
    double baseline, current, limit;
    enum check_result result;
};

/* What a change's `baseline` and `current` are of. */
enum change_scope {
    OF_TOTAL,
    OF_FUNCTION,
    OF_PHASE,
    OF_FUNCTION_PHASE,
    OF_BENCHMARK,
    OF_BUDGET,
};

enum {
    LONG_FIX = 2000 /* bytes */
};

struct change {
    enum change_scope scope;
    double baseline, current;
    const char *message; /* one line that stands by itself */
    const char *function, *phase, *reason;
    const char *file, *code;
    int64_t line;
    const char *test, *remedy;
    const char *fix;                /* the Python that the remedy speaks of, or NULL */
    size_t measure;                 /* index */
    const struct function *subject; /* that was being compiled, or NULL */
    const struct occurrence *site;  /* that it is about, if that is new */
    VEC(struct change) effects;     /* the regressions that this one caused */
};

typedef VEC(struct change) change_vec;

/* A unit that was not compared with one of the other side. */
struct unmatched {
    const char *change; /* "new", "gone" or "incomparable" */
    const char *reason;
    enum pairing_result result;
    const struct unit *unit;
};

struct verdict {
    struct pool *pool;
    const char *rule;     /* "work", "spread", "few-runs", "counts", "budgets" or "expected" */
    const char *headline; /* in place of PASS or FAIL, or NULL */
    size_t baseline_runs, current_runs;
    VEC(struct measure) measures;
    change_vec regressions, improvements;
    change_vec warnings, notes; /* these have a message, and at most a place */
    struct set messages_seen;
    double visible_total, visible_phase; /* seconds of growth that would have failed */
    double visible_work;                 /* the same for the total work */
    enum cost_kind clock;                /* that `compared` is a share of */
    double compared[SIDES];              /* NaN without a baseline */
    VEC(struct unmatched) unmatched;
};

struct verdict verdict_create(struct pool *pool, const char *rule);

/* Adds a check that passes. Later changes belong to it, and a regression fails it. */
struct measure *verdict_measure(struct verdict *verdict, const char *metric, const char *label,
                                double baseline, double current, double limit);
void verdict_regress(struct verdict *verdict, struct change change);

/* The same for a check that is listed only when it fails. */
void verdict_regress_in(struct verdict *verdict, const char *metric, const char *label,
                        struct change change);
void verdict_improve(struct verdict *verdict, struct change change);

/* Adds an interned message to the warnings or the notes, unless it is there already. */
void verdict_remark(struct verdict *verdict, change_vec *list, const char *message);
#define verdict_warn(verdict, ...)                                                                 \
    verdict_remark(verdict, &(verdict)->warnings, pool_format((verdict)->pool, __VA_ARGS__))
#define verdict_note(verdict, ...)                                                                 \
    verdict_remark(verdict, &(verdict)->notes, pool_format((verdict)->pool, __VA_ARGS__))

void verdict_free(struct verdict *verdict);

#endif
