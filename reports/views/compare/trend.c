/* Many runs in order of time, and what changed at each step. */
#include "reports/views/compare/compare.h"

#include <math.h>

enum {
    GRID_LINES = 4,
    MOST_RUN_LABELS = 25
};

static bool is_step(const struct trend *trend, size_t run)
{
    return VEC_ANY(step, trend->steps, step->run == run);
}

/* In microseconds, or in allocations. */
static int64_t height_of(const struct compared_run *run, enum cost_kind kind)
{
    return MAX(kind == COST_WORK ? run->digest.totals.work : from_seconds(run->digest.seconds), 0);
}

static const char *height_text(struct pool *pool, enum cost_kind kind, double height)
{
    return cost_text(pool, kind, kind == COST_WORK ? height : height / MICROS_PER_SECOND);
}

/* The least of 1, 2 and 5 times a power of ten that is not below `least`. */
static double round_up(double least)
{
    double unit = pow(10, floor(log10(least)));
    return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

/* A run's time stacked by stage, or its work. Adds its stages to `stages`. */
static void add_bars(struct track *column, const struct compared_run *run, enum cost_kind kind,
                     micros *stages)
{
    struct pool *pool = run->run.pool;
    int64_t rest = height_of(run, kind);
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT && kind == COST_TIME; stage++) {
        micros time = run->digest.totals.stages[stage];
        if (time <= 0)
            continue;
        VEC_PUSH(column->bars, (struct bar){.length = time,
                                            .colour = STAGE_KEYS[stage],
                                            .label = pool_format(pool, "%s, %s", run_name(run),
                                                                 stage_label(stage)),
                                            .note = height_text(pool, kind, (double)time)});
        stages[stage] = add_known(stages[stage], time);
        rest -= MIN(time, rest);
    }
    if (rest)
        VEC_PUSH(column->bars, (struct bar){.length = rest,
                                            .colour = kind == COST_WORK ? "compile" : "other",
                                            .label = run_name(run),
                                            .note = height_text(pool, kind, (double)rest)});
}

static void print_columns(struct doc *doc, const struct trend *trend, enum cost_kind kind)
{
    run_vec runs = trend->comparison.runs.all;
    struct pool *pool = runs.items[0].run.pool;
    int64_t most = 0;
    VEC_EACH (run, runs)
        most = MAX(most, height_of(run, kind));
    if (!most)
        return;
    struct chart chart = {0};
    double gap = round_up((double)most / GRID_LINES);
    for (int line = 0; (line - 1) * gap < (double)most; line++)
        VEC_PUSH(chart.scale, (struct phrase){line ? height_text(pool, kind, line * gap) : "0",
                                              .value = line * gap});
    micros stages[STAGE_COUNT] = {0};
    for (size_t i = 0, every = (runs.count - 1) / MOST_RUN_LABELS + 1; i < runs.count; i++) {
        struct track *column = VEC_ADD(chart.tracks);
        column->name = i % every ? NULL : pool_format(pool, "%zu", i + 1);
        if (is_step(trend, i))
            column->mark = (struct phrase){"step", .link = pool_format(pool, "#step-%zu", i + 1)};
        add_bars(column, &runs.items[i], kind, stages);
    }
    legend_add_stages(&chart.legend, stages);
    doc_heading(doc, kind == COST_WORK ? "Work" : "Compile time");
    doc_chart(doc, BLOCK_COLUMNS, &chart);
}

static void print_runs(struct doc *doc, const struct trend *trend)
{
    struct doc_table table = {doc, COLUMNS(NUMBER_COLUMN("run"), TEXT_COLUMN("recorded"),
                                           CUT_COLUMN("name"), NUMBER_COLUMN("work"),
                                           NUMBER_COLUMN("recompiles"), NUMBER_COLUMN("breaks"),
                                           NUMBER_COLUMN("failures"), TEXT_COLUMN(NULL),
                                           NUMBER_COLUMN("time"), TEXT_COLUMN(NULL))};
    run_vec runs = trend->comparison.runs.all;
    double longest = 0;
    VEC_EACH (run, runs)
        longest = MAX(longest, run->digest.seconds);
    VEC_EACH (run, runs) {
        const struct totals *totals = &run->digest.totals;
        struct str day, clock;
        str_cut(str_of(run->run.recorded_at), "T", &day, &clock);
        doc_cell_count(&table, (int64_t)run->index + 1);
        doc_cell(&table, STYLE_PLAIN, "%.*s%s%.*s", STR_ARG(day), day.len ? " " : "",
                 STR_ARG(str_head(clock, strlen("00:00"))));
        doc_cell_text(&table, run_name(run));
        /* A zero stays empty, so that a column of zeros is left out. */
        int64_t counts[] = {totals->work, totals->recompiles, totals->graph_breaks,
                            totals->failures};
        for (size_t at = 0; at < COUNT_OF(counts); at++)
            doc_cell_text(&table,
                          counts[at] > 0 ? count_text(run->run.pool, (double)counts[at]) : NULL);
        doc_cell_text(&table, is_step(trend, run->index) ? "step" : NULL);
        doc_cell_text(&table,
                      run->digest.seconds >= 0 ? seconds_text(run->digest.seconds).text : "?");
        doc_cell_bar(&table, MAX(run->digest.seconds, 0) / longest);
    }
    doc_print_table(&table);
}

void trend_print(struct doc *doc, const struct trend *trend, size_t top)
{
    run_vec runs = trend->comparison.runs.all;
    struct pool *pool = runs.items[0].run.pool;
    size_t steps = trend->steps.count;
    DOC_ADD(doc, BLOCK_TITLE,
            PHRASES({.text = pool_format(
                         pool, "%zu run%s, with %s step%s", runs.count, plural((int64_t)runs.count),
                         steps ? count_text(pool, (double)steps) : "no", steps > 1 ? "s" : "")}));
    if (doc->is_page) {
        print_columns(doc, trend, COST_TIME);
        print_columns(doc, trend, COST_WORK);
        doc_heading(doc, "Runs");
    }
    print_runs(doc, trend);
    VEC_EACH (step, trend->steps) {
        doc_section(doc, pool_format(pool, "step-%zu", step->run + 1), "Step at run %zu (%s)",
                    step->run + 1, run_name(&runs.items[step->run]));
        step_print(doc, &step->difference, top);
    }
}
