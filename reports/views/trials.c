/* What `pt2scope try` found. */
#include "reports/views/views.h"
#include "trial/experiment.h"

#include <inttypes.h>

enum {
    REMAINING_SHOWN = 3
};

static const char *change_text(struct pool *pool, const struct trial_run *before,
                               const struct trial_run *after)
{
    const struct totals *old = &before->totals, *new = &after->totals;
    const char *work =
        new->work == UNKNOWN ? NULL : percent_change(pool, (double)old->work, (double)new->work);
    struct buf text = {0};
    buf_printf(&text,
               "Compiles %" PRId64 " -> %" PRId64 ", graph breaks %" PRId64 " -> %" PRId64
               ", work %s, start %s -> %s",
               old->compiles, new->compiles, old->graph_breaks, new->graph_breaks,
               text_or(work, "unknown"), time_text(before->start).text,
               time_text(after->start).text);
    if (before->step != UNKNOWN && after->step != UNKNOWN)
        buf_printf(&text, ", step %s -> %s", step_time_text(before->step).text,
                   step_time_text(after->step).text);
    else
        buf_puts(&text, ", step not timed");
    if (after->compiled_share < 0.995)
        buf_printf(&text, ", %.0f%% of the operators stay compiled", 100 * after->compiled_share);
    return pool_take(pool, &text);
}

static const char *payoff_text(struct pool *pool, const struct controls *controls,
                               const struct trial_run *run)
{
    int64_t steps = break_even_steps(controls->noise, run, controls->eager_step);
    if (steps != UNKNOWN)
        return pool_format(pool, "compiling pays after %s steps", count_text(pool, (double)steps));
    return "compiling never pays: its step is not clearly faster";
}

static void print_payoff(struct doc *doc, struct pool *pool, const struct controls *controls)
{
    const struct trial_run *run = &controls->first;
    doc_heading(doc, "Does compiling pay?");
    if (controls->eager_problem)
        doc_line(doc, STYLE_PLAIN, "Unknown, for want of an eager run: %s. Starting takes %s.",
                 controls->eager_problem, time_text(run->start).text);
    else if (run->step == UNKNOWN || controls->eager_step == UNKNOWN)
        doc_line(doc, STYLE_PLAIN,
                 "Unknown: the program ran too few steps without a compile to time them. Starting "
                 "takes %s. Let it run longer, so that a change that slows its steps shows too.",
                 time_text(run->start).text);
    else
        doc_line(doc, STYLE_PLAIN,
                 "A step takes %s eagerly and %s compiled, and starting takes %s. So %s.",
                 step_time_text(controls->eager_step).text, step_time_text(run->step).text,
                 time_text(run->start).text, payoff_text(pool, controls, run));
    if (controls->eager_results.outcome == RESULTS_DIFFER)
        doc_line(doc, STYLE_BAD, "The compiled program differs from the eager one: %s.",
                 controls->eager_results.reason);
}

static void print_candidate(struct doc *doc, struct pool *pool, const struct trial *trial)
{
    const struct site *site = trial->edit.site;
    doc_detail(doc, STYLE_FAINT, trial->candidate.finding, 2);
    if (site)
        doc_detail(doc, STYLE_ACCENT,
                   pool_format(pool, "%s, at %s", trial->edit.description,
                               short_place(pool, site->file, site->line)),
                   0);
    for (struct str rest = str_of(trial->python), line; str_next_line(&rest, &line);)
        if (line.len && !str_starts(line, "import ") && !str_starts(line, "from "))
            doc_detail(doc, STYLE_ACCENT, pool_text(pool, line), 0);
}

static void print_trial(struct doc *doc, struct pool *pool, const struct trial *trial)
{
    enum trial_result result = trial->verdict.result;
    bool kept = result == TRIAL_KEPT, is_named = kept || result >= TRIAL_SLOWER;
    doc_item(doc,
             kept                     ? STYLE_GOOD
             : result == TRIAL_UNSAFE ? STYLE_BAD
                                      : STYLE_WARNING,
             is_named ? TRIAL_RESULT_KEYS[result] : "dropped", trial->verdict.reason, 0);
    print_candidate(doc, pool, trial);
    doc_detail(doc, STYLE_PLAIN, trial->moved_break, 2);
    if (!trial->after.crash)
        doc_detail(doc, STYLE_PLAIN, change_text(pool, &trial->before, &trial->after), 0);
}

static void print_edit(struct doc *doc, struct pool *pool, const struct site_edit *edit)
{
    const struct site *site = edit->site;
    const char *place = short_place(pool, site->file, site->line);
    if (edit->ends_indirect_call)
        doc_line(doc, STYLE_STRONG,
                 "%s. Turn off the option that makes %s compile, and write this before %s:",
                 edit->description, text_or(site->library, "that line"), place);
    else
        doc_line(doc, STYLE_STRONG, "%s. Write this %s %s:", edit->description,
                 edit->is_insertion ? "before" : "in place of", place);
    doc_python(doc, edit->python);
}

static void print_kept(struct doc *doc, struct pool *pool, const struct experiment *experiment)
{
    const struct controls *controls = &experiment->controls;
    const struct trials *trials = &experiment->trials;
    const struct results_verdict *results = &trials->after.results;
    doc_heading(doc, "Worth keeping");
    doc_text(doc, STYLE_PLAIN, change_text(pool, &controls->first, &trials->after));
    if (controls->eager_step != UNKNOWN && trials->after.step != UNKNOWN)
        doc_line(doc, STYLE_PLAIN, "With this, %s.", payoff_text(pool, controls, &trials->after));
    if (results->outcome == RESULTS_SAME)
        doc_line(doc, STYLE_PLAIN, "Results: %s.", results->reason);
    else
        doc_line(doc, STYLE_WARNING, "Check the results yourself: %s.", results->reason);
    if (!controls->repeat_results)
        doc_line(doc, STYLE_WARNING, "No run was left to check that the program repeats itself.");
    VEC_EACH (edit, trials->edits)
        print_edit(doc, pool, edit);
    if (trials->block) {
        doc_line(doc, STYLE_STRONG, "Paste this before the first compile:");
        doc_python(doc, trials->block);
    }
}

static void print_trials(struct doc *doc, struct pool *pool, const struct experiment *experiment)
{
    const struct trials *trials = &experiment->trials;
    if (!trials->list.count && !trials->untried.count) {
        doc_heading(doc, "Nothing to try");
        doc_line(doc, STYLE_PLAIN, "No setting, and no other way to compile it, promises a gain.");
        return;
    }
    doc_heading(doc, "Changes");
    VEC_EACH (trial, trials->list)
        print_trial(doc, pool, trial);
    VEC_EACH (trial, trials->untried) {
        doc_item(doc, STYLE_FAINT, "untried", "no runs were left; see --max-runs", 0);
        print_candidate(doc, pool, trial);
    }
    if (trials->block || trials->edits.count)
        print_kept(doc, pool, experiment);
    else
        doc_heading(doc, "No change that was tried is worth keeping");
}

static void print_job(struct doc *doc, struct pool *pool, const struct experiment *experiment)
{
    const struct trial_run *first = &experiment->controls.first, *best = &experiment->trials.after;
    int64_t steps = experiment->job_steps;
    micros eager = job_time(0, experiment->controls.eager_step, steps);
    micros after = job_time(best->start, best->step, steps);
    doc_heading(doc, "A job of %s steps", count_text(pool, (double)steps));
    doc_line(doc, STYLE_PLAIN, "Eagerly: %s. As it is: %s. With what was kept: %s.",
             time_text(eager).text, time_text(job_time(first->start, first->step, steps)).text,
             time_text(after).text);
    if (eager != UNKNOWN && eager < after)
        doc_line(doc, STYLE_STRONG, "It is shortest without compiling. Set TORCHDYNAMO_DISABLE=1.");
}

static void print_warm(struct doc *doc, struct pool *pool, const struct warm_starts *warm)
{
    doc_heading(doc, "Second starts, where the first took %s", time_text(warm->cold).text);
    VEC_EACH (each, warm->list) {
        doc_item(doc,
                 each->problem        ? STYLE_WARNING
                 : each == warm->best ? STYLE_GOOD
                                      : STYLE_PLAIN,
                 each->problem ? "dropped" : pool_format(pool, "%s", time_text(each->start).text),
                 each->recipe->title, 0);
        doc_detail(doc, STYLE_PLAIN, each->problem, 0);
        TEXTS_EACH (miss, each->misses)
            doc_detail(doc, STYLE_FAINT, *miss, 3);
    }
    if (!warm->best) {
        doc_heading(doc, "No recipe shortens the start by a fifth");
        return;
    }
    doc_heading(doc, "Best: %s", warm->best->recipe->title);
    doc_text(doc, STYLE_PLAIN, warm->best->recipe->steps);
    doc_python(doc, warm->best->recipe->python);
}

/* Errors come first: a recompile limit may cost little time, and yet leave code uncompiled. */
static void print_remaining(struct doc *doc, struct pool *pool, const finding_vec *findings)
{
    size_t count = 0;
    for (enum severity severity = SEVERITY_ERROR; severity > SEVERITY_INFO; severity--) {
        VEC_EACH (finding, *findings) {
            if (finding->severity != severity ||
                (severity != SEVERITY_ERROR && finding->cause != UNKNOWN))
                continue;
            if (!count)
                doc_heading(doc, "What remains");
            if (count++ < REMAINING_SHOWN)
                finding_print(doc, pool, finding);
        }
    }
    if (count > REMAINING_SHOWN)
        doc_line(doc, STYLE_FAINT, "%zu more; `--format json` lists them all.",
                 count - REMAINING_SHOWN);
}

void experiment_print(struct doc *doc, struct pool *pool, const struct experiment *experiment)
{
    const struct controls *controls = &experiment->controls;
    if (controls->unrepeatable) {
        doc_heading(doc, "The program does not repeat itself, so nothing was tried");
        doc_line(doc, STYLE_PLAIN, "It ran twice unchanged, and %s.", controls->unrepeatable);
        doc_line(doc, STYLE_REMEDY,
                 "Let every run start from the same files, and seed its own random generators.");
        return;
    }
    print_payoff(doc, pool, controls);
    if (experiment->warm.list.count)
        print_warm(doc, pool, &experiment->warm);
    if (!experiment->is_warm)
        print_trials(doc, pool, experiment);
    if (experiment->job_steps)
        print_job(doc, pool, experiment);
    if (!experiment->is_warm)
        print_remaining(doc, pool, experiment->trials.after.findings);
}
