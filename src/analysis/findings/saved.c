/* Findings that a saved file holds without the facts that they came from. */
#include "analysis/findings/finders.h"

struct compile_index {
    VEC(struct compile_ref) refs;
    struct map positions;
};

static int64_t *position_of(struct compile_index *index, struct compile_name name)
{
    int64_t key[] = {name.rank, (intptr_t)name.id, name.epoch};
    return map_slot(&index->positions, MAP_KEY(key));
}

static struct compile_index index_compiles(const struct run *run)
{
    struct compile_index index = {0};
    VEC_EACH (process, run->processes) {
        VEC_EACH (compile, process->compiles) {
            struct compile_name name = {process->rank, compile->id, compile->epoch};
            *position_of(&index, name) = (int64_t)index.refs.count;
            VEC_PUSH(index.refs, (struct compile_ref){process, compile});
        }
    }
    return index;
}

static struct finding restore(const struct saved_finding *saved, struct compile_index *index)
{
    struct finding finding = saved->finding;
    finding.cause = UNKNOWN;
    VEC_EACH (name, saved->compiles) {
        size_t position = (size_t)*position_of(index, *name);
        if (position < index->refs.count)
            VEC_PUSH(finding.compiles, index->refs.items[position]);
    }
    return finding;
}

void findings_restore_saved(const struct run *run, finding_vec *findings)
{
    const struct saved_findings *saved = &run->saved_findings;
    if (!saved->kinds)
        return;
    struct compile_index index = index_compiles(run);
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
    VEC_FREE(index.refs);
    map_free(&index.positions);
}
