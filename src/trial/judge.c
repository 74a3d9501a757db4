#include "trial/judge.h"

#include "base/data/wording.h"

#include <math.h>

const char *const TRIAL_RESULT_KEYS[] = {"kept",    "no-change", "worse",
                                         "crashed", "slower",    "unsafe"};

/* Shares of the work. Only a change as large as the second outweighs a change in the counts, as
 * those also cost time that the clock cannot see. An edit must also save that much. */
static const double NOTICEABLE = 0.05, DECISIVE = 0.10;

/* A time counts as changed beyond the noise of the unchanged program, taken within these shares. */
static const double LEAST_STEP_NOISE = 0.05, MOST_STEP_NOISE = 0.10, LEAST_START_NOISE = 0.2,
                    MOST_START_NOISE = 0.4;

/* Of the compiled operators, the share that an edit must leave compiled. */
static const double LEAST_SHARE = 0.5, LEAST_SHARE_UNTIMED = 0.75;

/* A step must fall by this share to be worth a change. */
static const double STEP_GAIN = 0.10;

enum {
    STEP_RESOLUTION = 2, /* microseconds */
    START_RESOLUTION = MICROS_PER_SECOND,
    SURE_FACTOR = 2, /* a time that changes so many times over is not measured again */
};

enum direction {
    BETTER = -1,
    SAME,
    WORSE
};

struct change {
    enum direction direction;
    double time;        /* what it adds, in microseconds */
    const char *reason; /* of a start that is not the same */
    unsigned doubt;
};

void trial_run_lower(struct trial_run *run, const struct trial_run *repeat, bool cold)
{
    if (repeat->step != UNKNOWN && repeat->step < run->step)
        run->step = run->totals.steps.median = repeat->step;
    if (cold && repeat->start != UNKNOWN && repeat->start < run->start)
        run->start = repeat->start;
}

static double clamp(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

static enum direction compare_times(micros before, micros after, double fall, double rise,
                                    micros resolution)
{
    if (before < 0 || after < 0 || llabs(after - before) <= resolution)
        return SAME;
    double ratio = (double)after / (double)MAX(before, 1);
    return ratio > 1 + rise ? WORSE : ratio < 1 - fall ? BETTER : SAME;
}

static bool is_sure(micros before, micros after)
{
    return MAX(before, after) >= SURE_FACTOR * MIN(before, after);
}

static struct change step_change(struct noise noise, micros before, micros after)
{
    double margin = clamp(noise.step, LEAST_STEP_NOISE, MOST_STEP_NOISE);
    struct change change = {.direction = compare_times(before, after, fmax(margin, STEP_GAIN),
                                                       margin, STEP_RESOLUTION)};
    if (change.direction != SAME)
        change.time = (double)(after - before);
    if (change.direction != SAME && (!is_sure(before, after) || noise.step > MOST_STEP_NOISE))
        change.doubt = change.direction == BETTER ? DOUBT_BEST_STEP : DOUBT_RUN_STEP;
    else if (change.direction == SAME &&
             compare_times(before, after, 1, LEAST_STEP_NOISE, STEP_RESOLUTION) == WORSE)
        change.doubt = DOUBT_RUN_STEP;
    return change;
}

static struct change work_change(struct noise noise, enum change_kind kind,
                                 const struct trial_run *best, const struct trial_run *run)
{
    const struct totals *before = &best->totals, *after = &run->totals;
    int64_t counts =
        after->compiles + after->graph_breaks - before->compiles - before->graph_breaks;
    bool has_clock = before->work > 0 && after->work != UNKNOWN;
    double work = has_clock ? (double)after->work / (double)before->work - 1 : 0;
    double enough = fmax(counts || kind != CHANGE_SETTING ? DECISIVE : NOTICEABLE, 2 * noise.work);
    double time = work * (double)best->start;
    if (work >= enough)
        return (struct change){WORSE, time, .reason = "it takes more work"};
    if (counts < 0 && kind == CHANGE_SETTING)
        return (struct change){BETTER, fmin(time, -1), .reason = "fewer compiles and graph breaks"};
    if (work <= -enough)
        return (struct change){BETTER, time, .reason = "it takes less work"};
    if (counts > 0)
        return (struct change){WORSE, fmax(time, 1), .reason = "more compiles and graph breaks"};
    return (struct change){.direction = SAME};
}

/* Work is exact, but leaves out the C++ and Triton compilers. Time has those, but also noise. */
static struct change start_change(struct noise noise, enum change_kind kind,
                                  const struct trial_run *best, const struct trial_run *run)
{
    struct change work = work_change(noise, kind, best, run);
    double margin = clamp(2 * noise.start, LEAST_START_NOISE, MOST_START_NOISE);
    enum direction time = compare_times(best->start, run->start, margin, margin, START_RESOLUTION);
    double added = (double)(run->start - best->start);
    if (time == SAME || (time == BETTER && work.direction == WORSE))
        return work;
    if (time == work.direction)
        return (struct change){time, added, .reason = work.reason};
    if (time == BETTER)
        return (struct change){BETTER, added, "it starts sooner", DOUBT_BEST_START};
    return (struct change){WORSE, added, "it takes longer to start",
                           kind == CHANGE_AUTOTUNE ? 0 : DOUBT_RUN_START};
}

/* Compiling less would look like a saving. It is allowed for a part, if steps were timed. */
static const char *compiles_too_little(const struct judge *judge, enum change_kind kind,
                                       const struct trial_run *best, const struct trial_run *run)
{
    if (run->given_up > best->given_up || run->totals.compiles <= 0)
        return "less of the program was compiled";
    bool has_steps = best->step != UNKNOWN && run->step != UNKNOWN;
    bool may_be_small = has_steps && (kind == CHANGE_PART || kind == CHANGE_LEAVE_OUT);
    double share = run->compiled_share, stays = share / fmin(best->compiled_share, 1);
    double least = may_be_small ? 0 : has_steps ? LEAST_SHARE : LEAST_SHARE_UNTIMED;
    /* A setting that joins graphs also lets Dynamo drop operators. */
    if (stays == 0 || (kind != CHANGE_SETTING && stays < least))
        return pool_format(judge->pool, "only %.0f%% of the operators stay compiled", 100 * share);
    /* In a longer job, its compiles would go on to the recompile limit. */
    if (kind == CHANGE_STATIC &&
        (!has_steps || run->totals.steps.count < 2 * run->totals.recompiles))
        return "new sizes keep coming, and each is compiled";
    if (kind >= CHANGE_BLOCKS && !has_steps)
        return "its steps could not be timed";
    return NULL;
}

static const char *step_text(const struct judge *judge, const struct trial_run *best,
                             const struct trial_run *run)
{
    return pool_format(judge->pool, "a step takes %.0f%% %s",
                       100 * fabs((double)run->step / (double)MAX(best->step, 1) - 1),
                       run->step > best->step ? "longer" : "less time");
}

/* One of the two gains, and the other loses. */
static struct verdict weigh(const struct judge *judge, enum change_kind kind, struct change start,
                            struct change step, int64_t steps_run, const char *step_reason)
{
    struct pool *pool = judge->pool;
    const char *even = count_text(pool, ceil(fabs(start.time / step.time)));
    unsigned doubt = step.doubt | start.doubt;
    double steps = (double)(judge->job_steps ? judge->job_steps : steps_run);
    bool pays = start.time + steps * step.time < 0;
    if (step.direction == WORSE)
        return (struct verdict){judge->job_steps && pays ? TRIAL_KEPT : TRIAL_SLOWER,
                                pool_format(pool,
                                            "%s, so the shorter start pays only up to %s steps",
                                            step_reason, even),
                                doubt};
    pays |= kind == CHANGE_AUTOTUNE && !judge->job_steps;
    return (struct verdict){
        pays ? TRIAL_KEPT : TRIAL_WORSE,
        pool_format(pool, "%s, which pays for the longer start after %s steps%s", step_reason, even,
                    pays || judge->job_steps ? "" : "; see --job-steps"),
        pays || start.doubt ? doubt : 0};
}

struct verdict trial_judge(const struct judge *judge, enum change_kind kind,
                           const struct trial_run *best, const struct trial_run *run)
{
    if (run->crash)
        return (struct verdict){TRIAL_CRASHED, .reason = run->crash};
    if (run->not_applied)
        return (struct verdict){TRIAL_NO_CHANGE, .reason = run->not_applied};
    if (run->results.outcome == RESULTS_DIFFER)
        return (struct verdict){TRIAL_UNSAFE, .reason = run->results.reason};
    const char *too_little = compiles_too_little(judge, kind, best, run);
    if (too_little)
        return (struct verdict){TRIAL_WORSE, .reason = too_little};

    struct change start = start_change(judge->noise, kind, best, run);
    struct change step = step_change(judge->noise, best->step, run->step);
    const char *step_reason = step_text(judge, best, run);
    if (start.direction * step.direction < 0)
        return weigh(judge, kind, start, step, run->totals.steps.count, step_reason);
    if (step.direction == WORSE)
        return (struct verdict){TRIAL_SLOWER, .reason = step_reason};
    if (step.direction == BETTER && start.direction == SAME)
        return (struct verdict){TRIAL_KEPT, step_reason, step.doubt};
    if (start.direction == BETTER)
        return (struct verdict){TRIAL_KEPT, start.reason,
                                start.doubt | (step.direction == SAME ? step.doubt : 0)};
    if (start.direction == SAME)
        return (struct verdict){TRIAL_NO_CHANGE, .reason = "nothing changed"};
    bool would_be_kept = work_change(judge->noise, kind, best, run).direction == BETTER;
    return (struct verdict){TRIAL_WORSE, start.reason, would_be_kept ? start.doubt : 0};
}

int64_t break_even_steps(struct noise noise, const struct trial_run *run, micros eager_step)
{
    double margin = clamp(noise.step, LEAST_STEP_NOISE, MOST_STEP_NOISE);
    if (run->start < 0 || compare_times(eager_step, run->step, margin, margin, 0) != BETTER)
        return UNKNOWN;
    return (int64_t)ceil((double)run->start / (double)(eager_step - run->step));
}

micros job_time(micros start, micros step, int64_t steps)
{
    return start < 0 || step < 0
               ? UNKNOWN
               : from_seconds(to_seconds(start) + to_seconds(step) * (double)steps);
}
