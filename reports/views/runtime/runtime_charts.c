#include "reports/views/runtime/runtime_view.h"

enum {
    MAX_POINTS = 600
};

void step_timeline_print(const struct runtime_view *view)
{
    const struct profile *profile = view->report->first;
    if (!profile->timeline.count)
        return;
    struct chart chart = {0};
    CLEANUP(map_free) struct map tracks = {0};
    CLEANUP(set_free) struct set categories = {0};
    VEC_EACH (bar, profile->timeline) {
        struct track *track =
            VEC_ENTRY(chart.tracks, &tracks, str_of(bar->lane), {.name = bar->lane});
        const char *label =
            bar->events > 1 ? pool_format(view->pool, "%zu short events", bar->events) : bar->name;
        VEC_PUSH(track->bars, (struct bar){.start = (int64_t)bar->start_ns,
                                           .length = (int64_t)bar->duration_ns,
                                           .colour = bar->category,
                                           .label = label});
        if (set_add(&categories, str_of(bar->category)))
            VEC_PUSH(chart.legend, (struct phrase){bar->category, .colour = bar->category});
    }
    doc_section(view->doc, "step-timeline", "%s%s",
                profile->steps > 0 ? "One step" : "The profile's timeline",
                view->report->ranks.count > 1 ? ", of the first rank" : "");
    doc_chart(view->doc, BLOCK_TIMELINE, &chart);
}

void estimate_plot_print(const struct runtime_view *view)
{
    struct scatter plot = {.title = "Each kernel's estimate against its time",
                           .caption = "Red ones take 10 us or more, and are over 3x off the line.",
                           .x_title = "Inductor's estimate",
                           .y_title = "Measured",
                           .in_nanoseconds = true};
    VEC_PUSH(plot.guides, (struct guide){"equal", .slope = 1});
    VEC_EACH (row, view->report->kernels) {
        const struct timed_kernel *kernel = &row->timed;
        if (!(kernel->estimate_ns > 0 && kernel->op_ns > 0) || plot.points.count == MAX_POINTS)
            continue;
        VEC_PUSH(plot.points,
                 (struct point){kernel->estimate_ns, kernel->op_ns,
                                .tooltip = pool_format(view->pool, "%s: %s against %s",
                                                       kernel_title(view->pool, kernel),
                                                       nanoseconds_text(kernel->op_ns).text,
                                                       nanoseconds_text(kernel->estimate_ns).text),
                                .stands_out = kernel_is_misestimated(kernel)});
    }
    doc_scatter(view->doc, "kernel-estimate-plot", &plot);
}
