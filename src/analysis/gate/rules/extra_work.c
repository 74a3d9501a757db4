/* The rule for work. The clock hardly varies, so each limit is a plain share. */
#include "analysis/gate/rules/slowdown.h"

#include <math.h>

struct slowdown extra_work_find(const struct parts *parts, const struct work_limits *limits)
{
    const struct part *total = parts->scopes[SCOPE_TOTAL].items;
    double phase_limit = limits->phase_share * total->measured.before;
    struct slowdown found = {.baseline = total->measured.before,
                             .current = total->measured.after,
                             .visible_total = limits->total_growth * total->measured.before,
                             .visible_cell = isfinite(phase_limit) ? phase_limit : NAN};
    bool by_function = isfinite(limits->function_growth);
    VEC_EACH (cell, parts->scopes[SCOPE_CELL])
        if (by_function && rise(cell->measured) > phase_limit)
            parts_add_once(&found.grown, cell);
    VEC_EACH (phase, parts->scopes[SCOPE_PHASE])
        if (rise(phase->measured) > phase_limit)
            parts_add_once(&found.grown, phase);
    /* In a large suite, one function can double and still be a small share of the total. */
    VEC_EACH (function, parts->scopes[SCOPE_FUNCTION]) {
        double own = function->measured.before > 0 ? function->measured.before : INFINITY;
        if (by_function &&
            rise(function->measured) > MIN(limits->function_growth * own, found.visible_total))
            parts_add_once(&found.grown, function);
    }
    parts_sort_by_rise(&found.grown);
    if (rise(total->measured) > found.visible_total)
        parts_add_once(&found.grown, total);
    return found;
}
