/* The limits and budgets of the gate. Shares and growths are fractions, not percentages. */
#ifndef PT2SCOPE_ANALYSIS_GATE_RULES_OPTIONS_H
#define PT2SCOPE_ANALYSIS_GATE_RULES_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

struct time_limits {
    int64_t min_runs;                   /* a side, for the spread to be used */
    double gross_growth, gross_seconds; /* what fails with fewer */
    double total_growth;
    double phase_growth, phase_share; /* of the part's own time, and of the total */
    double min_seconds;
    double alpha, sigmas;
    /* With the work clock: how many times as long a phase must take to fail; and a compiler. */
    double backstop, compiler_backstop;
    bool is_backstop; /* work decides, so a slower machine passes */
    bool by_function; /* the backstop applies to a phase of one function too */
};

struct work_limits {
    double total_growth;
    double phase_share;     /* of the total, added to one phase */
    double function_growth; /* INFINITY to judge no function or test by itself */
};

struct gate_options {
    struct time_limits limits;
    struct work_limits work;
    double max_time;                    /* NaN for no budget */
    int64_t max_recompiles, max_breaks; /* UNKNOWN for no budget */
    int64_t max_damage;                 /* UNKNOWN to go by the kind and the size of the run */
    double cache_tolerance;             /* in the share of lookups that hit */
    bool allow_cache_mismatch, allow_missing, counts_only;
};

/* The one source of the limits' defaults, which --help prints. It leaves the budgets unset. */
extern const struct gate_options GATE_DEFAULTS;

#endif
