/* Adds up a run's matmuls by shape, and runs the analyses of those in order. */
#include "analysis/matmul/steps.h"

#include <math.h>

static struct shape *find_shape(struct matmul_report *report, struct map *numbers,
                                const struct matmul *matmul)
{
    struct shape first = {*matmul, .replay = replay_skipped(NULL)};
    first.matmul.count = UNKNOWN;
    first.matmul.is_surplus = false;
    first.matmul.estimates = (tally_vec){0};
    return VEC_ENTRY(report->shapes, numbers, MAP_KEYS(matmul->key, matmul->dtype, matmul->layout),
                     first);
}

/* A shape keeps estimates in nanoseconds, and only those made for the sizes that it shows. */
static void add_sites(struct shape *shape, const struct matmul *matmul, struct compile_ref where)
{
    struct matmul *sum = &shape->matmul;
    sum->count = add_known(sum->count, matmul->count);
    VEC_PUSH(shape->compiles, where);
    VEC_PUSH(shape->entries, matmul);
    if (!matmul_is_sized(sum) && matmul_is_sized(matmul)) {
        memcpy(sum->sizes, matmul->sizes, sizeof sum->sizes);
        sum->estimates.count = 0;
    }
    if (text_equal(sum->dtype, "float32"))
        sum->tf32 = MAX(sum->tf32, MAX(where.compile->tf32, where.process->outside_compiles.tf32));
    sum->has_padded_strides &= matmul->has_padded_strides;
    if (!sum->file)
        sum->file = matmul->file, sum->line = matmul->line, sum->code = matmul->code;
    double unit_ns = estimate_unit_ns(where.process->estimate_unit);
    VEC_EACH (estimate, matmul->estimates)
        if (estimate->value * unit_ns > 0 && matmul_same_sizes(sum, matmul))
            tallies_add(&sum->estimates, estimate->value * unit_ns, estimate->count);
}

/* Saved results bring their count and their estimate. */
static void add_measured_shape(struct shape *shape, const struct matmul *measured)
{
    shape->matmul.count = MAX(shape->matmul.count, measured->count);
    if (measured->estimate_ns > 0)
        tallies_add(&shape->matmul.estimates, measured->estimate_ns, 1);
}

/* Autotuning adds the shapes of ops that no graph lists. Other measurements add shapes only if
 * there are no others. */
static void add_measured_shapes(struct matmul_report *report, struct map *numbers,
                                const struct run *run)
{
    CLEANUP(set_free) struct set listed_ops = {0};
    VEC_EACH (shape, report->shapes)
        set_add(&listed_ops, MAP_KEY(shape->matmul.op));
    size_t logged = report->shapes.count;
    VEC_EACH (each, run->measurements)
        if (each->shape.source == MATMUL_FROM_AUTOTUNE &&
            !set_has(&listed_ops, MAP_KEY(each->shape.op)))
            find_shape(report, numbers, &each->shape)->matmul.count = 1;
    if (report->shapes.count > logged)
        VEC_PUSH(report->notes, "Shapes that only autotuning names count as one call site each; "
                                "TORCH_TRACE has them all.");
    if (!report->shapes.count)
        VEC_EACH (each, run->measurements)
            if (each->shape.source != MATMUL_FROM_PROFILER || matmul_is_sized(&each->shape))
                add_measured_shape(find_shape(report, numbers, &each->shape), &each->shape);
}

static void add_keys(struct matmul_report *report, struct map *numbers, struct pool *pool,
                     const struct matmul_options *options)
{
    CLEANUP(set_free) struct set logged = {0};
    VEC_EACH (shape, report->shapes)
        set_add(&logged, MAP_KEY(shape->matmul.key));
    VEC_EACH (text, options->keys) {
        struct op_key key = op_key_decode(str_of(*text));
        struct matmul matmul = matmul_from_key(pool, &key, MATMUL_FROM_KEY);
        if (!options->key_dtype && set_has(&logged, MAP_KEY(matmul.key)))
            continue;
        matmul.dtype = options->key_dtype;
        struct shape *shape = find_shape(report, numbers, &matmul);
        if (!shape->compiles.count)
            shape->matmul.count = add_known(shape->matmul.count, 1);
    }
}

static const char *size_problem(struct pool *pool, const struct matmul *matmul,
                                struct symbol_index *symbols)
{
    if (matmul->ambiguous)
        return "cannot tell where the name ends and the sizes begin";
    for (size_t i = 0; i < texts_count(matmul->expressions); i++) {
        const char *text = matmul->expressions->items[i];
        struct size_value size = size_evaluate(str_of(text), symbols);
        if (size.status == SIZE_UNBOUND)
            return pool_format(pool, "%.*s has no value; give one with --bind %.*s=N",
                               STR_ARG(size.unbound), STR_ARG(size.unbound));
        if (size.status == SIZE_OVERFLOW)
            return pool_format(pool, "%s overflows 64 bits", text);
        if (size.status != SIZE_OK)
            return text_equal(text, "?") ? "its batch size is unknown"
                                         : pool_format(pool, "%s is not a size", text);
    }
    return "its sizes are unknown";
}

/* The values of symbols in some compiles. --bind overrides them all, and an earlier compile
 * overrides a later one. */
struct scope {
    const symbol_vec *bindings;
    VEC(const struct compile *) compiles;
    symbol_vec symbols;
    struct symbol_index index;
};

static void scope_free(struct scope *scope)
{
    VEC_FREE(scope->compiles);
    VEC_FREE(scope->symbols);
    symbol_index_free(&scope->index);
}

/* Shapes that follow each other are mostly of the same compiles, and then share one index. */
static struct symbol_index *scope_of(struct scope *scope, const struct compile_ref *compiles,
                                     size_t count)
{
    bool is_same = scope->index.symbols && scope->compiles.count == count;
    for (size_t i = 0; is_same && i < count; i++)
        is_same = scope->compiles.items[i] == compiles[i].compile;
    if (is_same)
        return &scope->index;
    scope_free(scope);
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(scope->compiles, compiles[i].compile);
        VEC_APPEND(scope->symbols, compiles[count - 1 - i].compile->symbols);
    }
    VEC_APPEND(scope->symbols, *scope->bindings);
    scope->index.symbols = &scope->symbols;
    return &scope->index;
}

/* Applies --bind. If that changes a size, the estimate is dropped: it was made for the old one. */
static void bind_sizes(struct shape *shape, struct pool *pool, struct scope *scope)
{
    struct matmul hinted = shape->matmul;
    if (matmul_is_sized(&hinted) && !(hinted.expressions && scope->bindings->count))
        return;
    struct symbol_index *symbols =
        scope_of(scope, shape->compiles.items, hinted.expressions ? shape->compiles.count : 0);
    if (scope->bindings->count)
        matmul_evaluate(&shape->matmul, symbols);
    if (!matmul_same_sizes(&hinted, &shape->matmul))
        shape->matmul.estimate_ns = NAN;
    if (!matmul_is_sized(&shape->matmul))
        shape->problem = size_problem(pool, &shape->matmul, symbols);
}

static bool has_symbol(const char *text, const char *symbol)
{
    for (struct str rest = str_of(text); str_cut(rest, symbol, NULL, &rest);)
        if (!rest.len || !is_digit(rest.ptr[0]))
            return true;
    return false;
}

static void note_options(struct matmul_report *report, struct pool *pool,
                         const symbol_vec *bindings)
{
    VEC_EACH (binding, *bindings)
        if (!VEC_ANY(shape, report->shapes, has_symbol(shape->matmul.key, binding->name)) &&
            !VEC_ANY(other, report->others, has_symbol(other->op.flops, binding->name)))
            VEC_PUSH(report->notes,
                     pool_format(pool, "--bind %s changes nothing: no size has that symbol.",
                                 binding->name));
    if (VEC_ANY(shape, report->shapes,
                shape->matmul.source == MATMUL_FROM_KEY && !shape->matmul.dtype && !shape->problem))
        VEC_PUSH(report->notes,
                 "A key has no dtype, which bytes and a device's peak need; --dtype gives one.");
}

/* As with matmuls, a row has the sizes of the first compile that gives them values. */
static void add_other_ops(struct matmul_report *report, struct map *numbers,
                          struct compile_ref where, struct scope *scope)
{
    VEC_EACH (op, where.compile->other_ops) {
        struct other_shape first = {*op, .flops = NAN};
        first.op.count = UNKNOWN;
        struct other_shape *other = VEC_ENTRY(report->others, numbers, OTHER_OP_KEY(op), first);
        other->op.count = add_known(other->op.count, op->count);
        if (isnan(other->flops)) {
            other->flops = size_number(op->flops, scope_of(scope, &where, 1));
            other->bytes = size_number(op->bytes, scope_of(scope, &where, 1));
        }
    }
}

/* Saved results by themselves stand in for the logs that they were made from. */
static void add_saved_other_ops(struct matmul_report *report, const struct run *run)
{
    if (report->shapes.count || report->others.count || !run->machines.count)
        return;
    VEC_EACH (op, run->machines.items[0].other_ops)
        VEC_PUSH(report->others, (struct other_shape){.op = *op,
                                                      .flops = size_number(op->flops, NULL),
                                                      .bytes = size_number(op->bytes, NULL)});
}

static bool is_profiled(const struct shape *shape)
{
    return shape->measured && shape->measured->shape.source == MATMUL_FROM_PROFILER &&
           shape->measured->calls > 0;
}

/* An op that the profile lacks gets the median number of calls for each of its call sites. */
static void count_calls(struct matmul_report *report)
{
    CLEANUP(vec_free) tally_vec rates = {0};
    VEC_EACH (shape, report->shapes)
        if (is_profiled(shape))
            tallies_add(&rates,
                        (double)shape->measured->calls / (double)MAX(shape->matmul.count, 1), 1);
    double rate = rates.count ? tallies_median(&rates) : 1;
    VEC_EACH (shape, report->shapes)
        shape->calls = is_profiled(shape) ? (double)shape->measured->calls
                                          : rate * (double)MAX(shape->matmul.count, 1);
    VEC_EACH (other, report->others)
        other->calls = rate * (double)MAX(other->op.count, 1);
}

/* Those whose FLOPs are unknown come last. */
static void sort_by_flops(struct matmul_report *report)
{
    VEC_EACH (shape, report->shapes) {
        shape->flops = matmul_flops(&shape->matmul);
        shape->bytes = matmul_bytes(&shape->matmul);
        if (!isnan(shape->flops))
            report->total_flops = fmax(report->total_flops, 0) + shape->flops * shape->calls;
    }
    VEC_EACH (other, report->others)
        if (!isnan(other->flops))
            report->total_flops = fmax(report->total_flops, 0) + other->flops * other->calls;
    VEC_SORT_BY(report->shapes, matmul.key, ASCENDING);
    VEC_SORT_BY_KEY(shape, report->shapes, fmax(shape->flops * shape->calls, -1), DESCENDING);
    VEC_SORT_BY_KEY(other, report->others, fmax(other->flops * other->calls, -1), DESCENDING);
    VEC_EACH (other, report->others)
        other->share = other->flops * other->calls / report->total_flops;
    VEC_EACH (shape, report->shapes)
        shape->share = shape->flops * shape->calls / report->total_flops;
}

struct matmul_report matmuls_analyze(const struct run *run, const struct matmul_options *options,
                                     finding_vec *findings)
{
    struct matmul_report report = {.total_flops = NAN};
    CLEANUP(map_free) struct map numbers = {0}, other_numbers = {0};
    CLEANUP(scope_free) struct scope scope = {.bindings = &options->bindings};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        add_other_ops(&report, &other_numbers, where, &scope);
        VEC_EACH (matmul, where.compile->matmuls)
            add_sites(find_shape(&report, &numbers, matmul), matmul, where);
    }
    add_saved_other_ops(&report, run);
    add_measured_shapes(&report, &numbers, run);
    add_keys(&report, &numbers, run->pool, options);

    VEC_EACH (shape, report.shapes) {
        shape->matmul.estimate_ns = tallies_median(&shape->matmul.estimates);
        VEC_FREE(shape->matmul.estimates);
        bind_sizes(shape, run->pool, &scope);
    }
    note_options(&report, run->pool, &options->bindings);
    measured_join(&report, run);
    count_calls(&report);
    sort_by_flops(&report);
    report.device = choose_device(run, options);
    audit_estimates(&report, run, options, findings);
    bottlenecks_find(&report);
    find_speedups(&report, run, findings);
    measured_validate(&report, run);
    return report;
}

void matmul_report_free(struct matmul_report *report)
{
    VEC_EACH (shape, report->shapes) {
        VEC_FREE(shape->compiles);
        VEC_FREE(shape->entries);
    }
    VEC_FREE(report->shapes);
    VEC_FREE(report->others);
    VEC_FREE(report->notes);
}
