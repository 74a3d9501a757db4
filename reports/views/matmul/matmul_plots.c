/* A page's plots of matmuls: rooflines, and estimates against real times. */
#include "reports/views/matmul/matmul_view.h"

enum {
    HEAVIEST_NAMED = 3
};

/* Shapes come with the most FLOPs first, so the first few get names, as do those that stand out. */
static void add_point(struct scatter *plot, const struct matmul_view *view,
                      const struct shape *shape, struct point point)
{
    if (!(point.x > 0 && point.y > 0))
        return;
    struct str name = str_of(shape->matmul.key);
    str_eat(&name, "aten.");
    point.name = point.stands_out || plot->points.count < HEAVIEST_NAMED ? name.ptr : NULL;
    point.tooltip =
        plot->in_nanoseconds
            ? pool_format(view->pool, "%s: %s against %s", shape->matmul.key,
                          nanoseconds_text(point.y).text, nanoseconds_text(point.x).text)
            : pool_format(view->pool, "%s: %s", shape->matmul.key,
                          scaled_text(point.y, "FLOP/s").text);
    VEC_PUSH(plot->points, point);
}

/* Adds the shape, and the roof of its dtype if the plot lacks it. */
static void add_to_roofline(struct scatter *plot, const struct matmul_view *view,
                            const struct shape *shape, double time_ns, struct guide roof,
                            bool stands_out)
{
    add_point(plot, view, shape,
              (struct point){shape->flops / shape->bytes, shape->flops / time_ns * 1e9,
                             .stands_out = stands_out});
    if (!(time_ns > 0 && roof.slope > 0 && roof.ceiling > 0))
        return;
    const char *dtype = text_or(shape->matmul.dtype, "float32");
    VEC_EACH (known, plot->guides) {
        if (known->ceiling != roof.ceiling)
            continue;
        if (!str_contains(str_of(known->label), pool_format(view->pool, " %s", dtype)))
            known->label = pool_format(view->pool, "%s, %s", known->label, dtype);
        return;
    }
    roof.label = pool_format(view->pool, "%s: %s", scaled_text(roof.ceiling, "FLOP/s").text, dtype);
    VEC_PUSH(plot->guides, roof);
}

static void print_rooflines(const struct matmul_view *view)
{
    const struct matmul_report *report = view->report;
    struct scatter device = {.x_title = "FLOPs for each byte", .y_title = "FLOP/s"},
                   machine = device;
    bool has_estimates = VEC_ANY(shape, report->shapes, shape->matmul.estimate_ns > 0);
    VEC_EACH (shape, report->shapes) {
        if (report->device.choice != DEVICE_NONE)
            add_to_roofline(
                &device, view, shape,
                has_estimates ? shape->matmul.estimate_ns : shape->roofline_ns,
                (struct guide){NULL, report->device.bandwidth_gbs * 1e9, shape->peak_tflops * 1e12},
                shape->implausible);
        if (report->machine.backend)
            add_to_roofline(&machine, view, shape, shape->replay.median_ns,
                            (struct guide){NULL, report->machine.bandwidth_gbs * 1e9,
                                           shape->replay.peak_gflops * 1e9},
                            !shape->replay.verified);
    }
    device.title =
        pool_format(view->pool, "%s on the roofline of %s", has_estimates ? "Estimates" : "Shapes",
                    text_or(report->device.name, "your figures"));
    device.caption = pool_format(
        view->pool,
        "Memory limits the shapes under the slope, and compute those under the flat part.%s",
        has_estimates
            ? " An estimate belongs on the line, and red ones are implausibly far from it."
            : "");
    machine.title = pool_format(view->pool, "Replay on the roofline of %s",
                                text_or(report->machine.label, "another machine"));
    machine.caption = "The peak and the bandwidth were measured there. A shape that fits in a "
                      "cache can be above the slope.";
    doc_scatter(view->doc, "device-roofline", &device);
    doc_scatter(view->doc, "machine-roofline", &machine);
}

static void print_pairs(const struct matmul_view *view, const char *id, struct scatter plot,
                        const struct validation *validation)
{
    bool is_scaled = !validation->is_absolute && validation->agreement.scale > 0;
    double scale = is_scaled ? validation->agreement.scale : 1;
    plot.y_title = "Measured";
    plot.in_nanoseconds = true;
    VEC_PUSH(plot.guides,
             (struct guide){is_scaled ? pool_format(view->pool, "%sx", number_text(scale).text)
                                      : "equal",
                            .slope = scale});
    VEC_EACH (shape, view->report->shapes) {
        struct timing_pair pair = validation->pair_of(shape);
        bool stands_out =
            is_scaled ? is_outlier(validation, shape) : is_misestimated(validation, shape);
        add_point(&plot, view, shape,
                  (struct point){pair.estimated, pair.measured, .stands_out = stands_out});
    }
    doc_scatter(view->doc, id, &plot);
}

static struct timing_pair predicted_pair(const struct shape *shape)
{
    return (struct timing_pair){.estimated = shape->replay.predicted_ns,
                                .measured = shape->replay.median_ns};
}

void matmul_plots_print(const struct matmul_view *view)
{
    const struct matmul_report *report = view->report;
    struct scatter own = {.title = "Estimates against your own times",
                          .caption = "Red ones are over 3x off the line.",
                          .x_title = "Logged estimate"},
                   replayed = own;
    replayed.title = "Estimates against the replay";
    if (report->device.choice != DEVICE_NONE || report->machine.backend ||
        report->with_measured.agreement.pairs)
        doc_section(view->doc, "matmul-plots", "Matmuls against their limits and times");
    print_rooflines(view);
    if (report->with_measured.agreement.pairs)
        print_pairs(view, "estimate-measured", own, &report->with_measured);
    if (!report->machine.backend) {
        DOC_ADD(view->doc, BLOCK_LINE,
                PHRASES({.text = "pt2scope report --replay", .style = STYLE_FAINT, .is_code = true},
                        {.text = " also times these shapes, and ", .style = STYLE_FAINT},
                        {.text = "--backend torch", .style = STYLE_FAINT, .is_code = true},
                        {.text = " does so on your GPU.", .style = STYLE_FAINT}));
        return;
    }
    print_pairs(view, "estimate-replayed", replayed, &report->with_replay);
    struct scatter predicted = {
        .title = "Inductor's formula against the replay",
        .caption = "The formula, with the peak and the bandwidth that the replay measured.",
        .x_title = "Predicted"};
    print_pairs(view, "predicted-replayed", predicted,
                &(struct validation){.pair_of = predicted_pair});
}
