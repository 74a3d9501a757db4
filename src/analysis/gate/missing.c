/* A run that does less is faster, so these checks ask whether it did all that the baseline did. */
#include "analysis/gate/steps.h"

#include <math.h>

/* A program that always ends with the same error may still have done all its work. */
static bool ends_like_baseline(const struct compared_runs *runs, const struct recording *failed)
{
    const struct recording *known =
        runs->typical[BEFORE] ? runs->typical[BEFORE]->digest.failed : NULL;
    return known && recording_exited(failed) && known->exit_status == failed->exit_status;
}

void judge_exits(const struct gate *gate)
{
    VEC_EACH (run, gate->runs->all) {
        const struct recording *failed = run->digest.failed;
        if (!failed)
            continue;
        const char *message = pool_format(gate->pool, "The program of %s %s", run->path,
                                          recording_ending(gate->pool, failed));
        if (run->side == BEFORE || ends_like_baseline(gate->runs, failed)) {
            verdict_warn(gate->verdict, "%s, so it may not have compiled everything.", message);
            continue;
        }
        double status = failed->exit_status == UNKNOWN ? NAN : (double)failed->exit_status;
        verdict_regress_in(gate->verdict, EXIT_METRIC, "exit status",
                           (struct change){OF_TOTAL, NAN, status, message,
                                           .remedy = "Mend the program, and record it again."});
    }
}

/* A version 1 file has no count of resumes. There, look for a break with no resume after it, in a
 * unit that took less time. */
static bool lacks_resume(const struct unit *before, const struct unit *after)
{
    if (before->resumes == UNKNOWN)
        return after->breaks > after->resumes && 4 * (double)after->time < 3 * (double)before->time;
    return after->breaks &&
           before->resumes - after->resumes > MAX(before->breaks - after->breaks, 0);
}

/* A version 1 file may not show how many of the recompiles are of resume functions. */
static bool lacks_recompile(const struct unit *before, const struct unit *after)
{
    if (before->compiles == UNKNOWN)
        return !before->follows_other_test &&
               unit_site_count(after, SITE_RECOMPILE) < unit_site_count(before, SITE_RECOMPILE);
    return after->compiles < before->compiles;
}

/* What the run lacks of a unit of the baseline, as words to put before its name; or NULL. A cut
 * removes a test's last compiles, so an earlier one that is gone does not count. */
static const char *lacking_part(const struct compared_runs *runs, const struct pair *pair)
{
    const struct unit *before = pair->unit, *after = pair->other ? pair->other->unit : NULL;
    if (!before->function && (before->outside_compiles || !runs->same_timing))
        return NULL;
    if (!after)
        return (pair->result == GONE_WITH_BREAK && before->breaks) ||
                       (pair->result == GONE_BY_ARRANGEMENT && !before->test)
                   ? NULL
                   : "";
    if (!runs->same_timing || pair->result != PAIRED)
        return NULL;
    bool may_be_last = !before->is_followed || pair_has_moved(pair);
    if (may_be_last && lacks_resume(before, after))
        return "the part after a graph break of ";
    if (may_be_last && lacks_recompile(before, after))
        return "a recompile of ";
    /* A hit in the cache leaves the backward nothing to log, and a mended break one fewer. */
    bool has_fewer_graphs = after->compiles + after->resumes < before->compiles + before->resumes;
    return after->backwards < before->backwards && !after->hit_cache &&
                   (!after->backwards || !has_fewer_graphs)
               ? "the backward of "
               : NULL;
}

/* Once tests have changed shards, the tests of a lost shard look like deleted ones. */
static bool may_have_lost_a_shard(const struct compared_run *run)
{
    return run->pairing->is_regrouped &&
           (run->run.recordings.count > 1 ||
            run->digest.shards != run->pairing->digests[BEFORE]->shards);
}

/* A test that a trace lacks was deleted or cut off, and only the trace's length tells which. */
static void require_whole_traces(struct gate *gate, const struct compared_run *run)
{
    bool has_ranks = run->digest.ranks > 1;
    CLEANUP(set_free) struct set tests = {0};
    VEC_EACH (unit, run->digest.units)
        set_add(&tests, MAP_KEYS(unit->test, has_ranks ? unit->rank : UNKNOWN));
    VEC_EACH (pair, run->pairing->sides[BEFORE]) {
        const struct unit *unit = pair->unit;
        if (unit->test && (pair->result == GONE || pair->result == GONE_WITH_BREAK) &&
            !set_has(&tests, MAP_KEYS(unit->test, has_ranks ? unit->rank : UNKNOWN)))
            error_set(&gate->obstacle,
                      "%s lacks %s, and nothing shows that its traces are whole; record it again "
                      "and pass the whole folder, or pass --allow-missing",
                      run->path, unit_label(gate->pool, pair, run->digest.ranks));
    }
}

static struct change describe_missing(const struct verdict *verdict, const struct pair *pair,
                                      const char *part, const struct compared_run *run)
{
    struct pool *pool = verdict->pool;
    const struct unit *unit = pair->unit;
    struct change change = {OF_BENCHMARK, NAN, NAN, .function = unit->function, .test = unit->test};
    if (unit->outside_compiles) {
        change.message = pool_format(pool, "%s has no result", unit->function);
        return change;
    }
    change.scope = OF_FUNCTION;
    change.file = pair->function->file;
    change.line = pair->function->line;
    change.message = pool_format(pool, "The baseline compiles %s%s, and %s does not", part,
                                 unit_label(pool, pair, run->digest.ranks),
                                 verdict->current_runs > 1 ? run->path : "this run");
    change.remedy = "Look for a crash or a lost log. If less is meant to be compiled, pass "
                    "--allow-missing.";
    return change;
}

void judge_missing(struct gate *gate)
{
    struct verdict *verdict = gate->verdict;
    bool allow_missing = gate->options->allow_missing;
    /* What a run of the baseline lacks too, or is reported already. */
    CLEANUP(set_free) struct set excused = {0};
    VEC_EACH (run, gate->runs->all) {
        VEC_EACH (pair, run->pairing->sides[BEFORE]) {
            const char *part = lacking_part(gate->runs, pair);
            bool lost_process = pair->result == GONE && pair->is_process_gone;
            bool fails = !allow_missing &&
                         (!run->digest.ended_well || (lost_process && !pair->may_be_served));
            if (!part || set_has(&excused, MAP_KEY(pair->unit)))
                continue;
            if (fails || run->side == BEFORE)
                set_add(&excused, MAP_KEY(pair->unit));
            if (run->side == BEFORE)
                continue;
            struct change change = describe_missing(verdict, pair, part, run);
            if (fails)
                verdict_regress_in(verdict, MISSING_METRIC, "missing compiles", change);
            else if (!allow_missing && pair->result == GONE &&
                     (lost_process || may_have_lost_a_shard(run)))
                error_set(
                    &gate->obstacle,
                    "%s lacks %s and has other shards, so one may be lost; supply them all, or "
                    "pass --allow-missing",
                    run->path, unit_label(gate->pool, pair, run->digest.ranks));
            else if (*part && (!run->digest.ended_well || str_contains(str_of(part), "backward")))
                verdict_warn(verdict, "%s.", change.message);
            /* A run that is cheaper because it was cut short is no improvement. */
            if (!run->digest.ended_well)
                verdict->improvements.count = 0;
        }
        if (run->side == AFTER && run->digest.may_be_cut && !allow_missing)
            require_whole_traces(gate, run);
    }
}
