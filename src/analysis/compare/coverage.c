#include "analysis/compare/coverage.h"

struct search {
    const struct compared_runs *runs;
    const struct suite *suite;
    bool has_mended_break, has_like_logs;
    struct map runs_with;    /* by item: how many runs before have it, less one */
    struct map in_new_tests; /* functions */
    struct coverage found;
};

/* A key for what can be absent. */
struct item {
    int64_t kind, rank;
    const void *subject;
};

/* A hit in the cache leaves the backward nothing to log. */
static bool covers_backward(const struct compile *compile, enum side side)
{
    bool found = false;
    phase_vec phases = compile_phases(compile);
    VEC_EACH (phase, phases)
        found |= span_is_backward(phase->name);
    VEC_FREE(phases);
    return found || (side == AFTER && compile_hit_cache(compile));
}

/* Fills `items`, and returns how many the compile has. */
static size_t items_of(const struct search *search, const struct process *process,
                       const struct compile *compile, enum side side, struct item items[3])
{
    const struct function *function = function_of(&search->runs->functions, compile);
    size_t count = 0;
    /* A job of one process may or may not log a rank. */
    int64_t rank = search->runs->all.items[0].ranks > 1 ? process->rank : UNKNOWN;
    if (function->name)
        items[count++] = (struct item){ABSENT_FUNCTION, rank, function};
    if (compile->test && search->suite->test_sides.count)
        items[count++] = (struct item){ABSENT_TEST, rank, compile->test};
    if (covers_backward(compile, side))
        items[count++] =
            (struct item){ABSENT_BACKWARD, rank, search->has_like_logs ? function : NULL};
    return count;
}

/* Also counts the items of a run before in `runs_with`. */
static struct map items_of_run(struct search *search, const struct compared_run *run)
{
    struct map own = {0};
    struct item items[3];
    VEC_EACH (process, run->run.processes)
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            for (size_t i = items_of(search, process, compile, run->side, items); i--;)
                if (++*map_slot(&own, MAP_KEY(items[i])) == 0 && run->side == BEFORE)
                    ++*map_slot(&search->runs_with, MAP_KEY(items[i]));
    return own;
}

/* `present` holds what `run` has. `reported` gains each absence, so that none is listed twice. */
static void find_absences(struct search *search, const struct process *process,
                          const struct compared_run *run, const struct map *present,
                          struct map *reported)
{
    const struct compared_runs *runs = search->runs;
    size_t first = search->found.absences.count;
    bool has_later = false, has_any = false;
    for (size_t index = process->compiles.count; index--;) {
        const struct compile *compile = &process->compiles.items[index];
        const struct function *function = function_of(&runs->functions, compile);
        struct item items[3];
        size_t count = items_of(search, process, compile, BEFORE, items);
        bool is_whole = count > 0, has_function = true;
        for (const struct item *item = items; item < items + count; item++) {
            if (map_get(present, MAP_KEY(*item)) >= 0)
                continue;
            is_whole &= item->kind == ABSENT_BACKWARD;
            /* A function's absence says all about its test and its backward. */
            if (!has_function)
                continue;
            has_function = item->kind != ABSENT_FUNCTION;
            if (map_get(&search->runs_with, MAP_KEY(*item)) + 1 <
                    (int64_t)runs->sides[BEFORE].count ||
                ++*map_slot(reported, MAP_KEY(*item)) > 0)
                continue;
            VEC_PUSH(search->found.absences,
                     (struct absence){item->kind, run, item->subject ? function : NULL,
                                      compile->test, item->rank,
                                      .may_be_last = !has_later || item->kind == ABSENT_BACKWARD ||
                                                     runs->has_baseline_file,
                                      .is_explained = item->kind == ABSENT_TEST
                                                          ? search->suite->regrouped ||
                                                                map_get(&search->in_new_tests,
                                                                        MAP_KEY(function)) >= 0
                                                          : search->has_mended_break});
        }
        has_later |= is_whole && !compile_is_recompile(compile);
        has_any |= is_whole;
    }
    for (size_t i = first; i < search->found.absences.count; i++)
        search->found.absences.items[i].process_is_gone = !has_any;
}

static bool is_only_before(const struct compared_runs *runs, const struct function *function)
{
    return function->last_run < runs->sides[BEFORE].count && !function->is_outside_compiles;
}

/* The tests, or without tests the functions, that set the process up. */
static struct map first_units(const struct compared_runs *runs, const struct run *run,
                              const struct process *process)
{
    struct map units = {0};
    unsigned reached = 0;
    VEC_EACH (compile, process->compiles) {
        const void *unit = shard_unit(runs, compile);
        if (compile_sets_up(run, compile, &reached))
            map_index(&units, MAP_KEY(unit));
    }
    return units;
}

/* What the suite's compiles of one function in one test are like, over all runs. */
struct presence {
    size_t run, runs; /* the last run that has them, and how many do */
    int64_t count, usual_count;
    unsigned state; /* whether they set PyTorch up, and whether they hit the cache */
    bool is_unsteady;
};

struct presences {
    struct map numbers;
    VEC(struct presence) list;
};

static struct presence *presence_of(struct presences *presences, const void *function,
                                    const void *test)
{
    const void *key[] = {function, test};
    size_t index = map_index(&presences->numbers, MAP_KEY(key));
    return index < presences->list.count ? &presences->list.items[index] : VEC_ADD(presences->list);
}

static bool has_uneven_count(const struct presence *presence)
{
    return presence->runs > 1 && presence->count != presence->usual_count;
}

static void count_presence(struct presence *presence, size_t run, unsigned state, bool counts)
{
    if (!presence->runs || presence->run != run) {
        presence->is_unsteady |= has_uneven_count(presence);
        presence->usual_count = presence->count;
        presence->count = 0;
        presence->runs++;
        presence->run = run;
    }
    if (presence->runs == 1 && !presence->count)
        presence->state = state;
    presence->is_unsteady |= presence->state != state;
    presence->count += counts;
}

/* Keys used in place of a test, to note what is true of any of a function's tests. */
static const char RECOMPILED, IN_TEST_ONLY_ON[SIDES];

static struct presences survey_suite(const struct search *search)
{
    const struct compared_runs *runs = search->runs;
    struct presences presences = {0};
    VEC_EACH (run, runs->all) {
        VEC_EACH (process, run->run.processes) {
            struct map firsts = first_units(runs, &run->run, process);
            VEC_EACH (compile, process->compiles) {
                const struct function *function = function_of(&runs->functions, compile);
                const char *test = search->suite->test_sides.count ? compile->test : NULL;
                const void *unit = shard_unit(runs, compile);
                unsigned state = (map_get(&firsts, MAP_KEY(unit)) >= 0) +
                                 2u * (search->suite->redealt && compile_hit_cache(compile));
                count_presence(presence_of(&presences, function, test),
                               (size_t)(run - runs->all.items), state,
                               !compile->resumed_from && compile->time > 0 && !test);
                if (compile_is_recompile(compile))
                    presence_of(&presences, function, &RECOMPILED)->runs = 1;
                if (test_is_only_on(search->suite, test, run->side))
                    presence_of(&presences, function, &IN_TEST_ONLY_ON[run->side])->runs = 1;
            }
            map_free(&firsts);
        }
    }
    return presences;
}

static bool is_like_in_suite(const struct search *search, struct presences *presences,
                             const struct compile *compile, enum side side)
{
    const struct function *function = function_of(&search->runs->functions, compile);
    const char *test = search->suite->test_sides.count ? compile->test : NULL;
    struct presence presence = *presence_of(presences, function, test);
    if (search->suite->redealt)
        return presence.runs == search->runs->all.count && !presence.is_unsteady &&
               !has_uneven_count(&presence) && !presence_of(presences, function, &RECOMPILED)->runs;
    /* A new test can turn another's compile of the function into a recompile. */
    if (presence_of(presences, function, &IN_TEST_ONLY_ON[AFTER])->runs &&
        presence_of(presences, function, &RECOMPILED)->runs)
        return false;
    /* A function that lost one test and gained another had its test renamed. */
    if (test_is_only_on(search->suite, test, side))
        return presence_of(presences, function, &IN_TEST_ONLY_ON[!side])->runs;
    return !presence.is_unsteady || !test;
}

static void find_unlike(struct search *search)
{
    const struct compared_runs *runs = search->runs;
    struct presences presences =
        search->suite->is_suite ? survey_suite(search) : (struct presences){0};
    VEC_EACH (run, runs->all) {
        VEC_EACH (process, run->run.processes) {
            VEC_EACH (compile, process->compiles) {
                /* A mended break moves a function's cost into its caller. Any other function that
                 * went must not pay for one that grew. */
                bool is_gone = !search->has_mended_break && search->has_like_logs &&
                               is_only_before(runs, function_of(&runs->functions, compile));
                if (is_gone || (search->suite->is_suite &&
                                !is_like_in_suite(search, &presences, compile, run->side)))
                    map_index(&search->found.unlike, MAP_KEY(compile));
            }
        }
    }
    map_free(&presences.numbers);
    VEC_FREE(presences.list);
}

/* A hash of the order in which each process compiled the functions that have a counterpart. */
static uint64_t order_of(const struct search *search, const struct run *run)
{
    uint64_t sum = 0;
    VEC_EACH (process, run->processes) {
        uint64_t key[2] = {0};
        VEC_EACH (compile, process->compiles) {
            key[1] = (uintptr_t)function_of(&search->runs->functions, compile);
            if (!test_is_only_on(search->suite, compile->test, AFTER))
                key[0] = str_hash(MAP_KEY(key));
        }
        sum += key[0];
    }
    return sum;
}

struct coverage coverage_compare(const struct compared_runs *runs, const struct suite *suite,
                                 const struct event_difference *breaks)
{
    struct search search = {runs, suite, .has_like_logs = true};
    if (!runs->typical[BEFORE] || runs->benchmark_runs)
        return search.found;
    VEC_EACH (event, breaks->removed)
        search.has_mended_break |= !is_only_before(runs, event->function);
    VEC_EACH (process, runs->typical[AFTER]->run.processes) {
        VEC_EACH (compile, process->compiles) {
            const struct function *function = function_of(&runs->functions, compile);
            if (test_is_only_on(suite, compile->test, AFTER))
                map_index(&search.in_new_tests, MAP_KEY(function));
        }
    }
    uint64_t order = order_of(&search, &runs->all.items[0].run);
    search.found.is_in_order = !runs->has_baseline_file;
    VEC_EACH (run, runs->all) {
        search.has_like_logs &= run->timing == runs->all.items[0].timing;
        search.found.is_in_order &= order_of(&search, &run->run) == order;
    }
    VEC_EACH (run, runs->all) {
        struct map present = items_of_run(&search, run), reported = {0};
        VEC_EACH (process, runs->typical[BEFORE]->run.processes)
            if (run->side == AFTER)
                find_absences(&search, process, run, &present, &reported);
        map_free(&present);
        map_free(&reported);
    }
    find_unlike(&search);
    map_free(&search.runs_with);
    map_free(&search.in_new_tests);
    return search.found;
}

void coverage_free(struct coverage *coverage)
{
    VEC_FREE(coverage->absences);
    map_free(&coverage->unlike);
}
