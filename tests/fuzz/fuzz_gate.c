/* Judges runs, and makes their baseline, diff and trend. Form feeds part the runs, and the first
 * half is the baseline. */
#include "tests/fuzz/fuzz.h"

#include "analysis/gate/gate.h"
#include "parsers/load.h"
#include "reports/check/verdict.h"
#include "reports/json/json.h"
#include "reports/render/html.h"
#include "reports/render/text.h"

static void render(const struct verdict *verdict, const struct compared_runs *runs)
{
    struct buf out = {0};
    verdict_print(&(struct doc){.render = render_text, .out = &out, .width = 40}, verdict, runs);
    verdict_write_json(&out, verdict);
    verdict_write_junit(&out, verdict);
    verdict_write_github(&out, verdict, "/");
    struct doc page = html_begin_page(&out, "check");
    verdict_print(&page, verdict, runs);
    struct difference difference = difference_of(runs->all.items, VEC_LAST(runs->all));
    difference_print(&(struct doc){.render = render_text, .out = &out, .width = 40}, &difference,
                     2);
    difference_write_json(&out, &difference, NULL);
    difference_print(&page, &difference, 2);
    difference_timelines_print(&page, &difference);
    difference_free(&difference);
    if (memchr(out.data, '\033', out.len))
        abort();
    buf_free(&out);
}

static bool load(struct run *run, struct str text, unsigned needs)
{
    struct stream *stream = stream_from_memory(text, SIZE_MAX);
    bool loaded =
        load_stream(run, "run", stream, &(struct load_options){.needs = needs, .threads = 1},
                    &(struct error){0});
    stream_close(stream);
    return loaded;
}

static void update(run_vec runs)
{
    struct comparison comparison = compare_runs(runs, FOR_VERDICT);
    struct verdict verdict = verdict_create(comparison.runs.pool, "budgets");
    if (require_fit_for_file(&comparison.runs, &(struct error){0}) &&
        !baseline_still_holds(&comparison, &verdict)) {
        struct digest baseline = baseline_update(&comparison, &verdict, "/");
        struct buf out = {0};
        baseline_write(&out, &baseline);
        buf_free(&out);
        schema_free(&DIGEST_SCHEMA, &baseline);
    }
    verdict_free(&verdict);
    comparison_free(&comparison);
}

static void follow_trend(run_vec runs)
{
    VEC_EACH (run, runs)
        run->side = AFTER;
    struct trend trend = trend_of(runs);
    struct buf out = {0};
    trend_print(&(struct doc){.render = render_text, .out = &out}, &trend, 2);
    trend_write_json(&out, &trend);
    struct doc page = html_begin_page(&out, "trend");
    trend_print(&page, &trend, 2);
    buf_free(&out);
    trend_free(&trend);
}

static void judge(run_vec runs)
{
    struct gate_options options = GATE_DEFAULTS;
    options.limits.min_runs = 2;
    options.max_time = 1;
    options.max_recompiles = options.max_breaks = 1;
    options.max_damage = INT32_MAX;
    struct comparison comparison = compare_runs(runs, FOR_VERDICT);
    struct verdict verdict = verdict_create(comparison.runs.pool, "budgets");
    struct error error = {0};
    if (gate_judge(&verdict, &comparison, &options, &error) == error_is_set(&error))
        abort();
    render(&verdict, &comparison.runs);
    verdict_free(&verdict);
    comparison_free(&comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool *pool = pool_create();
    run_vec runs = {0};
    bool loaded = size > 0;
    for (struct str rest = {(const char *)data, size}, text; loaded && rest.len;) {
        str_cut(rest, "\f", &text, &rest);
        VEC_PUSH(runs, (struct compared_run){"run", {.pool = pool}, .side = AFTER});
        loaded = load(&VEC_LAST(runs)->run, text,
                      runs.count == 1 && rest.len ? NEED_ALL | NEED_BASELINE : NEED_ALL);
    }
    for (size_t i = 0; i < runs.count / 2; i++)
        runs.items[i].side = BEFORE;
    if (loaded) {
        judge(runs);
        update(runs);
        follow_trend(runs);
    }
    run_vec_free(&runs);
    pool_destroy(pool);
    return 0;
}
