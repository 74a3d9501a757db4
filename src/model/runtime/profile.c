#include "model/runtime/profile.h"

#include <inttypes.h>
#include <math.h>

const char *const WORK_KIND_KEYS[] = {"other",   "triton",     "template", "cpp",
                                      "library", "collective", "copy",     NULL};
const char *const JOIN_KEYS[] = {"",     "function", "name",    "neighbours", "order",
                                 "hash", "marker",   "kernels", "key",        NULL};
const char *const IDLE_CAUSE_KEYS[] = {"other", "launch", "wait", "graph-break", "compile", NULL};
const char *const IDLE_CONTEXT_KEYS[] = {"",           "eager",       "optimizer", "compiled",
                                         "cuda-graph", "data-loader", "queued",    "no-launch",
                                         "unrecorded", NULL};

#define OPTIONAL .flags = FIELD_OPTIONAL
#define REQUIRED .flags = FIELD_REQUIRED

#define OF(member, type) FIELD(struct profiled_graph, member, #member, type)
static const struct field GRAPH_FIELDS[] = {
    {OF(key, FIELD_TEXT)},
    {OF(id, FIELD_TEXT)},
    {FIELD(struct profiled_graph, is_backward, "backward", FIELD_FLAG)},
    {OF(part, FIELD_COUNT)},
    {OF(joined_by, FIELD_CHOICE), .choices = JOIN_KEYS},
    {OF(function, FIELD_TEXT)},
    {OF(file, FIELD_TEXT)},
    {OF(line, FIELD_LINE)},
    {OF(calls, FIELD_COUNT), REQUIRED},
    {OF(replays, FIELD_COUNT), REQUIRED},
};
#undef OF
const struct schema PROFILED_GRAPH_SCHEMA = SCHEMA(struct profiled_graph, GRAPH_FIELDS);

#define OF(member, type) FIELD(struct timed_site, member, #member, type)
static const struct field SITE_FIELDS[] = {
    {OF(nodes, FIELD_TEXT), OPTIONAL},
    {OF(module, FIELD_TEXT), OPTIONAL},
    {OF(calls, FIELD_COUNT), REQUIRED},
    {OF(device_ns, FIELD_NUMBER), REQUIRED},
};
#undef OF
static const struct schema SITE_SCHEMA = SCHEMA(struct timed_site, SITE_FIELDS);

#define OF(member, type) FIELD(struct timed_kernel, member, #member, type)
static const struct field KERNEL_FIELDS[] = {
    {OF(name, FIELD_TEXT), REQUIRED},
    {OF(op, FIELD_TEXT), OPTIONAL},
    {OF(shapes, FIELD_TEXT), OPTIONAL},
    {OF(dtype, FIELD_TEXT), OPTIONAL},
    {OF(kind, FIELD_CHOICE), .choices = WORK_KIND_KEYS},
    {OF(family, FIELD_CHOICE), .choices = FAMILY_KEYS, OPTIONAL},
    {OF(graph, FIELD_COUNT), OPTIONAL},
    {OF(joined_by, FIELD_CHOICE), .choices = JOIN_KEYS, OPTIONAL},
    {OF(file, FIELD_TEXT), OPTIONAL},
    {OF(line, FIELD_LINE), OPTIONAL},
    {OF(code, FIELD_TEXT), OPTIONAL},
    {OF(other_lines, FIELD_TEXTS), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(sites, FIELD_LIST), .items = &SITE_SCHEMA, .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(calls, FIELD_COUNT), REQUIRED},
    {OF(device_ns, FIELD_NUMBER), REQUIRED},
    {OF(median_ns, FIELD_NUMBER), REQUIRED},
    {OF(busy_ns, FIELD_NUMBER), REQUIRED},
    {OF(is_compiled, FIELD_FLAG), OPTIONAL},
    {OF(has_no_launch, FIELD_FLAG), OPTIONAL},
    {OF(op_ns, FIELD_NUMBER), OPTIONAL},
    {OF(bytes, FIELD_NUMBER), OPTIONAL},
    {OF(flops, FIELD_NUMBER), OPTIONAL},
    {OF(estimate_ns, FIELD_NUMBER), OPTIONAL},
    {OF(has_dynamic_sizes, FIELD_FLAG), OPTIONAL},
    {OF(uses_float64, FIELD_FLAG), OPTIONAL},
    {OF(uses_atomics, FIELD_FLAG), OPTIONAL},
    {OF(misaligned_size, FIELD_COUNT), OPTIONAL},
};
#undef OF
const struct schema TIMED_KERNEL_SCHEMA = SCHEMA(struct timed_kernel, KERNEL_FIELDS);

#define OF(member, type) FIELD(struct idle_time, member, #member, type)
static const struct field IDLE_FIELDS[] = {
    {OF(cause, FIELD_CHOICE), .choices = IDLE_CAUSE_KEYS},
    {OF(context, FIELD_CHOICE), .choices = IDLE_CONTEXT_KEYS, OPTIONAL},
    {OF(op, FIELD_TEXT), OPTIONAL},
    {OF(file, FIELD_TEXT), OPTIONAL},
    {OF(line, FIELD_LINE), OPTIONAL},
    {OF(code, FIELD_TEXT), OPTIONAL},
    {OF(graph, FIELD_COUNT), OPTIONAL},
    {OF(gaps, FIELD_COUNT), REQUIRED},
    {OF(idle_ns, FIELD_NUMBER), REQUIRED},
    {OF(cost_ns, FIELD_NUMBER), REQUIRED},
};
#undef OF
const struct schema IDLE_TIME_SCHEMA = SCHEMA(struct idle_time, IDLE_FIELDS);

#define OF(member, type) FIELD(struct timed_break, member, #member, type)
static const struct field BREAK_FIELDS[] = {
    {OF(id, FIELD_TEXT)},
    {OF(file, FIELD_TEXT)},
    {OF(line, FIELD_LINE)},
    {OF(code, FIELD_TEXT)},
    {OF(count, FIELD_COUNT), REQUIRED},
    {OF(host_ns, FIELD_NUMBER), REQUIRED},
};
#undef OF
static const struct schema BREAK_SCHEMA = SCHEMA(struct timed_break, BREAK_FIELDS);

#define OF(member, type) FIELD(struct profile, member, #member, type)
static const struct field PROFILE_FIELDS[] = {
    {OF(file, FIELD_TEXT), REQUIRED},
    {OF(device, FIELD_TEXT)},
    {OF(rank, FIELD_COUNT)},
    {OF(pid, FIELD_COUNT)},
    {OF(fingerprint, FIELD_COUNT), REQUIRED},
    {OF(host_is_device, FIELD_FLAG)},
    {OF(has_graph_ranges, FIELD_FLAG)},
    {OF(has_stacks, FIELD_FLAG)},
    {OF(devices, FIELD_COUNT), REQUIRED},
    {OF(steps, FIELD_COUNT)},
    {OF(empty_replays, FIELD_COUNT), REQUIRED},
    {OF(exposed_ns, FIELD_NUMBER), REQUIRED},
    {OF(graphs, FIELD_LIST), .items = &PROFILED_GRAPH_SCHEMA},
    {OF(kernels, FIELD_LIST), .items = &TIMED_KERNEL_SCHEMA},
    {OF(idle, FIELD_LIST), .items = &IDLE_TIME_SCHEMA},
    {OF(breaks, FIELD_LIST), .items = &BREAK_SCHEMA},
    {FIELD(struct profile, timeline, NULL, FIELD_LIST), .items = PLAIN_ITEMS(struct timeline_bar)},
};
#undef OF
const struct schema PROFILE_SCHEMA = SCHEMA(struct profile, PROFILE_FIELDS);

struct kernel_identity kernel_identity(const struct timed_kernel *kernel)
{
    return (struct kernel_identity){.name = kernel->name,
                                    .op = kernel->op,
                                    .shapes = kernel->shapes,
                                    .dtype = kernel->dtype,
                                    .file = kernel->file,
                                    .graph = kernel->graph,
                                    .line = kernel->line,
                                    .joined_by = kernel->joined_by,
                                    .flags = kernel->is_compiled + 2 * kernel->has_no_launch +
                                             4 * !isnan(kernel->op_ns),
                                    .bytes = fmax(kernel->bytes, -1),
                                    .estimate_ns = fmax(kernel->estimate_ns, -1)};
}

const struct profiled_graph *profile_graph(const struct profile *profile, int64_t index)
{
    return (uint64_t)index < profile->graphs.count ? &profile->graphs.items[index] : NULL;
}

const char *graph_title(struct pool *pool, const struct profiled_graph *graph)
{
    const int key_shown = 8;
    const char *name = graph->id    ? graph->id
                       : graph->key ? pool_format(pool, "%.*s", key_shown, graph->key)
                                    : "graph";
    if (graph->part != UNKNOWN)
        name = pool_format(pool, "%s part %" PRId64, name, graph->part);
    return pool_format(pool, "%s%s", name, graph->is_backward ? " backward" : "");
}

static bool is_index(struct str part)
{
    return str_is(part, "*") || number_or(part, UNKNOWN) >= 0;
}

const char *common_module(struct pool *pool, const char *a, const char *b)
{
    if (!a || !b || a == b)
        return b ? a : NULL;
    struct buf common = {0};
    struct str x = str_of(a), y = str_of(b), left, right;
    while (x.len && y.len) {
        str_cut(x, ".", &left, &x);
        str_cut(y, ".", &right, &y);
        if (!str_equal(left, right) && !(is_index(left) && is_index(right)))
            break;
        buf_puts(&common, common.len ? "." : "");
        buf_add(&common, str_equal(left, right) ? left : str_of("*"));
    }
    return pool_take_optional(pool, &common);
}
