#include "model/digest/digest.h"

#include "base/map.h"

const char *const SITE_KEYS[] = {"recompile", "graph-break", "failure", "unfinished", NULL};
const char *const SIZE_KEYS[] = {"ops", "guards", "kernels"};

#define OF(owner, member, key, type) FIELD(struct owner, member, key, type), .flags = FIELD_OPTIONAL

static const struct field SITE_FIELDS[] = {
    {OF(compile_site, inner_file, "in_file", FIELD_TEXT)},
    {OF(compile_site, inner_function, "in_function", FIELD_TEXT)},
    {OF(compile_site, code, "code", FIELD_TEXT)},
    {OF(compile_site, cause, "reason", FIELD_TEXT)},
    {OF(compile_site, count, "count", FIELD_COUNT)},
    {OF(compile_site, offset, "offset", FIELD_COUNT)},
};
const struct schema SITE_SCHEMA = SCHEMA(struct compile_site, SITE_FIELDS);

static const struct field UNIT_FIELDS[] = {
    {OF(unit, file, "file", FIELD_TEXT)},
    {OF(unit, function, "function", FIELD_TEXT)},
    {OF(unit, line, "line", FIELD_LINE)},
    {OF(unit, outside_compiles, "outside_compiles", FIELD_FLAG)},
    {OF(unit, rank, "rank", FIELD_COUNT)},

    {OF(unit, shard, "shard", FIELD_COUNT)},
    {OF(unit, test, "test", FIELD_TEXT)},
    {OF(unit, sets_up, "first", FIELD_FLAG)},
    {OF(unit, hit_cache, "cached", FIELD_FLAG)},
    {OF(unit, follows_other_test, "follows_other_test", FIELD_FLAG)},
    {OF(unit, is_followed, "followed", FIELD_FLAG)},
    {OF(unit, compiles, "compiles", FIELD_COUNT)},
    {OF(unit, resumes, "resumes", FIELD_COUNT)},
    {OF(unit, backwards, "backwards", FIELD_COUNT)},
    {OF(unit, breaks, "breaks", FIELD_COUNT)},
    {OF(unit, sizes[SIZE_OPS], "ops", FIELD_COUNT)},
    {OF(unit, sizes[SIZE_GUARDS], "guards", FIELD_COUNT)},
    {OF(unit, sizes[SIZE_KERNELS], "kernels", FIELD_COUNT)},
    {OF(unit, time, "seconds", FIELD_SECONDS)},
    {OF(unit, work, "work", FIELD_COUNT)},
    {OF(unit, phases, NULL, FIELD_LIST), .items = &PHASE_SCHEMA},
    {OF(unit, sites, NULL, FIELD_LIST), .items = &SITE_SCHEMA},
    {OF(unit, sources, NULL, FIELD_LIST), .items = PLAIN_ITEMS(struct compile *)},
};
const struct schema UNIT_SCHEMA = SCHEMA(struct unit, UNIT_FIELDS);
const struct schema UNIT_PLACE_SCHEMA = {sizeof(struct unit), UNIT_FIELDS, .count = 5};

static const struct field DIGEST_FIELDS[] = {
    {OF(digest, torch, "torch", FIELD_TEXT)},
    {OF(digest, python, "python", FIELD_TEXT)},
    {FIELD(struct digest, timing, "time_source", FIELD_CHOICE), .choices = TIMING_KEYS},
    {OF(digest, cache.hits, "cache_hits", FIELD_COUNT)},
    {OF(digest, cache.misses, "cache_misses", FIELD_COUNT)},
    {OF(digest, config, NULL, FIELD_LIST), .items = PLAIN_ITEMS(struct setting)},
    {OF(digest, units, NULL, FIELD_LIST), .items = &UNIT_SCHEMA},
};
const struct schema DIGEST_SCHEMA = SCHEMA(struct digest, DIGEST_FIELDS);

int64_t unit_site_count(const struct unit *unit, enum site_kind kind)
{
    return VEC_SUM_OR_ZERO(site, unit->sites, site->kind == kind ? site->count : 0);
}

void unit_fold_phases(struct unit *unit)
{
    phase_vec folded = {0};
    CLEANUP(map_free) struct map places = {0};
    VEC_EACH (phase, unit->phases) {
        size_t count = folded.count;
        struct phase *known =
            VEC_ENTRY(folded, &places, MAP_KEYS(phase->name, phase->stage), *phase);
        if (folded.count == count) {
            known->self = add_known(known->self, phase->self);
            known->self_work = add_known(known->self_work, phase->self_work);
        }
    }
    VEC_FREE(unit->phases);
    unit->phases = folded;
}

void digest_count_processes(struct digest *digest)
{
    CLEANUP(set_free) struct set ranks = {0}, processes = {0};
    CLEANUP(map_free) struct map shards = {0};
    digest->shards = 0;
    VEC_EACH (unit, digest->units) {
        if (unit->rank != UNKNOWN)
            set_add(&ranks, MAP_KEY(unit->rank));
        if (!unit->outside_compiles && set_add(&processes, MAP_KEYS(unit->rank, unit->shard))) {
            size_t count = (size_t)map_increment(&shards, MAP_KEY(unit->rank));
            digest->shards = MAX(digest->shards, count);
        }
    }
    digest->names_tests = VEC_ANY(unit, digest->units, unit->test);
    digest->is_suite = digest->names_tests || digest->shards > 1;
    digest->ranks = MAX(set_count(&ranks), 1);
}

void digest_add_up(struct digest *digest)
{
    struct totals *totals = schema_init(&TOTALS_SCHEMA, &digest->totals);
    totals->time = VEC_SUM_KNOWN(unit, digest->units, unit->time);
    totals->work = VEC_SUM_KNOWN(unit, digest->units, unit->work);
    int64_t *counts[SITE_KINDS] = {&totals->recompiles, &totals->graph_breaks, &totals->failures,
                                   &totals->unfinished};
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        *counts[kind] = VEC_SUM_OR_ZERO(unit, digest->units, unit_site_count(unit, kind));
    digest->seconds = to_seconds(totals->time);
    digest_count_processes(digest);
}

bool digest_keep_rank(struct digest *digest, int64_t rank)
{
    if (!VEC_ANY(unit, digest->units, unit->rank == rank))
        return false;
    VEC_EACH (unit, digest->units)
        if (unit->rank != rank)
            schema_free(&UNIT_SCHEMA, unit);
    VEC_KEEP(unit, digest->units, unit->rank == rank);
    digest_add_up(digest);
    return true;
}

int64_t digest_site_count(const struct digest *digest, enum site_kind kind)
{
    const struct totals *totals = &digest->totals;
    return (const int64_t[]){totals->recompiles, totals->graph_breaks, totals->failures,
                             totals->unfinished}[kind];
}
