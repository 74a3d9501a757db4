#include "model/link/nesting.h"

/* An open range, with what it inherits from those around it. A depth is a place in the stack. */
struct scope {
    int64_t start_ns, end_ns;
    row_id label, op;
    int32_t outer, inner; /* the depths of the outermost and innermost operator, or UNKNOWN */
    int32_t heavy;        /* of the innermost matmul, attention or convolution */
    int32_t region;       /* of the innermost region */
    row_id run;
    int32_t sequence;
    int32_t graphs; /* that a region has called so far */
    bool in_backward, in_compile, in_optimizer;
    bool in_work; /* on a CPU: inside an event that counts as work */
};

struct walk {
    struct profile_events *events;
    struct map *ops_by_id;
    bool has_graph_ranges;
    VEC(struct scope) stack; /* its first scope stands for the thread, and never ends */
    int32_t handle;          /* of a marker whose call has not come yet */
    row_id last_run;
    int64_t last_region_ns; /* when the innermost region around that run began */
    int heavy_ops;          /* inside the latest work on a CPU */
};

static int outermost_first(const void *a, const void *b)
{
    const struct host_event *x = a, *y = b;
    return x->start_ns != y->start_ns ? COMPARE(x->start_ns, y->start_ns)
                                      : COMPARE(y->duration_ns, x->duration_ns);
}

static struct scope *close_until(struct walk *walk, int64_t time_ns)
{
    while (walk->stack.count > 1 && VEC_LAST(walk->stack)->end_ns <= time_ns)
        walk->stack.count--;
    return VEC_LAST(walk->stack);
}

static row_id add_op(struct walk *walk, const struct scope *scope, row_id label, row_id outer)
{
    row_id row = (row_id)walk->events->ops.count;
    VEC_PUSH(walk->events->ops, (struct op_call){.label = label,
                                                 .outer = outer == UNKNOWN ? row : outer,
                                                 .run = scope->run,
                                                 .site = UNKNOWN,
                                                 .handle = UNKNOWN,
                                                 .in_compile = scope->in_compile});
    return row;
}

/* Most operators launch nothing, so a call gets its row only when something refers to it. */
static row_id op_at(struct walk *walk, int32_t depth)
{
    if (depth == UNKNOWN)
        return UNKNOWN;
    struct scope *scope = &walk->stack.items[depth];
    if (scope->op == UNKNOWN)
        scope->op = add_op(walk, scope, scope->label,
                           scope->outer == depth ? UNKNOWN : op_at(walk, scope->outer));
    return scope->op;
}

/* The operator that work launched in a scope belongs to. */
static row_id owner_in(struct walk *walk, const struct scope *scope)
{
    return op_at(walk, scope->heavy == UNKNOWN ? scope->inner : scope->heavy);
}

static bool is_heavy(const struct label *label)
{
    return label->work && (label->work->matmul || label->work->flops > 0);
}

/* The profiler logs an operator each time that it enters the dispatcher. Autocast and tensor
 * subclasses call it again with other tensors, and only the inner call computes. On fake or meta
 * tensors nothing does, and a matmul only makes its result with new_empty(). */
static bool computes_nothing(const struct walk *walk, const struct host_event *event,
                             const struct host_event *end)
{
    int64_t end_ns = event->start_ns + event->duration_ns;
    bool is_matmul = events_label(walk->events, event->label)->family == FAMILY_MATMUL;
    for (const struct host_event *inner = event + 1;
         inner < end && inner->start_ns + inner->duration_ns / 2 < end_ns; inner++) {
        const struct label *label = events_label(walk->events, inner->label);
        if (label->role == ROLE_DISPATCH || is_heavy(label) ||
            (is_matmul && text_equal(label->name, "aten::new_empty")))
            return true;
    }
    return false;
}

static void add_host_work(struct walk *walk, struct scope *scope, size_t thread)
{
    scope->in_work = true;
    walk->heavy_ops = 0;
    VEC_PUSH(walk->events->work,
             (struct device_event){.start_ns = scope->start_ns,
                                   .duration_ns = scope->end_ns - scope->start_ns,
                                   .label = scope->label,
                                   .launch = UNKNOWN,
                                   .op = op_at(walk, scope->inner),
                                   .stream = (uint16_t)MIN(thread, UINT16_MAX)});
}

/* On a CPU, aten::linear gets the sizes of the addmm inside it, unless it holds several such. */
static void note_heavy_host_op(struct walk *walk, const struct scope *scope)
{
    row_id op = op_at(walk, scope->heavy);
    VEC_LAST(walk->events->work)->op = walk->heavy_ops++ ? walk->events->ops.items[op].outer : op;
}

static void open_operator(struct walk *walk, struct scope *scope, const struct host_event *event,
                          size_t thread)
{
    struct profile_events *events = walk->events;
    const struct host_thread *all = &events->threads.items[thread];
    const struct label *label = events_label(events, event->label);
    scope->inner = (int32_t)(scope - walk->stack.items);
    if (scope->outer == UNKNOWN) {
        scope->outer = scope->inner;
        if (scope->run != UNKNOWN && !scope->in_compile) {
            row_id op = op_at(walk, scope->outer);
            events->ops.items[op].handle = walk->handle;
            walk->handle = UNKNOWN;
        }
    }
    /* While compiling, operators run on fake tensors, or to be benchmarked. */
    if (events->host_is_device && !scope->in_work && !scope->in_compile)
        add_host_work(walk, scope, thread);
    if (is_heavy(label) && !computes_nothing(walk, event, all->events.items + all->events.count)) {
        scope->heavy = scope->inner;
        if (label->work->matmul && !scope->in_compile)
            VEC_PUSH(events->matmul_times,
                     (struct host_time){op_at(walk, scope->heavy), event->duration_ns});
        if (scope->in_work && !scope->in_compile)
            note_heavy_host_op(walk, scope);
    }
}

static const char *region_id(const struct walk *walk, int32_t depth)
{
    return depth == UNKNOWN ? NULL
                            : events_label(walk->events, walk->stack.items[depth].label)->subject;
}

/* Regions nest after a graph break, so the break is in the innermost region that holds both this
 * graph and the last. Two graphs directly in one region were split for DDP, and not by a break. */
static void note_break(struct walk *walk, const struct scope *scope)
{
    if (walk->last_run == UNKNOWN)
        return;
    const struct graph_run *last = &walk->events->runs.items[walk->last_run];
    int32_t depth = scope->region;
    while (depth != UNKNOWN && walk->stack.items[depth].start_ns > last->start_ns)
        depth = walk->stack.items[depth - 1].region;
    if (depth == UNKNOWN || last->end_ns > scope->start_ns ||
        (depth == scope->region && walk->stack.items[depth].start_ns == walk->last_region_ns))
        return;
    VEC_PUSH(walk->events->breaks,
             (struct host_range){last->end_ns, scope->start_ns, region_id(walk, depth)});
}

static void open_run(struct walk *walk, struct scope *scope, const char *key, bool is_inferred)
{
    scope->run = (row_id)walk->events->runs.count;
    scope->outer = scope->inner = scope->heavy = walk->handle = UNKNOWN;
    VEC_PUSH(walk->events->runs,
             (struct graph_run){.start_ns = scope->start_ns,
                                .end_ns = scope->end_ns,
                                .key = key,
                                .id = scope->in_backward ? NULL : region_id(walk, scope->region),
                                .sequence = scope->sequence,
                                .graph = UNKNOWN,
                                .is_backward = scope->in_backward,
                                .is_inferred = is_inferred});
}

static void open_graph(struct walk *walk, struct scope *scope, const char *key)
{
    note_break(walk, scope);
    open_run(walk, scope, key, false);
    if (scope->region != UNKNOWN && !scope->in_backward) {
        struct scope *region = &walk->stack.items[scope->region];
        VEC_LAST(walk->events->runs)->part = region->graphs++;
    }
    walk->last_run = scope->run;
    walk->last_region_ns = scope->region == UNKNOWN ? 0 : walk->stack.items[scope->region].start_ns;
}

static void open_compiled_function(struct walk *walk, struct scope *scope, enum event_role role,
                                   int32_t id)
{
    scope->sequence = role == ROLE_REGION ? UNKNOWN : id;
    scope->in_backward = role == ROLE_BACKWARD;
    if (role == ROLE_REGION)
        scope->region = (int32_t)(scope - walk->stack.items);
    if (walk->has_graph_ranges)
        return;
    if (role != ROLE_FORWARD)
        open_run(walk, scope, NULL, true);
    else if (scope->run != UNKNOWN)
        walk->events->runs.items[scope->run].sequence = id;
}

static void open_range(struct walk *walk, const struct host_event *event, size_t thread)
{
    struct profile_events *events = walk->events;
    const struct label *label = events_label(events, event->label);
    const struct host_range range = {event->start_ns, event->start_ns + event->duration_ns, NULL};
    struct scope parent = *close_until(walk, event->start_ns + event->duration_ns / 2);
    parent.start_ns = range.start_ns, parent.end_ns = range.end_ns;
    parent.label = event->label, parent.op = UNKNOWN, parent.graphs = 0;
    VEC_PUSH(walk->stack, parent);
    struct scope *scope = VEC_LAST(walk->stack);
    switch (label->role) {
    case ROLE_OPERATOR:
    case ROLE_GENERATED:
        open_operator(walk, scope, event, thread);
        if (map_get(walk->ops_by_id, MAP_KEY(event->id)) == OP_WANTED)
            *map_slot(walk->ops_by_id, MAP_KEY(event->id)) = owner_in(walk, scope);
        break;
    case ROLE_MARKER:
        walk->handle = label->handle;
        break;
    case ROLE_GRAPH:
        open_graph(walk, scope, label->subject);
        break;
    case ROLE_REGION:
    case ROLE_FORWARD:
    case ROLE_BACKWARD:
        open_compiled_function(walk, scope, label->role, event->id);
        break;
    case ROLE_COMPILE:
        if (!scope->in_compile)
            VEC_PUSH(events->compiles, range);
        scope->in_compile = true;
        break;
    case ROLE_OPTIMIZER:
        scope->in_optimizer = true;
        break;
    case ROLE_STEP:
        VEC_PUSH(events->steps, range);
        break;
    case ROLE_DATA_LOADER:
        VEC_PUSH(events->data_loads, range);
        break;
    default:
        break;
    }
}

static void place_launch(struct walk *walk, struct launch *launch)
{
    struct scope scope = *close_until(walk, launch_moment(launch) - 1);
    enum event_role role = events_label(walk->events, launch->label)->role;
    /* vLLM and SGLang replay CUDA graphs of their own, in no range. */
    if (role == ROLE_REPLAY && scope.run == UNKNOWN) {
        scope.start_ns = launch->start_ns, scope.end_ns = launch->end_ns;
        open_run(walk, &scope, NULL, true);
    }
    if (role == ROLE_REPLAY)
        walk->events->runs.items[scope.run].is_replay = true;
    launch->op =
        role == ROLE_REPLAY ? add_op(walk, &scope, launch->label, UNKNOWN) : owner_in(walk, &scope);
    launch->run = scope.run;
    launch->region = scope.region == UNKNOWN ? UNKNOWN : walk->stack.items[scope.region].label;
    launch->in_optimizer = scope.in_optimizer;
}

void nest_threads(struct profile_events *events, struct map *ops_by_id)
{
    struct walk walk = {.events = events, .ops_by_id = ops_by_id};
    walk.has_graph_ranges = VEC_ANY(label, events->labels, label->role == ROLE_GRAPH);
    size_t next = 0;
    for (size_t row = 0; row < events->threads.count; row++) {
        struct host_thread *thread = &events->threads.items[row];
        VEC_SORT(thread->events, outermost_first);
        walk.stack.count = 0;
        walk.handle = walk.last_run = UNKNOWN;
        VEC_PUSH(walk.stack, (struct scope){.outer = UNKNOWN,
                                            .inner = UNKNOWN,
                                            .heavy = UNKNOWN,
                                            .region = UNKNOWN,
                                            .run = UNKNOWN,
                                            .sequence = UNKNOWN});
        for (size_t i = 0; i <= thread->events.count; i++) {
            bool is_over = i == thread->events.count;
            int64_t until_ns = is_over ? INT64_MAX : thread->events.items[i].start_ns;
            while (next < events->launches.count &&
                   events->launches.items[next].thread == (row_id)row &&
                   launch_moment(&events->launches.items[next]) < until_ns)
                place_launch(&walk, &events->launches.items[next++]);
            if (!is_over)
                open_range(&walk, &thread->events.items[i], row);
        }
    }
    VEC_FREE(walk.stack);
}
