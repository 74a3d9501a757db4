/* Where a step's time goes: the output of `kernels`, and its part of the summary and the page. */
#include "reports/views/runtime/runtime_view.h"

#include <inttypes.h>

enum {
    MAX_PAGE_ROWS = 3000
};

static struct runtime_view view_of(struct doc *doc, const struct analysis *analysis, size_t top)
{
    const struct runtime_report *report = &analysis->runtime;
    /* Work from before the profile's start would make each step seem longer. */
    bool has_whole_steps =
        report->step.busy_ns * report->step.count > 0.99 * report->totals.busy_ns;
    return (struct runtime_view){.doc = doc,
                                 .pool = analysis->run->pool,
                                 .report = report,
                                 .top = MIN(top, MAX_PAGE_ROWS),
                                 .divisor = has_whole_steps ? report->step.count : 1,
                                 .period =
                                     has_whole_steps ? "in one step" : "in the whole profile"};
}

static void add_share(phrase_vec *figures, struct pool *pool, double part, double whole,
                      const char *noun)
{
    /* Rounding must not turn nearly all into all. */
    double percent = 100 * part / whole;
    if (percent >= 0)
        figure_add(figures, pool_format(pool, "%.0f%%", part < whole ? fmin(percent, 99) : percent),
                   noun, STYLE_PLAIN);
}

static void print_step(const struct runtime_view *view)
{
    const struct step_times *step = &view->report->step;
    if (!(step->busy_ns > 0)) {
        doc_line(view->doc, STYLE_PLAIN, "The profile has no steps that can be counted.");
        return;
    }
    const char *plain = "";
    if (!isnan(step->clock_ns))
        plain = pool_format(view->pool, ", and %s without the profiler",
                            nanoseconds_text(step->clock_ns).text);
    else if (step->likely_ns < 0.95 * step->profiled_ns)
        plain = ", but the profiler slows the host";
    doc_line(view->doc, STYLE_PLAIN, "A step has %s of work. It takes %s in the profile%s.",
             nanoseconds_text(step->busy_ns).text, nanoseconds_text(step->profiled_ns).text, plain);
}

static void print_figures(const struct runtime_view *view)
{
    const struct runtime_totals *totals = &view->report->totals;
    struct pool *pool = view->pool;
    phrase_vec figures = {0};
    struct quantity device_time = nanoseconds_text(totals->device_ns);
    figure_add(&figures, device_time.text, "of work", STYLE_PLAIN);
    figure_add_count(&figures, pool, totals->calls, "call", STYLE_PLAIN);
    add_share(&figures, pool, totals->compiled_ns, totals->device_ns, "compiled");
    if (totals->placed_ns > 0)
        add_share(&figures, pool, totals->placed_ns, totals->device_ns, "with a source line");
    add_share(&figures, pool, totals->window_ns - totals->busy_ns, totals->window_ns,
              "idle in the profile");
    doc_figures(view->doc, &figures);
}

/* On a page the figures are tiles, which come after the section. */
static void print_totals(const struct runtime_view *view)
{
    const struct runtime_report *report = view->report;
    const struct runtime_totals *totals = &report->totals;
    struct pool *pool = view->pool;
    const char *steps = totals->steps > 0 ? pool_format(pool, ", over %" PRId64 " step%s",
                                                        totals->steps, plural(totals->steps))
                                          : "";
    const char *ranks =
        report->ranks.count > 1 ? pool_format(pool, " of %zu ranks", report->ranks.count) : "";
    doc_section(view->doc, "run-time", "Run time on %s%s%s",
                report->first->host_is_device ? "the CPU" : text_or(report->first->device, "a GPU"),
                steps, ranks);
    if (!view->doc->is_page)
        print_figures(view);
    print_step(view);
    if (totals->collective_ns > 0 && !isnan(totals->exposed_ns))
        doc_line(view->doc, STYLE_PLAIN,
                 "Collectives take %s %s, and no compute overlaps %s of that.",
                 nanoseconds_text(totals->collective_ns / view->divisor).text, view->period,
                 nanoseconds_text(totals->exposed_ns / view->divisor).text);
    VEC_EACH (note, report->notes)
        doc_text(view->doc, STYLE_FAINT, *note);
    if (view->doc->is_page)
        print_figures(view);
}

void kernels_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    const struct runtime_view view = view_of(doc, analysis, top);
    print_totals(&view);
    runtime_tables_print(&view);
    CLEANUP(vec_free)
    finding_vec findings = findings_select(&analysis->findings, finding_is_of_run_time);
    if (findings.count)
        doc_section(doc, "findings", "Findings, by the time that they cost each step");
    VEC_EACH (finding, findings)
        finding_print(doc, view.pool, finding);
    damage_print(doc, analysis->run);
}

void runtime_sections_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    if (!analysis->runtime.first)
        return;
    const struct runtime_view view = view_of(doc, analysis, top);
    print_totals(&view);
    if (doc->is_page) {
        step_timeline_print(&view);
        runtime_tables_print(&view);
        estimate_plot_print(&view);
    } else {
        timed_kernels_print(&view);
        timed_lines_print(&view);
        doc_line(doc, STYLE_FAINT,
                 "`pt2scope kernels` also has graphs, idle time, estimates, and all the findings "
                 "about them.");
    }
}
