/* Code that runs eagerly though the program asked for it to be compiled. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

static bool lacks_graphs(const struct process *process)
{
    return process_has_source(process, SOURCE_TRACE) &&
           !VEC_ANY(compile, process->compiles,
                    compile->size.ops > 0 ||
                        (compile->merge.reached_backend && !compile->is_declined));
}

/* A library's helper, or a comprehension, holds little of a model's work. */
static bool holds_work(const struct compile *compile)
{
    struct frame function = compile_place(compile);
    return text_equal(function.function, "forward") ||
           (function.owner == FRAME_USER && !str_starts(str_of(function.function), "<"));
}

/* Counts the compile in its function's finding. Returns that finding if it is new, else NULL. */
static struct finding *count_function(struct finder *finder, struct compile_ref where,
                                      bool has_no_graph, const char *reason)
{
    const struct compile *compile = where.compile;
    struct frame function = compile_place(compile);
    struct finding *finding = finder_group(finder, FINDING_NOT_COMPILED, compile->name, function);
    finding_count(finding, where, UNKNOWN); /* its cost is in every step, which logs do not time */
    if (finding->count > 1)
        return NULL;
    finding->message = pool_format(finder->pool, "%s%s is not compiled and runs eagerly: %s",
                                   compile->resumed_from ? "The rest of " : "",
                                   compile_phrase(finder->pool, compile), reason);
    finding_add_detail(finding, finder->pool,
                       has_no_graph ? "No graph was compiled in the whole run, so torch.compile "
                                      "gains nothing."
                                    : "Its own operators are not fused, though functions that it "
                                      "calls may be compiled one by one.");
    if (function.owner != FRAME_USER && compile->caller.file)
        finding_place(finding, finder->pool, &compile->caller, &function);
    return finding;
}

static void take_remedy(struct finder *finder, struct finding *finding, size_t index)
{
    const struct finding *cause = &finder->findings->items[index];
    finding_advise(finding, finder->pool, ADVICE_NOT_COMPILED, SLOTS({"remedy", cause->remedy}));
    finding_follow(finding, cause);
}

static void add_skipped(struct finder *finder, struct compile_ref where, bool has_no_graph)
{
    const struct finding *cause = break_behind_skip(finder, where.compile);
    if (!cause || cause->severity == SEVERITY_INFO || !(has_no_graph || holds_work(where.compile)))
        return;
    /* What is given up is then only the library's code around the network. */
    if (!has_no_graph && finding_has_advice(cause, ADVICE_COMPILE_LESS) &&
        compile_place(where.compile).owner != FRAME_USER)
        return;
    size_t index = cause->index;
    const struct graph_break *found = VEC_LAST(where.compile->breaks);
    const char *place = short_place(finder->pool, found->file, found->line);
    struct finding *finding =
        count_function(finder, where, has_no_graph,
                       pool_format(finder->pool, "PyTorch cannot resume after its graph break%s%s",
                                   place ? " at " : "", text_or(place, "")));
    if (finding)
        take_remedy(finder, finding, index);
}

/* It follows from the failure's own finding, which is an error already. */
static void add_suppressed(struct finder *finder, struct compile_ref where, bool has_no_graph,
                           int64_t failure)
{
    if (failure == UNKNOWN || !(has_no_graph || holds_work(where.compile)))
        return;
    struct finding *finding = count_function(finder, where, has_no_graph,
                                             "its compile failed, and suppress_errors hides that");
    if (finding)
        take_remedy(finder, finding, (size_t)failure);
}

/* `device` is the GPU that lacks bfloat16, if PyTorch warned of one. */
static void add_declined(struct finder *finder, struct compile_ref where, bool has_no_graph,
                         const char *device)
{
    struct finding *finding = count_function(
        finder, where, has_no_graph,
        device ? pool_format(finder->pool, "Inductor skips it, as %s lacks bfloat16", device)
               : "the backend skipped its graph");
    if (finding)
        finding_advise(finding, finder->pool, device ? ADVICE_NO_BFLOAT16 : ADVICE_DECLINED, NULL);
}

static bool is_flex_at_limit(const struct finding *finding)
{
    return finding->kind == FINDING_RECOMPILE_LIMIT &&
           str_starts(str_of(finding->compiles.items[0].compile->function), "flex_attention");
}

/* PyTorch's warning names no caller, so only flex_attention's own limit is taken as its cause. */
static void add_unfused_flex(struct finder *finder)
{
    int64_t limit = UNKNOWN;
    VEC_EACH (finding, *finder->findings)
        limit = is_flex_at_limit(finding) ? (int64_t)finding->index : limit;
    if (limit == UNKNOWN &&
        !VEC_ANY(process, finder->run->processes, process->outside_compiles.runs_flex_unfused))
        return;
    struct finding *finding = finding_add(finder->findings, FINDING_NOT_COMPILED);
    finding->count = 1;
    finding->message = pool_format(
        finder->pool,
        "flex_attention is not compiled%s, so it runs unfused and materializes the whole matrix of "
        "scores, which can exhaust memory",
        limit == UNKNOWN ? "" : " past its recompile limit");
    if (limit == UNKNOWN) {
        finding_advise(finding, finder->pool, ADVICE_FLEX_UNFUSED, NULL);
        return;
    }
    take_remedy(finder, finding, (size_t)limit);
    finding_place_at(finding,
                     compile_frame(finder->findings->items[limit].compiles.items->compile));
}

void find_uncompiled(struct finder *finder)
{
    CLEANUP(map_free) struct map failures = {0}; /* the finding of each compile that failed */
    VEC_EACH (finding, *finder->findings)
        if (finding->kind == FINDING_FAILURE)
            VEC_EACH (where, finding->compiles)
                *map_slot(&failures, MAP_KEY(where->compile)) = (int64_t)finding->index;
    const char *lacks_bfloat16 = NULL;
    bool has_declined = false;
    VEC_EACH (process, finder->run->processes)
        lacks_bfloat16 = text_or(lacks_bfloat16, process->outside_compiles.lacks_bfloat16);
    VEC_EACH (process, finder->run->processes) {
        bool has_no_graph = lacks_graphs(process);
        VEC_EACH (compile, process->compiles) {
            struct compile_ref where = {process, compile};
            has_declined |= compile->is_declined;
            if (compile->is_declined)
                add_declined(finder, where, has_no_graph, lacks_bfloat16);
            else if (!compile->limit && compile_is_skipped(compile))
                add_skipped(finder, where, has_no_graph);
            else if (!compile->limit && compile->failure.is_suppressed)
                add_suppressed(finder, where, has_no_graph, map_get(&failures, MAP_KEY(compile)));
        }
    }
    if (lacks_bfloat16 && !has_declined) {
        struct finding *finding = finding_add(finder->findings, FINDING_NOT_COMPILED);
        finding->count = 1;
        finding->message = pool_format(
            finder->pool,
            "Functions with bfloat16 tensors are not compiled and run eagerly: Inductor "
            "skips them, as %s lacks that type",
            lacks_bfloat16);
        finding_advise(finding, finder->pool, ADVICE_NO_BFLOAT16, NULL);
    }
    add_unfused_flex(finder);
}
