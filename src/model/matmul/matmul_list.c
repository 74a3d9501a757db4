/* Lists of matmuls: joining equal entries, and combining two sources of the same call sites. */
#include "model/matmul/matmul.h"

void matmuls_fold(matmul_vec *matmuls, size_t start)
{
    CLEANUP(map_free) struct map seen = {0};
    size_t kept = start;
    for (size_t i = start; i < matmuls->count; i++) {
        struct matmul *entry = &matmuls->items[i];
        if (entry->count <= 0) {
            VEC_FREE(entry->estimates);
            continue;
        }
        struct str key =
            MAP_KEYS(entry->key, entry->dtype, entry->layout, entry->folder, entry->source);
        struct matmul *first = &matmuls->items[start + map_index(&seen, key)];
        if (first == &matmuls->items[kept]) {
            matmuls->items[kept++] = *entry;
            continue;
        }
        first->count = add_known(first->count, entry->count);
        VEC_EACH (estimate, entry->estimates)
            tallies_add(&first->estimates, estimate->value, estimate->count);
        VEC_FREE(entry->estimates);
        if (!first->file)
            schema_fill(&MATMUL_SCHEMA, first, entry);
    }
    matmuls->count = kept;
}

/* Hands the details' estimates to the call sites of the same key that have none. */
static void share_estimates(matmul_vec *matmuls, size_t start, const matmul_vec *details)
{
    CLEANUP(chains_free) struct chains by_key = {0};
    struct matmul *entries = matmuls->items;
    for (size_t i = matmuls->count; i-- > start;)
        if (!entries[i].estimates.count)
            chains_prepend(&by_key, MAP_KEY(entries[i].key), i);
    VEC_EACH (detail, *details) {
        VEC_EACH (estimate, detail->estimates) {
            int64_t left = estimate->count;
            CHAIN_EACH (i, by_key, MAP_KEY(detail->key)) {
                int64_t taken = MIN(left, matmul_free_sites(&entries[i]));
                if (taken > 0 && (!detail->dtype || detail->dtype == entries[i].dtype)) {
                    tallies_add(&entries[i].estimates, estimate->value, taken);
                    left -= taken;
                }
            }
        }
    }
}

void matmuls_refine(matmul_vec *matmuls, size_t start, const matmul_vec *details)
{
    CLEANUP(map_free) struct map index = {0};
    for (size_t i = matmuls->count; i-- > start;) {
        const struct matmul *entry = &matmuls->items[i];
        *map_slot(&index, MAP_KEYS(entry->key, entry->dtype, entry->layout != NULL)) = (int64_t)i;
    }
    VEC_EACH (detail, *details) {
        int64_t at = map_get(&index, MAP_KEYS(detail->key, detail->dtype, false));
        at = at < 0 ? map_get(&index, MAP_KEYS(detail->key, NULL, false)) : at;
        at = at < 0 ? map_get(&index, MAP_KEYS(detail->key, detail->dtype, true)) : at;
        if (at < 0)
            continue;
        struct matmul *entry = &matmuls->items[at], facts = *detail;
        facts.estimates = (tally_vec){0};
        /* Call sites with one key can differ in layout, so the detail's get their own entry. */
        bool tells_apart = (!entry->layout && detail->layout) || (!entry->dtype && detail->dtype);
        if (tells_apart && detail->count < entry->count) {
            struct matmul part = *entry;
            part.estimates = (tally_vec){0};
            part.count = detail->count;
            entry->count -= part.count;
            VEC_PUSH(*matmuls, part);
            entry = VEC_LAST(*matmuls);
        }
        schema_fill(&MATMUL_SCHEMA, entry, &facts);
    }
    matmuls_fold(matmuls, start);
    share_estimates(matmuls, start, details);
}

void matmuls_respell(matmul_vec *details, matmul_vec *matmuls, size_t start,
                     const symbol_vec *symbols)
{
    CLEANUP(symbol_index_free) struct symbol_index index = {.symbols = symbols};
    CLEANUP(map_free) struct map by_sizes = {0};
    CLEANUP(set_free) struct set keys = {0};
    for (size_t i = start; i < matmuls->count; i++) {
        struct matmul *entry = &matmuls->items[i];
        matmul_evaluate(entry, &index);
        if (entry->expressions && matmul_is_sized(entry)) {
            *map_slot(&by_sizes, MATMUL_SIZES_KEY(entry)) = (int64_t)i;
            set_add(&keys, MAP_KEY(entry->key));
        }
    }
    VEC_EACH (detail, *details) {
        if (!detail->expressions || set_has(&keys, MAP_KEY(detail->key)))
            continue;
        matmul_evaluate(detail, &index);
        int64_t same = map_get(&by_sizes, MATMUL_SIZES_KEY(detail));
        if (same >= 0)
            detail->key = matmuls->items[same].key;
    }
}

void matmuls_free(matmul_vec *matmuls)
{
    VEC_EACH (matmul, *matmuls)
        VEC_FREE(matmul->estimates);
    VEC_FREE(*matmuls);
}
