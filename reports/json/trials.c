#include "reports/json/json.h"
#include "trial/experiment.h"

static void put_change(struct json *json, const struct trial_run *before,
                       const struct trial_run *after)
{
    json_put_object(json, "before", &TOTALS_SCHEMA, &before->totals);
    json_put_object(json, "after", &TOTALS_SCHEMA, &after->totals);
    json_open(json, "start_s", '{');
    json_put_seconds(json, "before", before->start);
    json_put_seconds(json, "after", after->start);
    json_close(json, '}');
    json_put_number(json, "compiled_share", after->compiled_share);
}

static void put_results(struct json *json, const struct results_verdict *results)
{
    json_open(json, "results", '{');
    if (results->outcome == RESULTS_UNKNOWN)
        json_put_text(json, "same", NULL);
    else
        json_put_flag(json, "same", results->outcome == RESULTS_SAME);
    json_put_text(json, "reason", results->reason);
    json_put_number(json, "difference", results->difference);
    json_close(json, '}');
}

static void put_edit(struct json *json, const char *key, const struct site_edit *edit)
{
    json_open(json, key, '{');
    json_put_text(json, "description", edit->description);
    json_put_text(json, "file", edit->site->file);
    json_put_line(json, "line", edit->site->line);
    json_put_line(json, "end_line", edit->site->end_line);
    json_put_text(json, "python", edit->python);
    json_put_flag(json, "replaces", !edit->is_insertion);
    json_put_flag(json, "turn_off_library_compile", edit->ends_indirect_call);
    json_close(json, '}');
}

static void put_candidate(struct json *json, const struct trial *trial)
{
    json_put_text(json, "python", text_or(trial->python, ""));
    json_put_text(json, "finding", trial->candidate.finding);
    if (trial->edit.site)
        put_edit(json, "edit", &trial->edit);
}

static void put_trial(struct json *json, const struct trial *trial)
{
    put_candidate(json, trial);
    json_put_text(json, "result", TRIAL_RESULT_KEYS[trial->verdict.result]);
    json_put_text(json, "reason", trial->verdict.reason);
    json_put_text(json, "moved_break", trial->moved_break);
    json_put_flag(json, "output_changed", trial->after.output_hash != trial->before.output_hash);
    put_results(json, &trial->after.results);
    json_put_seconds(json, "step_s", trial->after.step);
    put_change(json, &trial->before, &trial->after);
}

static void put_payoff(struct json *json, const struct experiment *experiment)
{
    const struct controls *controls = &experiment->controls;
    const struct trial_run *before = &controls->first, *after = &experiment->trials.after;
    json_open(json, "eager", '{');
    json_put_seconds(json, "step_s", controls->eager_step);
    json_put_text(json, "problem", controls->eager_problem);
    put_results(json, &controls->eager_results);
    json_close(json, '}');
    json_put_count(json, "break_even_steps",
                   break_even_steps(controls->noise, before, controls->eager_step));
    json_put_count(json, "break_even_steps_after",
                   break_even_steps(controls->noise, after, controls->eager_step));
    int64_t steps = experiment->job_steps;
    if (!steps)
        return;
    json_open(json, "job", '{');
    json_put_count(json, "steps", steps);
    json_put_seconds(json, "eager_s", job_time(0, controls->eager_step, steps));
    json_put_seconds(json, "before_s", job_time(before->start, before->step, steps));
    json_put_seconds(json, "after_s", job_time(after->start, after->step, steps));
    json_close(json, '}');
}

static void put_warm(struct json *json, const struct warm_starts *warm)
{
    json_open(json, "warm", '{');
    json_put_seconds(json, "cold_s", warm->list.count ? warm->cold : UNKNOWN);
    json_put_text(json, "best", warm->best ? warm->best->recipe->key : NULL);
    JSON_OBJECTS_EACH (json, "starts", each, warm->list) {
        json_put_text(json, "name", each->recipe->key);
        json_put_seconds(json, "start_s", each->start);
        json_put_text(json, "problem", each->problem);
        json_put_texts(json, "misses", each->misses ? each->misses->items : NULL,
                       texts_count(each->misses));
        json_put_text(json, "recipe", each->recipe->steps);
        json_put_text(json, "python", each->recipe->python);
    }
    json_close(json, '}');
}

void experiment_write_json(struct buf *out, const struct experiment *experiment)
{
    const struct trials *trials = &experiment->trials;
    struct json json = {.out = out, .lines_to_depth = 3};
    json_open_document(&json, "pt2scope-try", 1);
    json_put_text(&json, "unrepeatable", experiment->controls.unrepeatable);
    put_payoff(&json, experiment);
    put_change(&json, &experiment->controls.first, &trials->after);
    JSON_OBJECTS_EACH (&json, "trials", trial, trials->list)
        put_trial(&json, trial);
    JSON_OBJECTS_EACH (&json, "untried", trial, trials->untried)
        put_candidate(&json, trial);
    put_fix(&json, trials->block);
    json_open(&json, "edits", '[');
    VEC_EACH (edit, trials->edits)
        put_edit(&json, NULL, edit);
    json_close(&json, ']');
    if (experiment->is_warm)
        put_warm(&json, &experiment->warm);
    put_findings(&json, "remaining", trials->after.findings);
    json_close(&json, '}');
}
