/*
 * Several sources list the same call sites. Their entries are kept side by side until the run is
 * whole. Then each compile counts by its most exact source, and the others only add detail.
 */
#include "model/merge/steps.h"
#include "model/process_estimates.h"

enum {
    SOURCES = MATMUL_FROM_TRACE + 1
};

/* The folders of a debug directory add up. Any other source that comes twice is a copy. */
static bool is_copy(const matmul_vec *known, size_t count, const struct matmul *other)
{
    for (size_t i = 0; i < count; i++) {
        const struct matmul *entry = &known->items[i];
        if (entry->source == other->source &&
            (entry->folder == other->folder || !entry->folder || !other->folder))
            return true;
    }
    return false;
}

void compile_merge_matmuls(struct compile *into, struct compile *from)
{
    size_t count = into->matmuls.count;
    const struct matmul *previous = NULL;
    bool copy = false;
    VEC_EACH (other, from->matmuls) {
        if (!previous || previous->source != other->source || previous->folder != other->folder)
            copy = is_copy(&into->matmuls, count, other);
        previous = other;
        if (copy)
            VEC_FREE(other->estimates);
        else
            VEC_PUSH(into->matmuls, *other);
    }
    from->matmuls.count = 0;
    VEC_APPEND(from->symbols, into->symbols);
    into->symbols.count = 0;
}

/* Sources can disagree on which compile a graph belongs to. So a less exact source adds only the
 * call sites that the more exact ones lack. `totals` has the process's sites by key and source. */
static void trim_to_surplus(struct map *totals, struct matmul *entry)
{
    int64_t covered = 0;
    for (size_t source = entry->source + 1; source < SOURCES; source++) {
        int64_t better = map_get(totals, MAP_KEYS(entry->key, source));
        covered = MAX(covered, better);
    }
    int64_t *total = map_slot(totals, MAP_KEYS(entry->key, entry->source));
    if (covered && !entry->is_surplus) {
        entry->is_surplus = true;
        entry->count = MIN(entry->count, MAX(*total, covered) - covered);
        *total -= entry->count;
    }
}

/* Inductor's own counters cover only aten's ops. */
static bool can_list(enum matmul_source source, const struct matmul *entry)
{
    return (source != MATMUL_FROM_TUNED && source != MATMUL_FROM_OVERVIEW) ||
           str_starts(str_of(entry->op), "aten.");
}

static void finalize_compile(struct compile *compile, struct map *totals)
{
    enum matmul_source best = MATMUL_FROM_KEY;
    VEC_EACH (entry, compile->matmuls)
        best = MAX(best, entry->source);
    matmul_vec counted = {0}, details[SOURCES] = {0};
    VEC_EACH (entry, compile->matmuls) {
        entry->folder = NULL;
        if (entry->source == best || !can_list(best, entry)) {
            trim_to_surplus(totals, entry);
            VEC_PUSH(counted, *entry);
        } else {
            VEC_PUSH(details[entry->source], *entry);
        }
    }
    matmuls_fold(&counted, 0);
    for (size_t source = SOURCES; source--;) {
        if (details[source].count) {
            matmuls_respell(&details[source], &counted, 0, &compile->symbols);
            matmuls_refine(&counted, 0, &details[source]);
        }
        matmuls_free(&details[source]);
    }
    CLEANUP(symbol_index_free) struct symbol_index symbols = {.symbols = &compile->symbols};
    VEC_EACH (entry, counted)
        matmul_evaluate(entry, &symbols);
    VEC_FREE(compile->matmuls);
    compile->matmuls = counted;
}

/* Keeps the latest hint for each symbol, and none in a compile that has no use for them. */
static void finalize_symbols(struct compile *compile)
{
    bool used = VEC_ANY(entry, compile->matmuls, entry->expressions) ||
                VEC_ANY(op, compile->other_ops,
                        size_evaluate(str_of(op->flops), NULL).status == SIZE_UNBOUND);
    CLEANUP(map_free) struct map seen = {0};
    VEC_EACH (symbol, compile->symbols)
        compile->symbols.items[map_index(&seen, MAP_KEY(symbol->name))] = *symbol;
    compile->symbols.count = used ? seen.count : 0;
}

static void finalize_process(struct process *process)
{
    CLEANUP(map_free) struct map totals = {0};
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        VEC_EACH (entry, compile->matmuls) {
            int64_t *total = map_slot(&totals, MAP_KEYS(entry->key, entry->source));
            *total = add_known(*total, entry->count);
        }
    }
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        other_ops_drop_copies(&compile->other_ops);
        finalize_symbols(compile);
        finalize_compile(compile, &totals);
    }
    process_finalize_estimates(process);
}

static bool is_new(struct set *seen, const struct measurement *each)
{
    const struct matmul *shape = &each->shape;
    const uint64_t key[] = {(uintptr_t)shape->key,    (uintptr_t)shape->dtype,
                            (uintptr_t)shape->layout, shape->source,
                            (uint64_t)each->rank,     str_hash(MAP_KEY(each->time_ns))};
    return set_add(seen, MAP_KEY(key));
}

void run_finalize_matmuls(struct run *run)
{
    VEC_EACH (process, run->processes)
        finalize_process(process);
    CLEANUP(set_free) struct set seen = {0};
    VEC_KEEP(each, run->measurements, is_new(&seen, each));
}
