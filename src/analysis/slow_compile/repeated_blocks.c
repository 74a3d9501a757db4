/* What compiling a repeated block once, in place of the whole graph, would save. */
#include "analysis/attribution/attribution.h"
#include "analysis/attribution/time_split.h"
#include "analysis/findings/advice.h"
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

/* Each repeat becomes a call, which slows a step that has less time than this for each. */
enum {
    MIN_MICROS_FOR_BLOCK = 1000,
    MIN_MICROS_FOR_ITERATION = 100,
};

/* A loop in PyTorch's own code, such as an optimizer's, is not the user's to change. */
static bool is_actionable(const struct outline *outline, const struct repeat *repeat)
{
    const struct outline_line *line = outline_line_at(outline, repeat->line);
    return repeat->count > 1 && (outline_module_at(outline, repeat->module) ||
                                 (line && frame_owner(str_of(line->file)) != FRAME_TORCH));
}

/* A block whose input needs no gradient has another backward, and so a compile of its own. */
static int64_t copies_compiled(const struct compile *compile, const struct repeat *repeat)
{
    if (!repeat->starts_gradients)
        return 1;
    CLEANUP(vec_free) phase_vec phases = compile_phases(compile);
    return 1 + VEC_ANY(phase, phases, span_has(phase->name, SPAN_BACKWARD));
}

static double kept_nodes(const struct compile *compile, const struct repeat *repeat)
{
    return (double)copies_compiled(compile, repeat) * (double)repeat->nodes / (double)repeat->count;
}

/* A compile's repeats together. */
struct estimate {
    double nodes, repeated; /* of the whole graph, and of all the repeats */
    double kept;            /* the nodes that would still be compiled */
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
            estimate.kept += kept_nodes(compile, repeat);
        }
    }
    CLEANUP(time_split_free) struct time_split split = time_split_of(compile);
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
    return estimate;
}

/* Blocks that differ in a guarded value are each traced, but then hit the caches. */
static micros saving_of(const struct estimate *estimate, const struct compile *compile,
                        const struct repeat *repeat)
{
    double removed = (double)repeat->nodes - kept_nodes(compile, repeat);
    double node_time = estimate->node_time - (repeat->varies ? estimate->tracing_time : 0);
    double saving =
        fmax(node_time, 0) * (1 - estimate->kept / estimate->nodes) + estimate->kernel_time;
    return from_seconds(REALIZED_SHARE * saving * removed / (estimate->repeated - estimate->kept));
}

/* A nested region has costs of its own, which four blocks did not make up for, and eight did. It
 * needs an edit of the block's class. */
static enum advice_id advice_for(struct compile_ref where, const struct repeat *repeat)
{
    enum {
        REGIONS_SINCE = 210,
        REGION_MIN_COUNT = 8
    };
    if (repeat->module == UNKNOWN)
        return ADVICE_UNROLLED_LOOP;
    if (repeat->varies)
        return ADVICE_REPEATED_BLOCK_VARIES;
    const struct outline_line *line = outline_line_at(&where.compile->outline, repeat->line);
    bool region_helps = where.process->torch_at_least >= REGIONS_SINCE &&
                        repeat->count >= REGION_MIN_COUNT && line &&
                        frame_owner(str_of(line->file)) == FRAME_USER;
    return region_helps ? ADVICE_REPEATED_BLOCK_OR_REGION : ADVICE_REPEATED_BLOCK;
}

/* The compiles that the blocks would need: those of the model, for each kind of block. */
static int64_t expected_compiles(const struct finding *finding, const struct repeat *repeat)
{
    struct compile_ref first = finding->compiles.items[0];
    const struct outline *outline = &first.compile->outline;
    const char *type = outline_module_at(outline, repeat->module)->type;
    int64_t compiles =
        VEC_SUM(int64_t, each, first.process->compiles,
                each->frame == first.compile->frame && each->epoch == first.compile->epoch);
    int64_t kinds = VEC_SUM(int64_t, module, outline->modules, type && module->type == type);
    kinds = MAX(kinds, 1) + copies_compiled(first.compile, repeat) - 1;
    return compiles * MAX(kinds, repeat->varies ? MIN(repeat->count, INT32_MAX) : 1);
}

/* Python that compiles each block, with room for twice the expected compiles and for evaluation. */
static const char *loop_over_blocks(struct pool *pool, struct compile_ref where,
                                    const struct outline_module *module, int64_t compiles)
{
    enum {
        DEFAULT_LIMIT = 8,
        ROOM = 4
    };
    const struct outline *outline = &where.compile->outline;
    const struct outline_module *list = outline_parent(outline, module);
    bool is_one_list = list && list->name && str_starts(str_of(module->name), "0-");
    for (const struct outline_module *above = list; above; above = outline_parent(outline, above))
        is_one_list &= above->instances == 1;
    struct buf code = {0};
    if (ROOM * compiles > DEFAULT_LIMIT)
        buf_printf(&code, "torch._dynamo.config.recompile_limit = %" PRId64 "\n", ROOM * compiles);
    const char *statement = compile_statement(pool, where.process, module, "block");
    struct str path = str_of(module_expression(pool, outline, list));
    bool is_self = str_is(path, "self") || str_starts(path, "self.") || str_starts(path, "self[");
    if (is_one_list || !module->type)
        buf_printf(&code, "for block in %s%.*s.children():\n    %s", is_self ? "model" : "",
                   STR_ARG(str_skip(path, is_self ? strlen("self") : 0)), statement);
    else
        buf_printf(
            &code,
            "for block in model.modules():\n    if type(block).__name__ == \"%s\":\n        %s",
            module->type, statement);
    return pool_take(pool, &code);
}

static void advise(struct finding *finding, struct pool *pool, const struct repeat *repeat,
                   const char *block)
{
    struct compile_ref where = finding->compiles.items[0];
    const struct outline_module *module =
        outline_module_at(&where.compile->outline, repeat->module);
    int64_t compiles = module ? expected_compiles(finding, repeat) : 0;
    const char *gradients = copies_compiled(where.compile, repeat) > 1
                                ? "as the first block's input needs no gradient"
                                : "and up to twice as many if the first block's input needs no "
                                  "gradient, as with frozen embeddings";
    finding_advise(
        finding, pool, advice_for(where, repeat),
        SLOTS({"block", block}, {"attribute", repeat->varies},
              {"loop", module ? loop_over_blocks(pool, where, module, compiles) : NULL},
              {"compiles",
               pool_format(pool,
                           "Expect about %" PRId64
                           " compile%s of it, %s. Calls that are not compiled now add theirs.",
                           compiles, plural(compiles), gradients)}));
    if (module && finding->compiles.count > 1 &&
        compile_is_recompile(VEC_LAST(finding->compiles)->compile))
        finding_add_detail(
            finding, pool,
            "This is an alternative to removing the recompiles: the savings overlap.");
}

static void describe(struct finding *finding, struct pool *pool, const struct repeat *repeat,
                     micros step)
{
    struct compile_ref where = finding->compiles.items[0];
    const struct outline *outline = &where.compile->outline;
    const struct outline_module *module = outline_module_at(outline, repeat->module);
    const char *count = pool_format(pool, "%" PRId64, repeat->count);
    const char *path = module ? module_path(pool, outline, module) : NULL;
    const char *block = module ? text_or(module->type, pool_format(pool, "of %s", path)) : NULL;
    bool slows_step = step > 0 && step / repeat->count <
                                      (module ? MIN_MICROS_FOR_BLOCK : MIN_MICROS_FOR_ITERATION);
    const char *gain = slows_step ? ""
                                  : pool_format(pool, ". Compile it once to save about %s",
                                                time_text(finding->saving).text);
    if (module)
        finding->message = pool_format(pool, "%s is compiled %s times over, as %s%s",
                                       text_or(module->type, "One block"), count, path, gain);
    else
        finding->message = pool_format(
            pool, "The same code is traced %s times from %s on, as in an unrolled loop%s", count,
            short_place(pool, finding->file, finding->line), gain);
    finding_format_detail(finding, pool,
                          "The repeats are %" PRId64 " of the graph's %" PRId64 " nodes.",
                          repeat->nodes, outline_nodes(outline));
    if (!slows_step) {
        advise(finding, pool, repeat, block);
        return;
    }
    finding->saving = 0;
    finding_advise(
        finding, pool, ADVICE_REPEATS_IN_SHORT_STEP,
        SLOTS(
            {"step", step_time_text(step).text}, {"count", count},
            {"trial", module ? " `pt2scope try --job-steps N` times both ways for N steps." : ""}));
}

/* The first repeat of each finding, which words it once its saving is complete. */
typedef VEC(struct repeat) repeat_vec;

static void add_repeat(struct finder *finder, repeat_vec *firsts, struct compile_ref where,
                       const struct repeat *repeat, micros cost, micros saving)
{
    const struct compile *compile = where.compile;
    const struct outline_module *module = outline_module_at(&compile->outline, repeat->module);
    const struct outline_line *line = outline_line_at(&compile->outline, repeat->line);
    struct frame place = compile_frame(compile);
    if (line)
        place = (struct frame){line->file, line->function, module ? NULL : line->code,
                               .line = line->line};
    const char *path = module ? module_path(finder->pool, &compile->outline, module) : NULL;
    struct finding *finding = finder_group(finder, FINDING_REPEATED_BLOCK, path, place);
    if (!finding->count) {
        VEC_PUSH(*firsts, *repeat);
        finding->repeats = repeat->count;
        if (module && frame_owner(str_of(finding->file)) != FRAME_USER && compile->caller.file)
            finding_place_at(finding, compile->caller);
    }
    finding_count(finding, where, cost);
    finding->saving = add_known(finding->saving, saving);
}

static void search_compile(struct finder *finder, repeat_vec *firsts, struct compile_ref where,
                           bool is_first)
{
    const struct compile *compile = where.compile;
    struct estimate estimate = estimate_of(compile, is_first);
    if (estimate.repeated < MIN_REPEATED_SHARE * estimate.nodes ||
        estimate.repeated > estimate.nodes)
        return;
    double size_time = estimate.node_time + estimate.kernel_time;
    VEC_EACH (repeat, compile->outline.repeats) {
        micros saving =
            is_actionable(&compile->outline, repeat) ? saving_of(&estimate, compile, repeat) : 0;
        micros cost = from_seconds(size_time * (double)repeat->nodes / estimate.nodes);
        if (to_seconds(saving) >= fmax(MIN_SAVING_S, MIN_SAVING_SHARE * size_time))
            add_repeat(finder, firsts, where, repeat, cost, MIN(saving, cost));
    }
}

void find_repeated_blocks(struct finder *finder, micros step)
{
    CLEANUP(vec_free) repeat_vec firsts = {0};
    size_t next = finder->findings->count;
    VEC_EACH (process, finder->run->processes) {
        size_t graphs = 0;
        VEC_EACH (compile, process->compiles) {
            graphs += outline_nodes(&compile->outline) > 0;
            /* Under generate each block would be compiled for its own part of the cache. */
            if (compile->outline.repeats.count && compile->time > 0 && !compile->is_under_generate)
                search_compile(finder, &firsts, (struct compile_ref){process, compile},
                               graphs == 1);
        }
    }
    VEC_EACH (first, firsts)
        describe(&finder->findings->items[next++], finder->pool, first, step);
}
