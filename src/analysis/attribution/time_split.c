#include "analysis/attribution/time_split.h"

/* Precompiling the header took 23 to 31 times as long as preprocessing it, and a kernel 2 to 6. */
enum {
    HEADER_RATIO = 12
};

static micros *part_of(struct time_split *split, enum stage stage)
{
    switch (stage) {
    case STAGE_GUARDS:
        return &split->guards;
    case STAGE_KERNEL_COMPILE:
        return &split->kernels;
    case STAGE_AUTOTUNE:
        return &split->autotune;
    case STAGE_CACHE:
    case STAGE_OTHER:
    case STAGE_WAITING:
        return &split->cache;
    default:
        return &split->nodes;
    }
}

/*
 * The trace does not say what each run of the C++ compiler built. Before a process's first kernel,
 * PyTorch preprocesses the header, and precompiles it unless it is on disk. Without workers, it
 * then builds the kernels in the order of the generated code.
 */
static void identify_builds(struct time_split *split, const struct compile *compile, bool in_order)
{
    const struct texts *names = compile->outline.cpp_kernels;
    size_t kernels = texts_count(names), count = split->cpp_builds.count;
    const struct kernel_time *builds = split->cpp_builds.items;
    if (!kernels || count < kernels || count > kernels + 2)
        return;
    size_t extra = count - kernels;
    bool looks_like_header = count > 1 && builds[1].time / HEADER_RATIO > builds[0].time;
    if (looks_like_header != (extra == 2))
        return;
    for (size_t i = 1; i < count && !extra; i++)
        in_order &= builds[0].time > builds[i].time / HEADER_RATIO;
    if (extra == 2) {
        split->header = MIN(builds[0].time + builds[1].time, split->kernels);
        split->kernels -= split->header;
    }
    while (extra--)
        VEC_REMOVE(split->cpp_builds, 0);
    for (size_t i = 0; i < kernels && in_order; i++)
        split->cpp_builds.items[i].name = names->items[i];
}

/* Some versions load each test program in a new Python process, which has no span. Count the gap
 * between two tests as loading, and assume the shortest gap after the last test. */
struct probe_loads {
    const struct span *last;
    micros sum, shortest;
};

static void add_probe(struct probe_loads *loads, const struct span *probe)
{
    if (loads->last && loads->last + 1 == probe && loads->last->depth == probe->depth) {
        micros gap = MAX(probe->start - span_end(loads->last), 0);
        loads->shortest = loads->sum ? MIN(loads->shortest, gap) : gap;
        loads->sum += gap;
    }
    loads->last = probe;
}

struct time_split time_split_of(const struct compile *compile)
{
    struct time_split split = {0};
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT && !compile->spans.count; stage++)
        *part_of(&split, stage) += MAX(compile->stages[stage], 0);

    /* The stage of the open span at each depth, but autotuning for all that is inside that. */
    enum stage open[MAX_SPAN_DEPTH + 2] = {STAGE_NONE};
    struct probe_loads loads = {0};
    bool in_order = true;
    VEC_EACH (span, compile->spans) {
        enum stage outer = open[span->depth];
        enum stage stage = open[span->depth + 1] = outer == STAGE_AUTOTUNE ? outer : span->stage;
        if (span->stage == STAGE_NONE)
            continue;
        bool is_build = stage == STAGE_KERNEL_COMPILE && span_has(span->name, SPAN_CPP_BUILD);
        bool is_probe = is_build && !span->concurrent && outer != STAGE_KERNEL_COMPILE;
        *(is_probe ? &split.cpu_probes : part_of(&split, stage)) += span->self;
        if (is_probe)
            add_probe(&loads, span);
        else if (is_build)
            VEC_PUSH(split.cpp_builds, (struct kernel_time){NULL, KERNEL_COMPILE, span->duration});
        in_order &= !(is_build && span->concurrent);
    }
    micros loading = MIN(loads.sum + loads.shortest, split.nodes);
    split.nodes -= loading;
    split.cpu_probes += loading;
    identify_builds(&split, compile, in_order);
    return split;
}

void time_split_free(struct time_split *split)
{
    VEC_FREE(split->cpp_builds);
}
