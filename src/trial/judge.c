#include "trial/judge.h"

const char *const TRIAL_RESULT_KEYS[] = {"kept", "no-change", "worse", "crashed"};

/* Shares of the work. Identical runs differ by far less than the first. Only a change as large as
 * the second outweighs a change in the counts, as those also cost time that the clock cannot see.
 */
static const double NOTICEABLE = 0.02, DECISIVE = 0.10;

static enum trial_result conclude(struct trial *trial, enum trial_result result, const char *reason)
{
    trial->reason = reason;
    return trial->result = result;
}

/* Wall time is never consulted: one run of it says nothing on a busy machine. */
enum trial_result trial_judge(struct trial *trial, const struct trial_run *best,
                              const struct trial_run *run)
{
    const struct totals *before = &best->totals, *after = &run->totals;
    if (run->crash)
        return conclude(trial, TRIAL_CRASHED, run->crash);
    /* It would look like a saving. */
    if (run->given_up > best->given_up || after->compiles <= 0)
        return conclude(trial, TRIAL_WORSE, "less of the program was compiled");

    int64_t counts =
        after->compiles + after->graph_breaks - before->compiles - before->graph_breaks;
    bool has_clock = before->work > 0 && after->work != UNKNOWN;
    double work = has_clock ? (double)after->work / (double)before->work - 1 : 0;
    double enough = counts ? DECISIVE : NOTICEABLE;
    if (work >= enough)
        return conclude(trial, TRIAL_WORSE, "it takes more work");
    if (counts < 0)
        return conclude(trial, TRIAL_KEPT, "fewer compiles and graph breaks");
    if (work <= -enough)
        return conclude(trial, TRIAL_KEPT, "it takes less work");
    return counts ? conclude(trial, TRIAL_WORSE, "more compiles and graph breaks")
                  : conclude(trial, TRIAL_NO_CHANGE, "nothing changed");
}
