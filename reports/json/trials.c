#include "reports/json/trials.h"

#include "reports/json/findings.h"

static void put_change(struct json *json, const struct totals *before, const struct totals *after)
{
    json_put_object(json, "before", &TOTALS_SCHEMA, before);
    json_put_object(json, "after", &TOTALS_SCHEMA, after);
}

static void open_fix(struct json *json, const char *python, const char *finding)
{
    json_open(json, NULL, '{');
    json_put_text(json, "python", python);
    json_put_text(json, "finding", finding);
}

void trials_write_json(struct buf *out, const struct trials *trials)
{
    struct json json = {.out = out, .lines_to_depth = 3};
    json_open_document(&json, "pt2scope-try", 1);
    put_change(&json, &trials->before, &trials->after);
    json_open(&json, "trials", '[');
    VEC_EACH (trial, trials->list) {
        open_fix(&json, trial->python, trial->finding);
        json_put_text(&json, "result", TRIAL_RESULT_KEYS[trial->result]);
        json_put_text(&json, "reason", trial->reason);
        json_put_flag(&json, "output_changed", trial->output_changed);
        put_change(&json, &trial->before, &trial->after);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "untried", '[');
    VEC_EACH (fix, trials->untried) {
        open_fix(&json, fix->python, fix->finding);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    fix_write_json(&json, trials->block);
    json_close(&json, '}');
}
