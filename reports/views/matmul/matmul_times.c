/* Measured and replayed times, beside the estimates. */
#include "reports/views/matmul/matmul_view.h"

#include <inttypes.h>

/* On the estimates' own device a time is judged by its estimate, and elsewhere by the typical
 * ratio. Returns how many are far off. */
static size_t print_outliers(const struct matmul_view *view, const struct validation *validation)
{
    const struct agreement *agreement = &validation->agreement;
    bool is_absolute = validation->is_absolute;
    size_t count = 0;
    VEC_EACH (shape, view->report->shapes) {
        struct timing_pair pair = validation->pair_of(shape);
        bool is_off =
            is_absolute ? is_misestimated(validation, shape) : is_outlier(validation, shape);
        if (!is_off || count++ >= view->top)
            continue;
        double ratio =
            is_absolute ? pair.measured / pair.estimated : agreement_residual(agreement, pair);
        bool is_launch = is_absolute && ratio > 1 && shape->bottleneck.bound == BOUND_LAUNCH;
        doc_line(view->doc, STYLE_WARNING, "%s: #%zu %s is %sx %s than %s%s.",
                 is_absolute ? "Misestimated" : "Outlier", shape_number(view, shape),
                 shape->matmul.key, number_text(fmax(ratio, 1 / ratio)).text,
                 ratio > 1 ? "slower" : "faster",
                 is_absolute ? "its estimate" : "that scale predicts",
                 is_launch ? ", which leaves out the launch" : "");
    }
    return count;
}

static void print_agreement(const struct matmul_view *view, const struct validation *validation)
{
    const struct agreement *agreement = &validation->agreement;
    if (!agreement->pairs)
        return;
    const char *correlation =
        isnan(agreement->rank_correlation)
            ? pool_format(view->pool, "; a rank correlation takes %d that differ", MIN_RANKED_PAIRS)
            : pool_format(view->pool, ", with a rank correlation of %.2f",
                          agreement->rank_correlation);
    doc_line(view->doc, STYLE_PLAIN,
             "Over %zu shape%s, these times are typically %sx the estimates%s.", agreement->pairs,
             plural((int64_t)agreement->pairs), number_text(agreement->scale).text, correlation);
    size_t wrong = print_outliers(view, validation);
    if (validation->is_absolute)
        doc_line(
            view->doc, wrong ? STYLE_PLAIN : STYLE_GOOD,
            "This is the device that the estimates are for: %zu of %zu are within %dx of the time.",
            agreement->pairs - wrong, agreement->pairs, OUTLIER_FACTOR);
    else if (!wrong && agreement->pairs >= MIN_RANKED_PAIRS)
        doc_line(view->doc, STYLE_GOOD, "After that scale, none is off by more than %dx.",
                 OUTLIER_FACTOR);
}

static void print_measured(const struct matmul_view *view)
{
    struct doc_table table = {view->doc, COLUMNS(IDENTITY_COLUMNS, NUMBER_COLUMN("Estimate"),
                                                 NUMBER_COLUMN("Measured"), NUMBER_COLUMN("Ratio"),
                                                 CUT_COLUMN("By"))};
    VEC_EACH_FIRST (shape, view->report->shapes, view->top) {
        const struct measurement *measured = shape->measured;
        if (!measured || measured->shape.source == MATMUL_FROM_REPLAY)
            continue;
        add_identity(&table, shape_number(view, shape), shape->matmul.key);
        doc_cell_nanoseconds(&table, shape->matmul.estimate_ns);
        doc_cell_nanoseconds(&table, measured->time_ns);
        add_ratio(&table, measured->time_ns / shape->matmul.estimate_ns, false);
        if (measured->shape.source == MATMUL_FROM_AUTOTUNE)
            doc_cell(&table, STYLE_FAINT, "autotuning, %s", text_or(measured->kernel, "?"));
        else
            doc_cell(&table, STYLE_FAINT, "profiler, %s",
                     measured->host_side ? "CPU" : text_or(measured->kernel, "GPU"));
    }
    if (doc_table_section(&table, "measured", "Measured: what your own device took"))
        print_agreement(view, &view->report->with_measured);
}

static void add_replay(struct doc_table *table, const struct matmul_view *view,
                       const struct shape *shape)
{
    const struct replay_result *replay = &shape->replay;
    add_identity(table, shape_number(view, shape), shape->matmul.key);
    doc_cell(table, STYLE_PLAIN, "%s%s", replay->extrapolated ? "~" : "",
             nanoseconds_text(replay->median_ns).text)
        ->value = replay->median_ns;
    doc_cell_nanoseconds(table, replay->best_ns);
    if (isnan(replay->spread))
        doc_cell_text(table, "?");
    else
        doc_cell(table, STYLE_PLAIN, "%.0f%%", 100 * replay->spread);
    doc_cell_text(table, number_text(shape->flops / replay->median_ns).text);
    doc_cell_nanoseconds(table, replay->predicted_ns);
    add_ratio(table, replay->median_ns / replay->predicted_ns, false);
    doc_cell_nanoseconds(table, shape->matmul.estimate_ns);
    doc_cell_text(table, replay->kernel)->style = STYLE_FAINT;
}

static void print_replay_remarks(const struct matmul_view *view)
{
    size_t verified = 0, skipped = 0;
    bool assumed_float32 = false;
    VEC_EACH (shape, view->report->shapes) {
        const struct replay_result *replay = &shape->replay;
        size_t number = shape_number(view, shape);
        bool shown = number <= view->top;
        verified += replay->verified;
        skipped += replay->skipped != NULL;
        if (replay->skipped && shown)
            doc_line(view->doc, STYLE_WARNING, "#%zu is skipped: %s.", number, replay->skipped);
        if (!replay->skipped && !replay->verified)
            doc_line(view->doc, STYLE_BAD, "#%zu gave a wrong product.", number);
        if (replay->extrapolated && shown)
            doc_line(view->doc, STYLE_FAINT,
                     "#%zu is extrapolated from batch=%" PRId64 ", m=%" PRId64 ", n=%" PRId64
                     ", k=%" PRId64 ".",
                     number, replay->timed[0], replay->timed[1], replay->timed[2],
                     replay->timed[3]);
        if (replay->skipped || text_equal(replay->dtype, shape->matmul.dtype))
            continue;
        if (!shape->matmul.dtype && text_equal(replay->dtype, "float32"))
            assumed_float32 = true;
        else if (shown)
            doc_line(view->doc, STYLE_FAINT, "#%zu ran as %s.", number,
                     text_or(replay->dtype, "?"));
    }
    if (assumed_float32)
        doc_line(view->doc, STYLE_FAINT, "Shapes whose dtype nothing gives ran as float32.");
    doc_line(view->doc, STYLE_PLAIN, "%zu product%s verified and %zu skipped, in %.1f s.", verified,
             plural((int64_t)verified), skipped, view->report->machine.elapsed_s);
}

/* A busy machine makes outliers that are no fault of the estimates. */
static void print_noise(const struct matmul_view *view)
{
    const double most_over_best = 1.5;
    int64_t noisy = VEC_SUM(int64_t, shape, view->report->shapes,
                            shape->replay.verified &&
                                (isnan(shape->replay.spread) ||
                                 shape->replay.median_ns > most_over_best * shape->replay.best_ns));
    if (noisy)
        doc_line(view->doc, STYLE_WARNING,
                 "The times of %" PRId64 " shape%s are unsure, with few samples or a median far "
                 "above the best; raise --budget, or use a quieter machine.",
                 noisy, plural(noisy));
}

static void print_padding(const struct matmul_view *view)
{
    VEC_EACH_FIRST (shape, view->report->shapes, view->top) {
        double speedup = padding_speedup(shape);
        if (isnan(speedup))
            continue;
        bool is_clear = padding_speedup_is_clear(shape);
        const char *change = !is_clear ? "no clear change, given the spread of the samples"
                                       : pool_format(view->pool, "%sx %s",
                                                     number_text(fmax(speedup, 1 / speedup)).text,
                                                     speedup > 1 ? "faster" : "slower");
        doc_line(view->doc, is_clear && speedup > 1 ? STYLE_GOOD : STYLE_PLAIN,
                 "#%zu padded to %s takes %s in place of %s: %s%s.", shape_number(view, shape),
                 shape->padded->key, nanoseconds_text(shape->replay.padded_ns).text,
                 nanoseconds_text(shape->replay.median_ns).text, change,
                 view->report->machine.on_gpu ? "" : " on a CPU, which does not tell for a GPU");
    }
}

/* A narrow terminal has no column for them. */
static void print_kernels(const struct matmul_view *view)
{
    CLEANUP(set_free) struct set seen = {0};
    CLEANUP(vec_free) text_vec kernels = {0};
    VEC_EACH (shape, view->report->shapes)
        if (shape->replay.kernel && set_add(&seen, str_of(shape->replay.kernel)))
            VEC_PUSH(kernels, shape->replay.kernel);
    if (kernels.count)
        doc_line(view->doc, STYLE_FAINT, "Kernels: %s.", list_text(view->pool, &kernels));
}

static void print_machine(const struct matmul_view *view)
{
    const struct replay_machine *machine = &view->report->machine;
    doc_section(view->doc, "replay", "%s: the same shapes on %s",
                view->report->machine_is_saved ? "Saved replay" : "Replay",
                text_or(machine->label, "another machine"));
    const char *threads = machine->threads == UNKNOWN
                              ? ""
                              : pool_format(view->pool, " on %" PRId64 " thread%s",
                                            machine->threads, plural(machine->threads));
    doc_line(view->doc, STYLE_PLAIN,
             "%s kernels%s peak at %s GFLOP/s in float32, and read %s GB/s from a buffer of %s. "
             "Predicted is Inductor's formula with those figures.",
             text_or(machine->kernel, "Its"), threads, number_text(machine->peak_gflops).text,
             number_text(machine->bandwidth_gbs).text,
             scaled_text((double)machine->bandwidth_bytes, "B").text);
}

static void print_replay(const struct matmul_view *view)
{
    const struct replay_machine *machine = &view->report->machine;
    print_machine(view);
    struct doc_table table = {view->doc, COLUMNS(IDENTITY_COLUMNS, NUMBER_COLUMN("Median"),
                                                 NUMBER_COLUMN("Best"), NUMBER_COLUMN("Spread"),
                                                 NUMBER_COLUMN("GFLOP/s", .wide_only = true),
                                                 NUMBER_COLUMN("Predicted"), NUMBER_COLUMN("Ratio"),
                                                 NUMBER_COLUMN("Estimate", .wide_only = true),
                                                 CODE_COLUMN("Kernel", .wide_only = true))};
    VEC_EACH_FIRST (shape, view->report->shapes, view->top)
        if (!shape->replay.skipped)
            add_replay(&table, view, shape);
    doc_print_table(&table);
    if (!doc_is_wide(view->doc))
        print_kernels(view);
    print_replay_remarks(view);
    print_noise(view);
    print_padding(view);
    print_agreement(view, &view->report->with_replay);
    if (!machine->on_gpu)
        doc_line(view->doc, STYLE_FAINT,
                 "A CPU cannot confirm a GPU's absolute times, only their order and proportions.");
    else if (view->report->with_replay.agreement.pairs && !machine->is_logged_device)
        doc_line(
            view->doc, STYLE_FAINT,
            "The logs do not name this GPU, so only the order and proportions of the estimates "
            "are judged. If they were made on it, say so with --device.");
}

void matmul_times_print(const struct matmul_view *view)
{
    print_measured(view);
    if (view->report->shapes.count && view->report->machine.backend)
        print_replay(view);
}
