/* What compiling a repeated block once, in place of the whole graph, would save. */
#include "analysis/attribution/attribution.h"
#include "analysis/attribution/time_split.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/groups.h"
#include "analysis/slow_compile/slow_compile.h"
#include "base/data/quantity.h"

#include <inttypes.h>
#include <math.h>

/* A process's first compile also imports modules and traces patterns, whatever its size. */
#define FIRST_INDUCTOR_COMPILE_S 2.5
#define FIRST_DYNAMO_COMPILE_S 0.3

/* Time beyond this for each node has another cause than the size of the graph. */
#define MOST_S_PER_NODE 0.5

/* Each block has inputs and outputs of its own, so it costs more than its share of the graph. */
#define REALIZED_SHARE 0.9

#define MIN_REPEATED_SHARE 0.4 /* of the nodes: the advice leaves the others uncompiled */
#define MIN_SAVING_S 0.3
#define MIN_SAVING_SHARE 0.1

/* A loop in PyTorch's own code, such as an optimizer's, is not the user's to change. */
static bool is_actionable(const struct outline *outline, const struct repeat *repeat)
{
    const struct outline_line *line = outline_line_at(outline, repeat->line);
    return repeat->count > 1 && (outline_module_at(outline, repeat->module) ||
                                 (line && frame_owner(str_of(line->file)) != FRAME_TORCH));
}

/* A compile's repeats together. */
struct estimate {
    double nodes, repeated; /* of the whole graph, and of all the repeats */
    double kept;            /* the nodes of one of each repeat */
    double node_time, kernel_time;
    double tracing_time; /* the part of `node_time` before the caches are asked */
};

static struct estimate estimate_of(const struct compile *compile, bool is_first)
{
    const struct outline *outline = &compile->outline;
    struct estimate estimate = {.nodes = (double)outline_nodes(outline)};
    VEC_EACH (repeat, outline->repeats) {
        if (is_actionable(outline, repeat)) {
            estimate.repeated += (double)repeat->nodes;
            estimate.kept += (double)repeat->nodes / (double)repeat->count;
        }
    }
    struct time_split split = time_split_of(compile);
    bool ran_inductor = compile->stages[STAGE_INDUCTOR] + compile->stages[STAGE_UNSPLIT] > 0;
    double time = to_seconds(split.nodes + split.guards);
    double once = !is_first ? 0 : ran_inductor ? FIRST_INDUCTOR_COMPILE_S : FIRST_DYNAMO_COMPILE_S;
    estimate.node_time = fmin(fmax(time - once, time / 4), MOST_S_PER_NODE * estimate.nodes);
    estimate.tracing_time = to_seconds(compile->stages[STAGE_DYNAMO] + split.guards);
    /* Equal kernels are compiled once already. One block needs as many as it has calls. */
    double kernels = (double)compile->size.kernels;
    double needed = (double)outline->kernel_calls * estimate.kept / estimate.nodes;
    if (ran_inductor && outline->kernel_calls > 0 && needed < kernels)
        estimate.kernel_time = to_seconds(split.kernels) * (1 - needed / kernels);
    time_split_free(&split);
    return estimate;
}

/* Blocks that differ in a guarded value are each traced, but then hit the caches. */
static micros saving_of(const struct estimate *estimate, const struct repeat *repeat)
{
    double removed = (double)repeat->nodes * (1 - 1 / (double)repeat->count);
    double node_time = estimate->node_time - (repeat->varies ? estimate->tracing_time : 0);
    double saving =
        fmax(node_time, 0) * (1 - estimate->kept / estimate->nodes) + estimate->kernel_time;
    return from_seconds(REALIZED_SHARE * saving * removed / (estimate->repeated - estimate->kept));
}

/* A nested region has costs of its own, which four blocks did not make up for, and twelve did. */
static enum advice_id advice_for(const struct process *process, const struct repeat *repeat)
{
    enum {
        REGIONS_SINCE = 210,
        REGION_MIN_COUNT = 12
    };
    if (repeat->module == UNKNOWN)
        return ADVICE_UNROLLED_LOOP;
    if (repeat->varies)
        return ADVICE_REPEATED_BLOCK_VARIES;
    bool region_helps =
        process->torch_at_least >= REGIONS_SINCE && repeat->count >= REGION_MIN_COUNT;
    return region_helps ? ADVICE_REPEATED_BLOCK_OR_REGION : ADVICE_REPEATED_BLOCK;
}

static void describe(struct finding *finding, struct pool *pool, const struct repeat *repeat)
{
    struct compile_ref where = finding->compiles.items[0];
    const struct outline *outline = &where.compile->outline;
    const struct outline_module *module = outline_module_at(outline, repeat->module);
    const char *count = pool_format(pool, "%" PRId64, repeat->count);
    const char *path = module ? module_path(pool, outline, module) : NULL;
    const char *block = module ? text_or(module->type, pool_format(pool, "of %s", path)) : NULL;
    struct quantity saving = time_text(finding->saving);
    if (module)
        finding->message = pool_format(
            pool, "%s is compiled %s times over, as %s. Compile it once to save about %s",
            text_or(module->type, "One block"), count, path, saving.text);
    else
        finding->message =
            pool_format(pool,
                        "The same code is traced %s times from %s on, as in an unrolled loop. "
                        "Compile it once to save about %s",
                        count, short_place(pool, finding->file, finding->line), saving.text);
    finding_format_detail(finding, pool,
                          "The repeats are %" PRId64 " of the graph's %" PRId64 " nodes.",
                          repeat->nodes, outline_nodes(outline));
    finding_advise(finding, pool, advice_for(where.process, repeat),
                   SLOTS({"block", block}, {"count", count}, {"attribute", repeat->varies}));
}

struct block_finder {
    struct pool *pool;
    finding_vec *findings;
    struct groups groups;
    VEC(struct repeat) firsts; /* by group; it words the finding once the saving is complete */
};

static void add_repeat(struct block_finder *finder, struct compile_ref where,
                       const struct repeat *repeat, micros cost, micros saving)
{
    const struct compile *compile = where.compile;
    const struct outline_module *module = outline_module_at(&compile->outline, repeat->module);
    const struct outline_line *line = outline_line_at(&compile->outline, repeat->line);
    struct group_key key = {module ? module_path(finder->pool, &compile->outline, module) : NULL,
                            line ? line->function : compile->function,
                            line ? line->file : compile->file, line ? line->line : compile->line};
    struct group *group =
        groups_find(&finder->groups, finder->findings, FINDING_REPEATED_BLOCK, key);
    struct finding *finding = &finder->findings->items[group->finding];
    if (!finding->count) {
        VEC_PUSH(finder->firsts, *repeat);
        finding->code = line && !module ? line->code : NULL;
        finding->repeats = repeat->count;
    }
    finding_count(finding, where, cost);
    finding->saving = add_known(finding->saving, saving);
}

static void search_compile(struct block_finder *finder, struct compile_ref where, bool is_first)
{
    const struct compile *compile = where.compile;
    struct estimate estimate = estimate_of(compile, is_first);
    if (estimate.repeated < MIN_REPEATED_SHARE * estimate.nodes ||
        estimate.repeated > estimate.nodes)
        return;
    double size_time = estimate.node_time + estimate.kernel_time;
    VEC_EACH (repeat, compile->outline.repeats) {
        micros saving = is_actionable(&compile->outline, repeat) ? saving_of(&estimate, repeat) : 0;
        micros cost = from_seconds(size_time * (double)repeat->nodes / estimate.nodes);
        if (to_seconds(saving) >= fmax(MIN_SAVING_S, MIN_SAVING_SHARE * size_time))
            add_repeat(finder, where, repeat, MAX(cost, saving), saving);
    }
}

void find_repeated_blocks(const struct run *run, finding_vec *findings)
{
    struct block_finder finder = {.pool = run->pool, .findings = findings};
    VEC_EACH (process, run->processes) {
        size_t graphs = 0;
        VEC_EACH (compile, process->compiles) {
            graphs += outline_nodes(&compile->outline) > 0;
            if (compile->outline.repeats.count && compile->time > 0)
                search_compile(&finder, (struct compile_ref){process, compile}, graphs == 1);
        }
    }
    VEC_EACH (first, finder.firsts) {
        size_t finding = finder.groups.list.items[first - finder.firsts.items].finding;
        describe(&findings->items[finding], run->pool, first);
    }
    VEC_FREE(finder.firsts);
    groups_free(&finder.groups);
}
