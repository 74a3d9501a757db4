/* Adds up a trace's work by kernel, graph, operator, shapes and source line. */
#include "model/measure/parts.h"

#include <inttypes.h>
#include <math.h>

/* All the work that one call of an operator launched. */
struct op_total {
    double device_ns;
    row_id longest; /* event, plus 1 */
};

/* Events with the same labels and site fall in the same row, so each group is looked up once. */
struct group {
    row_id kernel, site; /* in the profile, and in that kernel's row */
};

struct samples {
    sample_vec own;
    sample_vec whole_op; /* empty while every call has launched nothing else */
};

struct counter {
    struct pool *pool;
    const struct profile_events *events;
    struct profile *profile;
    struct op_total *totals;
    KEYED_VEC(struct group) groups;
    struct map kernels, sites;
    VEC(struct samples) samples; /* for each of the profile's kernels */
};

/* Inductor's estimate is for a whole call in generated code, with the operators inside it. */
static row_id whole_op(const struct profile_events *events, const struct device_event *event)
{
    if (op_is_replay(events, event->op))
        return UNKNOWN;
    return op_site(events, event->op) ? events->ops.items[event->op].outer : event->op;
}

static struct op_total *total_ops(const struct profile_events *events)
{
    struct op_total *totals = mem_zeroed(events->ops.count + 1, sizeof *totals);
    VEC_EACH (event, events->work) {
        row_id op = whole_op(events, event);
        if (op == UNKNOWN)
            continue;
        struct op_total *total = &totals[op];
        total->device_ns += (double)event->duration_ns;
        if (!total->longest ||
            event->duration_ns > events->work.items[total->longest - 1].duration_ns)
            total->longest = (row_id)(event - events->work.items) + 1;
    }
    return totals;
}

static const struct texts *other_lines(struct pool *pool, const struct frames *lines)
{
    if (!lines || lines->count < 2)
        return NULL;
    text_vec places = {0};
    for (size_t i = 1; i < lines->count; i++)
        if (lines->items[i].file)
            VEC_PUSH(places,
                     pool_format(pool, "%s:%" PRId64, lines->items[i].file, lines->items[i].line));
    return pool_texts(pool, &places);
}

static void describe_matmul(struct timed_kernel *row, const struct matmul *matmul)
{
    row->flops = matmul_flops(matmul);
    row->bytes = isnan(row->bytes) ? matmul_bytes(matmul) : row->bytes;
    row->dtype = matmul->dtype;
    for (size_t i = 0; i < MATMUL_SIZES && !matmul->has_padded_strides; i++)
        if (matmul_is_misaligned(matmul, i))
            row->misaligned_size = MAX(row->misaligned_size, matmul->sizes[i]);
}

/* What only the longest kernel of a call has. */
static void describe_work(struct timed_kernel *row, const struct workload *work,
                          const struct call_site *site, bool host_is_device)
{
    const struct kernel *kernel = site ? site->kernel : NULL;
    if (work) {
        row->bytes = work->bytes;
        row->flops = work->flops;
        row->uses_float64 = work->has_float64;
        for (size_t i = 0; kernel && i < work->argument_count; i++)
            row->bytes += kernel->in_out_arguments >> i & 1 ? work->argument_bytes[i] : 0;
    }
    if (work && work->matmul && matmul_is_sized(work->matmul))
        describe_matmul(row, work->matmul);
    else if (site && site->matmul)
        describe_matmul(row, site->matmul);
    if (kernel) {
        row->uses_float64 |= kernel->uses_float64;
        row->uses_atomics = kernel->uses_atomics;
    }
    /* Inductor has no model of a CPU, and logs 0 for all of it. */
    if (site && !host_is_device) {
        row->estimate_ns = site->estimate_ns;
        row->has_dynamic_sizes = site->has_dynamic_sizes;
    }
}

static struct timed_kernel describe(const struct counter *counter, const struct device_event *event,
                                    bool is_longest)
{
    const struct profile_events *events = counter->events;
    const struct label *label = events_label(events, event->label);
    const struct label *op = op_label(events, event->op);
    const struct graph_run *run = event_run(events, event);
    const struct call_site *site = op_site(events, event->op);
    struct timed_kernel row;
    schema_init(&TIMED_KERNEL_SCHEMA, &row);
    row.name = label->name;
    row.kind = event_kind(events, event);
    row.op = op && op->role == ROLE_OPERATOR ? op->name
             : site && site->kernel          ? site->kernel->op
                                             : NULL;
    row.family = row.op ? family_of_operator(str_of(row.op)) : label->family;
    row.graph = run ? run->graph : UNKNOWN;
    row.is_compiled = run && !run->is_inferred;
    row.has_no_launch = event_launch_time(events, event) == INT64_MIN && !op;
    row.calls = 0, row.device_ns = row.busy_ns = 0;
    if (op && op->work)
        row.shapes = op->work->shapes, row.dtype = op->work->dtype;
    if (site) {
        row.joined_by = site->join;
        row.other_lines = other_lines(counter->pool, site->lines);
    }
    if (site && site->line.file)
        row.file = site->line.file, row.line = site->line.line, row.code = site->line.code;
    const struct label *sized = row.kind == WORK_COPY ? label : op;
    if (is_longest)
        describe_work(&row, sized ? sized->work : NULL, site, events->host_is_device);
    if (is_longest && !row.shapes && site && site->matmul) {
        const struct matmul *matmul = site->matmul;
        const char *batch =
            matmul->batch > 1 ? pool_format(counter->pool, "%" PRId64 "x", matmul->batch) : "";
        row.shapes = pool_format(counter->pool, "%s%" PRId64 "x%" PRId64 ", %s%" PRId64 "x%" PRId64,
                                 batch, matmul->m, matmul->k, batch, matmul->k, matmul->n);
    }
    return row;
}

static struct group add_group(struct counter *counter, const struct device_event *event,
                              bool is_longest)
{
    struct profile *profile = counter->profile;
    struct timed_kernel described = describe(counter, event, is_longest);
    described.op_ns = is_longest ? 0 : NAN;
    struct kernel_identity identity = kernel_identity(&described);
    struct timed_kernel *row =
        VEC_ENTRY(profile->kernels, &counter->kernels, MAP_KEY(identity), described);
    struct group group = {(row_id)(row - profile->kernels.items), UNKNOWN};
    const struct call_site *site = op_site(counter->events, event->op);
    if (site && (site->nodes || site->module)) {
        const struct timed_site *sum = VEC_ENTRY(row->sites, &counter->sites,
                                                 MAP_KEYS(group.kernel, site->nodes, site->module),
                                                 {.nodes = site->nodes, .module = site->module});
        group.site = (row_id)(sum - row->sites.items);
    }
    return group;
}

static void count_event(struct counter *counter, const struct device_event *event, double busy_ns)
{
    const struct profile_events *events = counter->events;
    const struct graph_run *run = event_run(events, event);
    row_id whole = whole_op(events, event);
    const struct op_total *total = whole == UNKNOWN ? NULL : &counter->totals[whole];
    bool is_longest = !total || total->longest - 1 == event - events->work.items;
    const struct op_call *op = event->op == UNKNOWN ? NULL : &events->ops.items[event->op];
    const row_id key[] = {
        event->label, op ? op->label : UNKNOWN, op ? events->ops.items[op->outer].site : UNKNOWN,
        run ? run->graph : UNKNOWN,
        is_longest + 2 * (event->launch == UNKNOWN) + 4 * (run && !run->is_inferred)};
    const struct group *group = KEYED_FIND(counter->groups, MAP_KEY(key));
    if (!group)
        group = KEYED_ENTRY(counter->groups, MAP_KEY(key), add_group(counter, event, is_longest));

    double duration_ns = (double)event->duration_ns;
    struct timed_kernel *row = &counter->profile->kernels.items[group->kernel];
    row->calls++;
    row->device_ns += duration_ns;
    row->busy_ns += busy_ns;
    if (group->site != UNKNOWN) {
        row->sites.items[group->site].calls++;
        row->sites.items[group->site].device_ns += duration_ns;
    }
    struct samples *samples = !counter->samples.items || row->calls == 1
                                  ? VEC_ADD(counter->samples)
                                  : &counter->samples.items[group->kernel];
    if (is_longest && total && (total->device_ns > duration_ns || samples->whole_op.count)) {
        for (size_t i = samples->whole_op.count; i < samples->own.count; i++)
            VEC_PUSH(samples->whole_op, samples->own.items[i]);
        VEC_PUSH(samples->whole_op, total->device_ns);
    }
    VEC_PUSH(samples->own, duration_ns);
}

/* The part of an event that comes after `reach_ns`, which then moves to its end. */
static double extend(int64_t *reach_ns, const struct device_event *event)
{
    int64_t from_ns = MAX(*reach_ns, event->start_ns);
    *reach_ns = MAX(from_ns, event->start_ns + event->duration_ns);
    return (double)(*reach_ns - from_ns);
}

void measure_kernels(struct pool *pool, const struct profile_events *events,
                     struct profile *profile)
{
    struct counter counter = {
        .pool = pool, .events = events, .profile = profile, .totals = total_ops(events)};
    int64_t reach_ns = 0, compute_reach_ns = 0;
    VEC_EACH (event, events->work) {
        if (event == events->work.items || event->device != event[-1].device) {
            reach_ns = compute_reach_ns = INT64_MIN;
            profile->devices++;
        }
        double busy_ns = extend(&reach_ns, event);
        count_event(&counter, event, busy_ns);
        bool is_collective = events_label(events, event->label)->family == FAMILY_COLLECTIVE;
        profile->exposed_ns += busy_ns - (is_collective ? 0 : extend(&compute_reach_ns, event));
    }
    for (size_t i = 0; i < counter.samples.count; i++) {
        struct timed_kernel *row = &profile->kernels.items[i];
        struct samples *samples = &counter.samples.items[i];
        row->median_ns = samples_take_median(&samples->own);
        if (!isnan(row->op_ns))
            row->op_ns = fmax(samples_take_median(&samples->whole_op), row->median_ns);
    }
    free(counter.totals);
    KEYED_FREE(counter.groups);
    map_free(&counter.kernels);
    map_free(&counter.sites);
    VEC_FREE(counter.samples);
}
