/* Proposes the changes that may help a program, from what one run of it showed. */
#include "trial/candidates.h"

#include "analysis/findings/advice.h"
#include "analysis/findings/fixes.h"

#include <inttypes.h>

/* Promises only order the candidates, so they are rough. One below LEAST is not worth a run. */
static const double LEAST = 0.1, CUDA_GRAPHS = 0.9, BROKEN_CUDA_GRAPHS = 0.3, DECODING = 0.8,
                    STATIC_SHAPES = 0.12, AUTOTUNING = 0.11;

struct planner {
    struct pool *pool;
    const struct survey *survey;
    bool has_steps, autotunes;
    const struct site *site;
    candidate_vec found;
};

static double share(micros part, micros whole)
{
    return whole > 0 ? (double)MAX(part, 0) / (double)whole : 0;
}

static void propose(struct planner *planner, struct candidate candidate)
{
    candidate.site = planner->site;
    if (candidate.promise < LEAST)
        return;
    candidate.promise *= share(planner->site->time, planner->survey->time);
    VEC_PUSH(planner->found, candidate);
}

static const char *part_label(const struct planner *planner, const struct part *part)
{
    if (part->path)
        return part->path + (*part->path == '.');
    return pool_format(planner->pool, "the %" PRId64 " %s modules", part->count, part->classes);
}

static const char *percent(const struct planner *planner, micros time)
{
    return pool_format(planner->pool, "%.0f%%", 100 * share(time, planner->site->time));
}

/* Graph breaks split a model into compiles, and those show where the time goes. */
static void propose_parts(struct planner *planner)
{
    const struct site *site = planner->site;
    struct candidate only = {.kind = CHANGE_PART}, without = {.kind = CHANGE_LEAVE_OUT};
    for (const struct part *part = site->parts; part < site->parts + site->part_count; part++) {
        /* A part that was traced into its caller's graph has no time of its own. */
        double inside = share(part->time ? part->time : site->longest, site->time);
        double alone =
            site->has_breaks && part->path && part->weight >= 0.5 ? (1 - inside) * part->weight : 0;
        double left_out = share(part->time, site->time) * (1 - part->weight);
        if (alone > only.promise)
            only.promise = alone, only.part = part;
        if (left_out > without.promise)
            without.promise = left_out, without.part = part;
    }
    if (only.part) {
        const char *label = part_label(planner, only.part);
        only.description = pool_format(planner->pool, "Compile only %s", label);
        only.finding = pool_format(planner->pool,
                                   "%s has %.0f%% of the layers, and graph breaks "
                                   "split the code around it",
                                   label, 100 * only.part->weight);
        propose(planner, only);
    }
    if (without.part) {
        const char *label = part_label(planner, without.part);
        without.description = pool_format(planner->pool, "Leave %s uncompiled", label);
        without.finding = pool_format(planner->pool, "%s of the compile time goes to %s",
                                      percent(planner, without.part->time), label);
        propose(planner, without);
    }
}

static void propose_blocks(struct planner *planner)
{
    const struct part *blocks = planner->site->blocks;
    const char *label = part_label(planner, blocks);
    double saving = blocks->weight * (1 - (double)blocks->kinds / (double)blocks->count);
    struct candidate candidate = {
        .part = blocks,
        .finding = pool_format(planner->pool, "Each of %s is traced and compiled anew", label)};
    const struct {
        enum change_kind kind;
        const char *before, *after;
        double promise;
    } ways[] = {
        {CHANGE_BLOCKS, "Compile only ", "", 0.8 * saving},
        {CHANGE_BLOCKS_AND_REST, "Compile ", ", and the other modules apart",
         planner->site->rest->count ? 0.5 * saving : 0},
        {CHANGE_REGION, "Make ", " nested compile regions", blocks->is_built_in ? 0 : 0.4 * saving},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        candidate.kind = ways[i].kind;
        candidate.promise = ways[i].promise;
        candidate.description =
            pool_format(planner->pool, "%s%s%s", ways[i].before, label, ways[i].after);
        propose(planner, candidate);
    }
}

static void propose_dynamic(struct planner *planner)
{
    const struct site *site = planner->site;
    const char *finding = pool_format(planner->pool, "%s of the compile time goes to new sizes",
                                      percent(planner, site->size_recompile_time));
    if (!text_equal(site->dynamic, "True"))
        propose(planner,
                (struct candidate){CHANGE_DYNAMIC, NULL, "Compile with dynamic=True", finding,
                                   .promise = 0.6 * share(site->size_recompile_time, site->time)});
    bool is_dynamic = site->dynamic ? text_equal(site->dynamic, "True") : site->size_recompile_time;
    /* The cache of generate() has a new size in every call. */
    if (is_dynamic && planner->has_steps && !site->is_under_generate)
        propose(planner,
                (struct candidate){CHANGE_STATIC, NULL, "Compile with dynamic=False",
                                   "Code for dynamic sizes is slower to compile and to run",
                                   .promise = STATIC_SHAPES});
}

static bool can_change_decoding(const struct site *site)
{
    return site->is_under_generate && site->statement.form == SITE_CALL && site->is_owner &&
           !site->is_module && site->statement.module;
}

static void propose_modes(struct planner *planner)
{
    const struct site *site = planner->site;
    bool is_tuned = site->mode && strstr(site->mode, "max-autotune");
    bool has_graphs =
        text_equal(site->mode, "'reduce-overhead'") || text_equal(site->mode, "'max-autotune'");
    if (planner->survey->may_wait_for_launches && !has_graphs &&
        site->is_under_generate == can_change_decoding(site))
        propose(planner,
                (struct candidate){.kind = CHANGE_CUDA_GRAPHS,
                                   .description = site->is_under_generate
                                                      ? "Decode with CUDA graphs and a static cache"
                                                      : "Use CUDA graphs",
                                   .finding = "The GPU keeps up with the host's launches",
                                   .promise = site->has_breaks ? BROKEN_CUDA_GRAPHS : CUDA_GRAPHS});
    if (planner->autotunes && !is_tuned)
        propose(planner, (struct candidate){.kind = CHANGE_AUTOTUNE,
                                            .description = "Autotune the kernels",
                                            .finding = "--modes asks for it",
                                            .promise = AUTOTUNING});
}

static void propose_edits(struct planner *planner)
{
    const struct site *site = planner->site;
    enum site_form form = site->statement.form;
    /* In place of an indirect call, the user can only call Module.compile(). */
    if (form == SITE_INDIRECT && !(site->statement.module && site->is_owner && site->calls == 1))
        return;
    propose_dynamic(planner);
    if (planner->has_steps && (!site->backend || text_equal(site->backend, "'inductor'")))
        propose_modes(planner);
    if (can_change_decoding(site))
        propose(planner, (struct candidate){.kind = CHANGE_DECODING,
                                            .description = "Compile only the decoding steps",
                                            .finding = "generate() compiles again for its prompts",
                                            .promise = DECODING});
    bool has_name = site->statement.module || (site->is_module && form == SITE_CALL);
    if (site->calls != 1 || !has_name || form == SITE_INNER_DECORATOR)
        return;
    propose_parts(planner);
    /* Compiling blocks can double the step. Under generate(), each is guarded on its own index. */
    if (site->blocks && planner->has_steps && !site->is_under_generate)
        propose_blocks(planner);
}

/* Findings have no such fix, since only a run shows that the compiler has what the CPU has. */
static void propose_cpu_setting(struct planner *planner, const finding_vec *findings)
{
    const char *python =
        pool_text(planner->pool, str_of("import torch._inductor.config\n"
                                        "torch._inductor.config.cpp.vec_isa_ok = True\n"));
    VEC_EACH (finding, *findings) {
        double promise = 0.5 * share(finding->cost, planner->survey->time);
        if (!finding_has_advice(finding, ADVICE_CPU_PROBES) || promise < LEAST / 2)
            continue;
        const char *fix =
            fix_for_all_threads(planner->pool, finding->compiles.items[0].process, python);
        VEC_PUSH(planner->found, (struct candidate){.python = fix,
                                                    .finding = finding->message,
                                                    .promise = promise,
                                                    .is_general = true});
    }
}

candidate_vec plan_candidates(struct pool *pool, const finding_vec *findings,
                              const struct survey *survey, bool has_steps, bool autotunes)
{
    struct planner planner = {pool, survey, has_steps, .autotunes = autotunes};
    CLEANUP(set_free) struct set seen = {0};
    VEC_EACH (finding, *findings) {
        /* A finding's cost includes compiles that its fix only merges. */
        double promise = 0.5 * share(finding_weight(finding), survey->time);
        if (finding->fix && set_add(&seen, str_of(finding->fix)))
            VEC_PUSH(planner.found,
                     (struct candidate){.python = finding->fix,
                                        .finding = finding->message,
                                        .promise = MIN(promise, 0.5),
                                        .is_general = finding->kind == FINDING_SLOW_STAGE});
    }
    propose_cpu_setting(&planner, findings);
    VEC_EACH (site, survey->sites) {
        planner.site = *site;
        if (share((*site)->time, survey->time) >= LEAST)
            propose_edits(&planner);
    }
    VEC_SORT_BY(planner.found, promise, DESCENDING);
    return planner.found;
}
