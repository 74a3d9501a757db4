/* The rule for work. The clock hardly varies, so each limit is a plain share. */
#include "analysis/gate/slowdown.h"

#include <math.h>

/* A phase is reported by its one cell where that holds nearly all of the growth. */
static void judge_phases(const struct parts *parts, struct slowdown *found, bool in_order)
{
    double limit = found->visible_cell;
    VEC_EACH (cell, parts->scopes[SCOPE_CELL]) {
        double phase_rise = rise(part_of(parts, SCOPE_PHASE, cell->culprit.cell)->measured);
        part_vec *list = in_order || phase_rise > limit ? &found->grown : &found->moved;
        if (rise(cell->measured) > limit)
            VEC_PUSH(*list, *cell);
    }
    VEC_EACH (phase, parts->scopes[SCOPE_PHASE])
        if (rise(phase->measured) > limit)
            parts_add_once(&found->grown, phase);
}

struct slowdown extra_work_find(const struct parts *parts, const struct work_limits *limits,
                                enum work_likeness likeness)
{
    const struct part *total = parts->scopes[SCOPE_TOTAL].items;
    double growth = likeness == WORK_REDEALT ? limits->function_growth : limits->total_growth;
    struct slowdown found = {.baseline = total->measured.before,
                             .current = total->measured.after,
                             .visible_total = growth * total->measured.before,
                             .visible_cell = NAN};
    if (likeness <= WORK_REORDERED) {
        found.visible_cell = limits->phase_share * found.baseline;
        judge_phases(parts, &found, likeness == WORK_IN_ORDER);
    }
    bool *is_named = mem_zeroed(parts->table->functions.count, sizeof *is_named);
    VEC_EACH (part, found.grown)
        is_named[parts->table->cells.items[part->culprit.cell].function] = true;
    /* In a large suite, one function can double and still be a small share of the total. */
    VEC_EACH (function, parts->scopes[SCOPE_FUNCTION]) {
        double own = function->measured.before;
        double limit = likeness == WORK_REDEALT ? MAX(own, limits->phase_share * found.baseline)
                       : own > 0 ? MIN(limits->function_growth * own, found.visible_total)
                                 : found.visible_total;
        if ((likeness == WORK_IN_ORDER || likeness == WORK_REDEALT) &&
            rise(function->measured) > limit &&
            !is_named[function - parts->scopes[SCOPE_FUNCTION].items])
            parts_add_once(&found.grown, function);
    }
    free(is_named);
    parts_sort_by_rise(found.grown);
    parts_sort_by_rise(found.moved);
    if (rise(total->measured) > found.visible_total)
        parts_add_once(&found.grown, total);
    return found;
}
