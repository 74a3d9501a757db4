/* What ended the program, where compiling is to blame. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

static enum advice_id advice_for(const struct crash *crash)
{
    return crash->kind == CRASH_OUTPUT_OVERWRITTEN && crash->is_under_generate
               ? ADVICE_CRASH_GENERATE_OVERWRITTEN
               : advice_for_cause(ADVICE_CRASH_OTHER, crash->kind);
}

static void describe(struct finding *finding, struct pool *pool, const struct process *process,
                     const struct crash *crash)
{
    enum advice_id advice = advice_for(crash);
    finding->message =
        pool_format(pool, "The program %s because %s",
                    finding->is_crash ? "failed" : "caught an error", advice_row(advice)->title);
    finding_add_detail(finding, pool, crash->error);
    if (crash->origin.file)
        finding_format_detail(finding, pool, "The tensor was made at %s.",
                              short_place(pool, crash->origin.file, crash->origin.line));
    finding_advise(finding, pool, advice, NULL);
    finding_offer_fix(finding, pool, advice, process, NULL);
}

/* A compile error that is not suppressed is the last compile of its process. */
static void mark_raised_failures(finding_vec *findings)
{
    VEC_EACH (finding, *findings) {
        bool is_failure = finding->kind == FINDING_FAILURE && finding->cause == UNKNOWN;
        VEC_EACH (where, finding->compiles)
            finding->is_crash |= where->compile == VEC_LAST(where->process->compiles) &&
                                 (is_failure || (finding->kind == FINDING_RECOMPILE_LIMIT &&
                                                 where->compile->failure.is_at_limit));
    }
}

void find_crashes(struct finder *finder)
{
    const struct run *run = finder->run;
    bool has_failed = VEC_ANY(recording, run->recordings, recording_failed(recording));
    VEC_EACH (process, run->processes) {
        VEC_EACH (crash, process->crashes) {
            struct finding *finding = finder_group(
                finder, FINDING_FAILURE, advice_row(advice_for(crash))->key, crash->where);
            finding->is_crash = has_failed || !run->recordings.count;
            if (!finding->count)
                describe(finding, run->pool, process, crash);
            finding_count(finding, (struct compile_ref){0}, UNKNOWN);
        }
    }
    if (has_failed && !VEC_ANY(process, run->processes, process->crashes.count))
        mark_raised_failures(finder->findings);
}
