/* Findings that a saved file holds without the facts that they came from. */
#include "analysis/findings/finders.h"

typedef KEYED_VEC(struct compile_ref) compile_index;

static struct finding restore(const struct saved_finding *saved, const compile_index *compiles)
{
    struct finding finding = saved->finding;
    finding.cause = UNKNOWN;
    VEC_EACH (name, saved->compiles) {
        const struct compile_ref *where =
            KEYED_FIND(*compiles, MAP_KEYS(name->rank, name->id, name->epoch));
        if (where)
            VEC_PUSH(finding.compiles, *where);
    }
    return finding;
}

void findings_restore_saved(const struct run *run, finding_vec *findings)
{
    const struct saved_findings *saved = &run->saved_findings;
    if (!saved->kinds)
        return;
    CLEANUP(keyed_free) compile_index index = {0};
    RUN_EACH_COMPILE (where, run)
        *KEYED_ENTRY(index, MAP_KEYS(where.process->rank, where.compile->id, where.compile->epoch),
                     where) = where;
    finding_vec merged = {0};
    size_t next = 0, index_count = findings->count;
    for (size_t i = 0; i <= findings->count; i++) {
        /* Each saved finding takes its old position, so that ties keep their order. */
        while (next < saved->list.count &&
               (i == findings->count || saved->list.items[next].finding.index <= merged.count)) {
            VEC_PUSH(merged, restore(&saved->list.items[next++], &index));
            VEC_LAST(merged)->index = index_count++;
        }
        if (i < findings->count && saved->kinds >> findings->items[i].kind & 1)
            VEC_FREE(findings->items[i].compiles);
        else if (i < findings->count)
            VEC_PUSH(merged, findings->items[i]);
    }
    VEC_FREE(*findings);
    *findings = merged;
    findings_rank(findings);
}
