#include "analysis/gate/rules/options.h"

const struct gate_options GATE_DEFAULTS = {
    .limits = {.min_runs = 3,
               .gross_growth = 0.25,
               .gross_seconds = 1,
               .total_growth = 0.05,
               .phase_growth = 0.25,
               .phase_share = 0.04,
               .min_seconds = 0.05,
               .alpha = 0.005,
               .sigmas = 4,
               .backstop = 3,
               .compiler_backstop = 1.75,
               .by_function = true},
    .work = {.total_growth = 0.01, .phase_share = 0.005, .function_growth = 0.25},
    .cache_tolerance = 0.1,
};
