#include "analysis/compare/runs.h"

#include "model/digest/reduce.h"

double cache_hit_share(struct cache_use use)
{
    return use.hits > 0 ? (double)use.hits / ((double)use.hits + (double)MAX(use.misses, 0)) : 0;
}

bool cache_is_warmer(struct cache_use warm, struct cache_use cold, double tolerance)
{
    return warm.hits > cold.hits && (warm.misses < cold.misses || (!cold.hits && !cold.misses)) &&
           cache_hit_share(warm) - cache_hit_share(cold) > tolerance;
}

/* "3.11" of "3.11.2". */
static struct str series_of(const char *version)
{
    struct str text = str_of(version);
    return str_head(text,
                    str_before(text, ".").len + 1 + str_before(str_after(text, "."), ".").len);
}

static const struct compared_run *median_run(run_vec side)
{
    CLEANUP(vec_free) VEC(const struct compared_run *) sorted = {0};
    VEC_EACH (run, side)
        VEC_PUSH(sorted, run);
    VEC_SORT_BY_KEY(run, sorted, (*run)->digest.seconds, ASCENDING);
    return sorted.count ? sorted.items[sorted.count / 2] : NULL;
}

static void find_what_is_common(struct compared_runs *runs)
{
    const struct digest *first = &runs->all.items[0].digest;
    bool has_benchmark = false, has_reported = false;
    runs->has_work = runs->same_python = runs->same_torch = true;
    runs->same_timing = runs->are_benchmarks = true;
    VEC_EACH (run, runs->all) {
        const struct digest *own = &run->digest;
        runs->has_work &= own->totals.work > 0;
        runs->same_python &= str_equal(series_of(own->python), series_of(first->python));
        runs->same_torch &= own->torch == first->torch;
        runs->same_timing &= own->timing == first->timing;
        runs->are_benchmarks &= own->is_benchmark;
        runs->functions.ignore_files |= own->lacks_files;
        has_benchmark |= own->is_benchmark;
        has_reported |= own->timing == TIMING_REPORTED;
    }
    runs->by_function =
        (!has_benchmark || runs->are_benchmarks) && (runs->same_timing || !has_reported);
}

struct compared_runs compared_runs_of(run_vec all, bool fold_resumes)
{
    struct compared_runs runs = {.pool = all.items[0].run.pool};
    VEC_APPEND(runs.all, all);
    fold_resumes |= VEC_ANY(run, all, run->run.baseline.count);
    VEC_EACH (run, runs.all) {
        run->index = (size_t)(run - runs.all.items);
        if (!runs.sides[run->side].count++)
            runs.sides[run->side].items = run;
        run->digest = run->run.baseline.count ? run->run.baseline.items[0]
                                              : digest_of_run(&run->run, fold_resumes);
    }
    find_what_is_common(&runs);
    VEC_EACH (run, runs.all)
        functions_add_run(&runs.functions, runs.pool, &run->digest);
    for (enum side side = BEFORE; side < SIDES; side++)
        runs.typical[side] = median_run(runs.sides[side]);
    return runs;
}

void compared_runs_free(struct compared_runs *runs)
{
    VEC_EACH (run, runs->all)
        if (!run->run.baseline.count)
            schema_free(&DIGEST_SCHEMA, &run->digest);
    VEC_FREE(runs->all);
    functions_free(&runs->functions);
}

void run_vec_free(run_vec *runs)
{
    VEC_EACH (run, *runs)
        run_free(&run->run);
    VEC_FREE(*runs);
}
