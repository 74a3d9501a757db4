/* The matmul shapes, what limits them, and the audit of their estimates. */
#include "reports/views/matmul/matmul_view.h"

#include <inttypes.h>

#define TRAFFIC_COLUMNS(...)                                                                       \
    NUMBER_COLUMN("Bytes", __VA_ARGS__), NUMBER_COLUMN("FLOP/B", __VA_ARGS__),                     \
        {.title = "Graphs", __VA_ARGS__}, CODE_COLUMN("Source", __VA_ARGS__)

/* "flash_attention_backward" for "aten._scaled_dot_product_flash_attention_backward". */
static const char *short_op(const struct other_op *op)
{
    struct str name = str_after(str_of(op->op), ".");
    str_eat(&name, "_scaled_dot_product_");
    return name.len ? name.ptr : op->op;
}

static void add_share(struct doc_table *table, double share)
{
    if (isnan(share))
        doc_cell_text(table, "?");
    else if (share > 0 && share < 0.001)
        doc_cell_text(table, "<0.1%");
    else
        doc_cell(table, STYLE_PLAIN, "%.1f%%", 100 * share);
}

/* The TRAFFIC_COLUMNS. They get a table of their own on a narrow terminal, which has room for the
 * code. */
static void add_traffic(struct doc_table *table, const struct matmul_view *view,
                        const struct shape *shape)
{
    const char *place = short_place(view->pool, shape->matmul.file, shape->matmul.line);
    const char *code = place && !doc_is_wide(view->doc) ? shape->matmul.code : NULL;
    doc_cell_scaled(table, shape->bytes, "B");
    doc_cell_text(table, number_text(shape->flops / shape->bytes).text);
    size_t graphs = shape->compiles.count;
    const struct compile *first = graphs ? shape->compiles.items[0].compile : NULL;
    doc_cell(table, STYLE_PLAIN, "%s%s", first ? text_or(first->id, "-") : "",
             graphs > 1 ? pool_format(view->pool, " +%zu", graphs - 1) : "")
        ->compile = first;
    doc_cell(table, STYLE_FAINT, "%s%s%s", text_or(place, ""), code ? ": " : "", text_or(code, ""))
        ->tooltip = shape->matmul.file;
}

static void add_shape(struct doc_table *table, const struct matmul_view *view,
                      const struct shape *shape)
{
    const struct matmul *matmul = &shape->matmul;
    add_identity(table, shape_number(view, shape), shape->matmul.key);
    doc_cell(table, STYLE_PLAIN, "%s%s%s", text_or(matmul->dtype, "?"), matmul->b_dtype ? "," : "",
             text_or(matmul->b_dtype, ""));
    doc_cell_text(table, matmul->layout);
    doc_cell_count(table, matmul->count);
    doc_cell_scaled(table, shape->flops, "");
    add_share(table, shape->share);
    add_traffic(table, view, shape);
}

static void print_traffic(const struct matmul_view *view)
{
    struct doc_table table = {view->doc, COLUMNS(NUMBER_COLUMN("#"), TRAFFIC_COLUMNS())};
    VEC_EACH_FIRST (shape, view->report->shapes, view->top) {
        if (isnan(shape->bytes) && !shape->compiles.count)
            continue;
        doc_cell(&table, STYLE_FAINT, "%zu", shape_number(view, shape));
        add_traffic(&table, view, shape);
    }
    if (table.cells.count)
        doc_subheading(view->doc, "Their memory traffic, and where they are");
    doc_print_table(&table);
}

static void print_size_remarks(const struct matmul_view *view)
{
    VEC_EACH_FIRST (shape, view->report->shapes, view->top) {
        const struct matmul *matmul = &shape->matmul;
        const char *batch =
            matmul->batch == 1 ? "" : pool_format(view->pool, "batch=%" PRId64 ", ", matmul->batch);
        if (shape->problem)
            doc_line(view->doc, STYLE_WARNING, "#%zu %s: %s.", shape_number(view, shape),
                     matmul->key, shape->problem);
        else if (matmul->expressions)
            doc_line(view->doc, STYLE_FAINT,
                     "#%zu %s is taken at %sm=%" PRId64 ", n=%" PRId64 ", k=%" PRId64 ".",
                     shape_number(view, shape), matmul->key, batch, matmul->m, matmul->n,
                     matmul->k);
    }
}

static void print_rest(const struct matmul_view *view, size_t count)
{
    if (count > view->top)
        doc_line(view->doc, STYLE_FAINT, "%zu more; --top %zu lists them all.", count - view->top,
                 count);
}

static void print_shapes(const struct matmul_view *view)
{
    const struct matmul_report *report = view->report;
    int64_t sites = VEC_SUM_KNOWN(shape, report->shapes, shape->matmul.count);
    int64_t count = (int64_t)report->shapes.count;
    CLEANUP(buf_free) struct buf totals = {0};
    if (sites != UNKNOWN)
        buf_printf(&totals, " at %" PRId64 " call site%s", sites, plural(sites));
    if (sites != UNKNOWN && !isnan(report->total_flops))
        buf_printf(&totals, ", %s in all%s", scaled_text(report->total_flops, "FLOP").text,
                   report->others.count ? " with the ops below" : "");
    doc_section(view->doc, "matmuls", "%" PRId64 " matmul shape%s%s", count, plural(count),
                buf_text(&totals));
    struct doc_table table = {view->doc,
                              COLUMNS(IDENTITY_COLUMNS, TEXT_COLUMN("Dtype"), TEXT_COLUMN("Layout"),
                                      NUMBER_COLUMN("Sites"), NUMBER_COLUMN("FLOPs"),
                                      NUMBER_COLUMN("Share"), TRAFFIC_COLUMNS(.wide_only = true))};
    VEC_EACH_FIRST (shape, report->shapes, view->top)
        add_shape(&table, view, shape);
    doc_print_table(&table);
    print_rest(view, report->shapes.count);
    print_size_remarks(view);
    VEC_EACH (note, report->notes)
        doc_text(view->doc, STYLE_FAINT, *note);
    if (!doc_is_wide(view->doc))
        print_traffic(view);
}

/* They are numbered after the matmuls. */
static void print_others(const struct matmul_view *view)
{
    const struct matmul_report *report = view->report;
    struct doc_table table = {
        view->doc,
        COLUMNS(NUMBER_COLUMN("#"), TEXT_COLUMN("Op", .is_code = true), CUT_COLUMN("Operands"),
                TEXT_COLUMN("Dtype"), NUMBER_COLUMN("Sites"), NUMBER_COLUMN("FLOPs"),
                NUMBER_COLUMN("Share"), CODE_COLUMN("Source", .wide_only = true))};
    size_t number = report->shapes.count;
    VEC_EACH_FIRST (other, report->others, view->top) {
        add_identity(&table, ++number, short_op(&other->op));
        doc_cell_text(&table, other->op.sizes);
        doc_cell_text(&table, text_or(other->op.dtype, "?"));
        doc_cell_count(&table, other->op.count);
        doc_cell_scaled(&table, other->flops, "");
        add_share(&table, other->share);
        doc_cell_place(&table, other->op.file, other->op.line);
    }
    doc_table_section(&table, "other-ops", "Attention and convolutions");
    print_rest(view, report->others.count);
}

static void print_device(const struct matmul_view *view)
{
    const struct audit_device *device = &view->report->device;
    if (device->choice == DEVICE_NONE && view->report->machine.backend) {
        doc_line(view->doc, STYLE_PLAIN,
                 "Device: that of the replay, by its measured peak and bandwidth.");
        return;
    }
    if (device->choice == DEVICE_NONE) {
        doc_line(view->doc, STYLE_PLAIN, "The device is unknown; name it with --device.");
        return;
    }
    CLEANUP(buf_free) struct buf line = {0};
    buf_printf(&line, "Device: %s%s", text_or(device->name, ""), device->name ? ", " : "");
    if (!isnan(device->peak_tflops))
        buf_printf(&line, "%s TFLOP/s, ", number_text(device->peak_tflops).text);
    if (!isnan(device->bandwidth_gbs))
        buf_printf(&line, "%s GB/s, ", number_text(device->bandwidth_gbs).text);
    buf_printf(&line, "%s.", DEVICE_CHOICES[device->choice].reason);
    if (!isnan(device->implied_bandwidth_gbs))
        buf_printf(&line, " The estimates of memory-bound ops imply %s GB/s.",
                   number_text(device->implied_bandwidth_gbs).text);
    if (device->logged_name && device->choice > DEVICE_FROM_LOG)
        buf_printf(&line, " The logs name %s, for which there are no figures.",
                   device->logged_name);
    doc_text(view->doc, STYLE_PLAIN, buf_text(&line));
}

struct bottleneck_row {
    size_t number;
    const char *name;
    struct bottleneck bottleneck;
};

/* Returns whether there were any. */
static bool print_bottlenecks(const struct matmul_view *view)
{
    const struct matmul_report *report = view->report;
    CLEANUP(vec_free) VEC(struct bottleneck_row) rows = {0};
    VEC_EACH (shape, report->shapes)
        VEC_PUSH(rows,
                 (struct bottleneck_row){rows.count + 1, shape->matmul.key, shape->bottleneck});
    VEC_EACH (other, report->others)
        VEC_PUSH(rows,
                 (struct bottleneck_row){rows.count + 1, short_op(&other->op), other->bottleneck});
    VEC_KEEP(row, rows, row->bottleneck.bound != BOUND_UNKNOWN);
    VEC_SORT_BY(rows, bottleneck.time_share, DESCENDING);
    struct doc_table table = {view->doc,
                              COLUMNS(IDENTITY_COLUMNS, TEXT_COLUMN("Verdict"),
                                      NUMBER_COLUMN("One call"), NUMBER_COLUMN("Share"))};
    VEC_EACH_FIRST (row, rows, view->top) {
        add_identity(&table, row->number, row->name);
        doc_cell_text(&table, BOUND_KEYS[row->bottleneck.bound]);
        doc_cell_nanoseconds(&table, row->bottleneck.time_ns);
        add_share(&table, row->bottleneck.time_share);
    }
    if (rows.count) {
        doc_section(view->doc, "limits", "What limits each, and its share of the estimated time");
        print_device(view);
    } else if (report->device.choice == DEVICE_NONE && report->total_flops > 0) {
        doc_line(
            view->doc, STYLE_FAINT,
            "With --device NAME, or from a replay, each gets a verdict and a share of the time.");
    }
    doc_print_table(&table);
    int64_t unknown = (int64_t)bottlenecks_unknown(report);
    if (rows.count && unknown)
        doc_line(view->doc, STYLE_WARNING,
                 "The shares leave out %" PRId64 " op%s whose size, dtype or peak is unknown.",
                 unknown, plural(unknown));
    return rows.count > 0;
}

static void print_audit(const struct matmul_view *view, bool device_is_shown)
{
    bool device_given = view->report->device.choice == DEVICE_FROM_OPTION;
    struct doc_table table = {view->doc,
                              COLUMNS(IDENTITY_COLUMNS, NUMBER_COLUMN("Estimate"),
                                      NUMBER_COLUMN("TFLOP/s"), NUMBER_COLUMN("GB/s"),
                                      NUMBER_COLUMN("Roofline"), NUMBER_COLUMN("Ratio"))};
    VEC_EACH_FIRST (shape, view->report->shapes, view->top) {
        double estimate_ns = shape->matmul.estimate_ns;
        bool estimated = !isnan(estimate_ns);
        if (!estimated && !(device_given && shape->roofline_ns > 0))
            continue;
        add_identity(&table, shape_number(view, shape), shape->matmul.key);
        doc_cell_nanoseconds(&table, estimate_ns);
        doc_cell_text(&table,
                      estimated ? number_text(shape->flops / estimate_ns / 1000).text : NULL);
        doc_cell_text(&table, estimated ? number_text(shape->bytes / estimate_ns).text : NULL);
        doc_cell_nanoseconds(&table, shape->roofline_ns);
        add_ratio(&table, estimate_ns / shape->roofline_ns, shape->implausible);
    }
    if (table.cells.count)
        doc_section(view->doc, "audit",
                    "Audit: can the estimates be right? (datasheet figures, no timing)");
    if (table.cells.count && !device_is_shown)
        print_device(view);
    doc_print_table(&table);
}

void matmul_sections_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    const struct matmul_report *report = &analysis->matmuls;
    struct matmul_view view = {doc, report, analysis->run->pool, top};
    if (report->shapes.count)
        print_shapes(&view);
    print_others(&view);
    print_audit(&view, print_bottlenecks(&view));
    matmul_times_print(&view);
    if (doc->is_page && report->shapes.count)
        matmul_plots_print(&view);
}

void matmuls_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    const struct matmul_report *report = &analysis->matmuls;
    if (!report->shapes.count) {
        doc_heading(doc, "No matmuls in these logs");
        doc_text(doc, STYLE_PLAIN,
                 report->notes.count
                     ? *VEC_LAST(report->notes)
                     : "Inductor lists them in a TORCH_TRACE, and from PyTorch 2.7 with "
                       "TORCH_LOGS=inductor. Other backends do not.");
    }
    matmul_sections_print(doc, analysis, top);
    CLEANUP(vec_free)
    finding_vec findings = findings_select(&analysis->findings, finding_is_of_matmuls);
    if (findings.count)
        doc_heading(doc, "Findings");
    for (size_t i = 0; i < findings.count; i++)
        if (i < top || (findings.items[i].kind != FINDING_ESTIMATE_IMPLAUSIBLE &&
                        findings.items[i].kind != FINDING_MATMUL_MISALIGNED))
            finding_print(doc, analysis->run->pool, &findings.items[i]);
    damage_print(doc, analysis->run);
}
