#include "analysis/notes.h"

#include "base/data/quantity.h"
#include "base/data/wording.h"

static void note_gaps(const struct run *run, const struct totals *totals, text_vec *notes)
{
    size_t by_timing[TIMING_SPANS + 1] = {0};
    bool partial = false, open_backward = false, lacks_backward = false, by_name = false;
    VEC_EACH (process, run->processes) {
        bool has_some = process->compiles.count || (process->outside_compiles.breaks.count &&
                                                    !(process->knows & KNOWS_BREAKS));
        partial |= has_some && !(process->knows & KNOWS_COMPILES);
        lacks_backward |= process_may_lack_backward(process);
        by_timing[TIMING_REPORTED] += process->outside_compiles.timing == TIMING_REPORTED;
        VEC_EACH (compile, process->compiles) {
            by_timing[compile->timing]++;
            by_name |= compile->synthetic && compile_is_recompile(compile) && compile->function &&
                       !compile->file && !compile->failed_guards;
            VEC_EACH (span, compile->spans)
                open_backward |= compile->timing == TIMING_METRICS && span->unclosed;
        }
    }
    for (enum timing timing = TIMING_REPORTED; timing < TIMING_SPANS; timing++)
        if (by_timing[timing])
            VEC_PUSH(*notes, pool_format(run->pool,
                                         "Times are from %s, as the logs hold no spans; a "
                                         "TORCH_TRACE of PyTorch 2.5 or later has every phase.",
                                         timing_label(timing)));
    if (totals->compiles == 0)
        VEC_PUSH(*notes, "These logs hold no torch.compile of a function.");
    if (open_backward)
        VEC_PUSH(*notes,
                 "This version does not log when a backward ends, so compile time is a lower "
                 "bound; add the console of TORCH_LOGS=dynamo,inductor for the rest.");
    if (by_name)
        VEC_PUSH(*notes, "These logs name no files, so a recompile here may be another function of "
                         "the same name; PyTorch 2.1 or later tells them apart.");
    if (lacks_backward)
        VEC_PUSH(*notes,
                 "Compile time leaves out any backward that was compiled after its forward, "
                 "as only Inductor's lines time those; use TORCH_LOGS=dynamo,inductor.");
    if (by_timing[TIMING_NONE])
        VEC_PUSH(*notes,
                 pool_format(run->pool,
                             "The logs give no time for %zu compile%s; TORCH_TRACE does.",
                             by_timing[TIMING_NONE], plural((int64_t)by_timing[TIMING_NONE])));
    if (partial)
        VEC_PUSH(*notes, "These logs leave out some compiles or phases, so totals are lower "
                         "bounds; TORCH_TRACE or TORCH_LOGS=dynamo has them all.");
}

static bool is_known_outside(const char *name)
{
    enum stage stage = stage_of_phase(name);
    return stage == STAGE_AUTOTUNE || stage == STAGE_KERNEL_COMPILE || stage == STAGE_WAITING ||
           span_has(name, SPAN_OUTSIDE | SPAN_WRAPPER);
}

/* A later PyTorch may put its compiles under a new root span, as aot_compile() did. */
static void note_unknown_roots(const struct run *run, text_vec *notes)
{
    CLEANUP(keyed_free) KEYED_VEC(struct timer) roots = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        VEC_EACH (span, where.compile->spans) {
            if (span->depth || span->stage != STAGE_NONE || is_known_outside(span->name))
                continue;
            struct timer *root = KEYED_ENTRY(roots, MAP_KEY(span->name), {.name = span->name});
            root->total = add_known(root->total, span->duration);
        }
    }
    VEC_SORT_BY(roots, total, DESCENDING);
    CLEANUP(vec_free) text_vec items = {0};
    VEC_EACH (root, roots)
        VEC_PUSH(items, pool_format(run->pool, "%s (%s)", root->name, time_text(root->total).text));
    if (items.count)
        VEC_PUSH(*notes,
                 pool_format(
                     run->pool,
                     "Unknown root span%s, of which compile time counts only the known phases: %s.",
                     plural((int64_t)items.count), list_text(run->pool, &items)));
}

static void note_vllm_cache(const struct run *run, text_vec *notes)
{
    static const char *const sentences[] = {
        [OUTCOME_MISS] = "vLLM's compile cache did not have the graphs, so they were compiled",
        [OUTCOME_HIT] = "vLLM loaded the compiled graphs from its cache",
        [OUTCOME_PARTIAL] = "vLLM loaded some graphs from its cache, and compiled the others",
    };
    int64_t counts[OUTCOME_BYPASS + 1] = {0};
    RUN_EACH_COMPILE (where, run)
        counts[where.compile->vllm_cache]++;
    for (size_t result = OUTCOME_MISS; result < COUNT_OF(sentences); result++)
        if (counts[result])
            VEC_PUSH(*notes, pool_format(run->pool, "%s (%s compile%s).", sentences[result],
                                         count_text(run->pool, (double)counts[result]),
                                         plural(counts[result])));
}

text_vec run_notes(const struct run *run, const struct totals *totals)
{
    text_vec notes = {0};
    VEC_EACH (recording, run->recordings)
        if (recording_failed(recording))
            VEC_PUSH(notes, pool_format(run->pool, "The program %s.",
                                        recording_ending(run->pool, recording)));
    if (run_was_warm_under_cold(run))
        VEC_PUSH(notes,
                 "--cold did not hold: the program found cache entries of an earlier run. If "
                 "it sets TORCHINDUCTOR_CACHE_DIR or loads saved caches, empty those first.");
    if (run_is_eager(run))
        VEC_PUSH(notes, "Compiling was off, as the program was recorded with --eager.");
    else
        note_gaps(run, totals, &notes);
    note_unknown_roots(run, &notes);
    note_vllm_cache(run, &notes);
    return notes;
}
