#include "model/digest/reduce.h"

#include "base/data/wording.h"

struct digest_builder {
    struct pool *pool;
    struct digest digest;
    struct map resumed_lines; /* by compile: the first line of the function that it resumes */

    /* Of the process being added. */
    int64_t rank, shard;
    struct map units;       /* indexes, by function and test */
    struct map frame_units; /* by frame: the index of the unit that compiled it last */
    unsigned stages_reached;
};

/* A resume function starts at its break, so it resumes the nearest function of its name above. */
static struct map find_resumed_lines(const struct run *run)
{
    CLEANUP(vec_free) VEC(const struct compile *) compiles = {0};
    RUN_EACH_COMPILE (where, run)
        VEC_PUSH(compiles, where.compile);
    VEC_SORT_BY_KEY(each, compiles, (*each)->line, ASCENDING);
    CLEANUP(map_free) struct map nearest = {0};
    struct map lines = {0};
    VEC_EACH (each, compiles) {
        const struct compile *compile = *each;
        const char *name = text_or(compile->resumed_from, compile->function);
        int64_t *line = map_slot(&nearest, MAP_KEYS(compile->file, name));
        if (!compile->resumed_from || *line < 0)
            *line = compile->line;
        if (compile->resumed_from)
            *map_slot(&lines, MAP_KEY(compile)) = *line;
    }
    return lines;
}

/* Leaves only the last name of each absolute path in the text. */
static const char *without_folders(struct pool *pool, struct str text)
{
    struct buf kept = {0};
    while (text.len) {
        size_t length = 0;
        while (length < text.len && !strchr(" \n'\"`(),=<>", text.ptr[length]))
            length++;
        struct str word = str_head(text, MAX(length, 1));
        buf_add(&kept, word.len > 1 && word.ptr[0] == '/' ? str_basename(word) : word);
        text = str_skip(text, word.len);
    }
    return pool_take(pool, &kept);
}

/* Where `site` has no name or no file, it takes those of its compile. */
static void add_site(struct pool *pool, struct unit *unit, struct compile_site site)
{
    const struct compile *compile = site.compile;
    if (site.name && site.name != compile->function)
        site.inner_function = site.name;
    if (site.inner_function && site.file != unit->file)
        site.inner_file = site.file;
    if (site.file && site.line)
        site.offset = MAX(site.line - (site.inner_function ? 0 : unit->line), 0);
    else
        site.offset = UNKNOWN;
    site.name = text_or(site.name, text_or(compile->function, unit->function));
    site.line = site.file ? site.line : compile->line;
    site.file = text_or(site.file, compile->file);
    if (site.reason)
        site.cause = without_folders(pool, str_of(fold_variable_parts(pool, str_of(site.reason))));
    site.count = 1;
    VEC_PUSH(unit->sites, site);
}

static void add_sites(struct pool *pool, struct unit *unit, const struct compile *compile,
                      bool follows_other_test)
{
    const struct compile_failure *failure = &compile->failure;
    if (compile_is_recompile(compile))
        add_site(pool, unit,
                 (struct compile_site){SITE_RECOMPILE, .compile = compile,
                                       .reason = compile->guard ? compile->guard->test : NULL,
                                       .follows_other_test = follows_other_test});
    VEC_EACH (found, compile->breaks)
        add_site(pool, unit,
                 (struct compile_site){SITE_BREAK, .compile = compile, .name = found->function,
                                       .reason = found->reason, .file = found->file,
                                       .line = found->line, .code = found->code});
    if (compile->status == COMPILE_FAILED)
        add_site(pool, unit,
                 (struct compile_site){SITE_FAILURE, .compile = compile,
                                       .reason = failure->headline, .file = failure->file,
                                       .line = failure->line});
    if (compile->status == COMPILE_UNFINISHED)
        add_site(pool, unit,
                 (struct compile_site){
                     SITE_UNFINISHED, .compile = compile,
                     .reason = pool_format(pool, "the log ends inside %s",
                                           text_or(compile->died_in, "an unknown phase"))});
}

static void add_phase(struct unit *unit, struct phase phase)
{
    unit->time = add_known(unit->time, phase.self);
    unit->work = add_known(unit->work, phase.self_work);
    VEC_PUSH(unit->phases, phase);
}

static void add_costs(struct digest_builder *builder, struct unit *unit,
                      const struct compile *compile)
{
    bool has_work = builder->digest.totals.work > 0, has_backward = false;
    const char *unattributed = pool_text(builder->pool, str_of(UNATTRIBUTED_PHASE));
    struct phase rest = {unattributed, STAGE_OTHER, MAX(compile->time, 0),
                         .self_work = has_work ? MAX(compile->work, 0) : UNKNOWN};
    micros other_time = MAX(compile->other_time, 0);
    CLEANUP(vec_free) phase_vec phases = compile_phases(compile);
    micros outside = VEC_SUM_OR_ZERO(phase, phases, phase->stage == STAGE_NONE ? phase->self : 0);
    VEC_EACH (phase, phases) {
        has_backward |= span_has(phase->name, SPAN_BACKWARD);
        if (phase->stage == STAGE_NONE || !has_work)
            phase->self_work = UNKNOWN;
        /* A span outside compiles can surround them, and other_s leaves that part out. */
        if (phase->stage == STAGE_NONE && outside > other_time)
            phase->self =
                (micros)((double)phase->self * (double)other_time / (double)outside + 0.5);
        if (phase->stage != STAGE_NONE)
            rest.self -= MIN(phase->self, rest.self);
        rest.self_work -= MIN(MAX(phase->self_work, 0), MAX(rest.self_work, 0));
        add_phase(unit, *phase);
    }
    if (rest.self > 0 || rest.self_work > 0)
        add_phase(unit, rest);
    if (other_time && !outside)
        add_phase(unit, (struct phase){unattributed, STAGE_NONE, other_time, .self_work = UNKNOWN});
    unit->backwards += has_backward;
}

static bool sets_up(struct digest_builder *builder, const struct compile *compile)
{
    static const enum stage stages[] = {STAGE_AOT_AUTOGRAD, STAGE_INDUCTOR, STAGE_KERNEL_COMPILE};
    unsigned earlier = builder->stages_reached;
    builder->stages_reached |= 1u << STAGE_DYNAMO;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        builder->stages_reached |= (unsigned)(compile->stages[stages[i]] > 0) << stages[i];
    return builder->stages_reached != earlier;
}

static struct unit *add_unit(struct digest_builder *builder)
{
    struct unit *unit = SCHEMA_ADD(builder->digest.units, UNIT_SCHEMA);
    unit->rank = builder->rank;
    unit->shard = builder->shard;
    unit->compiles = unit->resumes = unit->backwards = unit->breaks = 0;
    return unit;
}

static struct unit *unit_of(struct digest_builder *builder, const struct compile *compile)
{
    int64_t resumed_line = map_get(&builder->resumed_lines, MAP_KEY(compile));
    const char *name = resumed_line < 0 ? compile->function : compile->resumed_from;
    int64_t line = MIN(resumed_line < 0 ? compile->line : resumed_line, INT32_MAX);
    int64_t *index = map_slot(&builder->units, MAP_KEYS(compile->file, name, line, compile->test));
    if (*index >= 0)
        return &builder->digest.units.items[*index];
    *index = (int64_t)builder->digest.units.count;
    struct unit *unit = add_unit(builder);
    unit->file = compile->file;
    unit->function = name;
    unit->line = line;
    unit->test = compile->test;
    unit->resumed_from = resumed_line < 0 ? compile->resumed_from : NULL;
    return unit;
}

static void add_compile(struct digest_builder *builder, const struct compile *compile)
{
    struct unit *unit = unit_of(builder, compile), *units = builder->digest.units.items;
    int64_t *earlier = map_slot(&builder->frame_units, MAP_KEYS(compile->frame, compile->epoch));
    bool follows_other_test =
        compile_is_recompile(compile) && *earlier >= 0 && units[*earlier].test != unit->test;
    *earlier = unit - units;
    if (!unit->sources.count || (!compile->resumed_from && compile->name != unit->own_name))
        unit->own_name = unit->sources.count || unit->resumed_from ? NULL : compile->name;
    if (!unit->sources.count)
        unit->follows_other_test = follows_other_test;
    const int64_t sizes[] = {compile->size.ops, compile->size.guards, compile->size.kernels};
    for (enum size_kind kind = 0; kind < SIZE_KINDS; kind++)
        if (!compile_is_recompile(compile) || (!unit->sources.count && follows_other_test))
            unit->sizes[kind] = MAX(unit->sizes[kind], sizes[kind]);
    ++*(compile->resumed_from ? &unit->resumes : &unit->compiles);
    unit->breaks += (int64_t)compile->breaks.count;
    unit->sets_up |= sets_up(builder, compile);
    unit->hit_cache |= VEC_ANY(lookup, compile->lookups, lookup->result == CACHE_HIT);
    VEC_PUSH(unit->sources, compile);
    add_costs(builder, unit, compile);
    add_sites(builder->pool, unit, compile, follows_other_test);
}

/* Marks the units, from `first` on, whose test began another unit after their last compile. */
static void mark_followed(struct digest *digest, size_t first)
{
    CLEANUP(map_free) struct map last_units = {0};
    for (size_t i = digest->units.count; i-- > first;) {
        struct unit *unit = &digest->units.items[i];
        int64_t *last = map_slot(&last_units, MAP_KEY(unit->test));
        *last = MAX(*last, (int64_t)i);
        unit->is_followed = unit->sources.count > 1 &&
                            digest->units.items[*last].sources.items[0] > *VEC_LAST(unit->sources);
    }
}

/* A rank that compiled nothing gets this unit even if it is empty, so that the rank is listed. */
static void add_outside(struct digest_builder *builder, const struct process *process)
{
    const struct compile *outside = &process->outside_compiles;
    if (add_known(outside->time, outside->other_time) <= 0 && !outside->breaks.count &&
        !process->benchmark && (process->compiles.count || process->rank == UNKNOWN))
        return;
    struct unit *unit = add_unit(builder);
    unit->outside_compiles = true;
    unit->function = process->benchmark;
    unit->compiles = UNKNOWN;
    VEC_PUSH(unit->sources, outside);
    add_costs(builder, unit, outside);
    add_sites(builder->pool, unit, outside, false);
    if (process->benchmark_error)
        add_site(builder->pool, unit,
                 (struct compile_site){SITE_FAILURE, .compile = outside,
                                       .reason = process->benchmark_error});
}

struct named_process {
    const struct process *process;
    const char *name;
};

/* Processes are numbered by what they compile first, as their pids differ in every run. */
static void add_processes(struct digest_builder *builder, const struct run *run)
{
    CLEANUP(vec_free) VEC(struct named_process) sorted = {0};
    VEC_EACH (process, run->processes) {
        const struct compile *first = process->compiles.count ? process->compiles.items : NULL;
        VEC_PUSH(sorted, (struct named_process){
                             process, first ? text_or(first->test, first->function) : NULL});
    }
    VEC_SORT_BY(sorted, name, ASCENDING);
    VEC_SORT_BY_KEY(each, sorted, each->process->rank, ASCENDING);
    VEC_EACH (each, sorted) {
        bool shares_rank = each > sorted.items && each->process->rank == builder->rank;
        builder->shard = shares_rank ? builder->shard + 1 : 0;
        builder->rank = each->process->rank;
        builder->stages_reached = 0;
        size_t first = builder->digest.units.count;
        VEC_EACH (compile, each->process->compiles)
            add_compile(builder, compile);
        mark_followed(&builder->digest, first);
        add_outside(builder, each->process);
        map_free(&builder->units);
        map_free(&builder->frame_units);
    }
}

static enum timing main_timing(const struct run *run)
{
    micros times[TIMING_SPANS + 1] = {0};
    VEC_EACH (process, run->processes)
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            times[compile->timing] = add_known(times[compile->timing], compile->time);
    enum timing most = TIMING_NONE;
    for (enum timing timing = TIMING_NONE; timing <= TIMING_SPANS; timing++)
        most = times[timing] > times[most] ? timing : most;
    return most;
}

/* Some versions log no FX graph lookup after a hit in the AOTAutograd cache, and vLLM's console
 * tells only of a cache of its own. */
static struct cache_use cache_use_of(const struct run *run, const struct totals *totals)
{
    struct cache_use use = {MAX(totals->cache_hits, totals->aot_cache_hits),
                            add_known(totals->cache_misses, totals->cache_bypasses)};
    RUN_EACH_COMPILE (where, run) {
        enum cache_outcome result = where.compile->vllm_cache;
        if (result != OUTCOME_UNKNOWN && !where.compile->lookups.count) {
            use.hits = add_known(use.hits, result == OUTCOME_HIT);
            use.misses = add_known(use.misses, result != OUTCOME_HIT);
        }
    }
    return use;
}

/* Any process's config will do: those of one job share their setup. */
static void describe_setup(struct digest *digest, const struct run *run)
{
    const struct texts *config = NULL;
    bool has_names = false, has_files = false;
    VEC_EACH (process, run->processes) {
        digest->torch = text_or(digest->torch, process->torch);
        digest->python = text_or(digest->python, process->python);
        config = config ? config : process->config;
        has_names |= VEC_ANY(compile, process->compiles, compile->function);
        has_files |= VEC_ANY(compile, process->compiles, compile->file);
    }
    TEXTS_EACH (entry, config)
        if (!run_setting(run, *entry)->is_bookkeeping)
            VEC_PUSH(digest->config, *run_setting(run, *entry));
    digest->lacks_files = has_names && !has_files;
    digest->is_benchmark = digest->totals.unfinished == UNKNOWN && run->processes.count &&
                           run->processes.items[0].benchmark;
}

static void describe_ending(struct digest *digest, const struct run *run)
{
    VEC_EACH (recording, run->recordings)
        if (recording_failed(recording) && (!digest->failed || !recording_exited(recording)))
            digest->failed = recording;
    digest->ended_well = run->recordings.count && !digest->failed && digest->totals.unfinished <= 0;
    digest->may_be_cut = VEC_ANY(recording, run->recordings, !recording->has_whole_traces);
    digest->lost_clock = digest->python && digest->totals.work == UNKNOWN;
    /* No compile is done without allocating. */
    VEC_EACH (process, run->processes)
        VEC_EACH (compile, process->compiles)
            digest->lost_clock |=
                !compile->work && compile->time > 0 && compile->status == COMPILE_OK;
    digest->was_warm = run_was_warm_under_cold(run);
}

struct digest digest_of_run(const struct run *run, bool fold_resumes)
{
    struct digest_builder builder = {.pool = run->pool};
    struct digest *digest = schema_init(&DIGEST_SCHEMA, &builder.digest);
    digest->totals = run_totals(run);
    digest->seconds = to_seconds(add_known(digest->totals.time, digest->totals.other_time));
    digest->timing = main_timing(run);
    digest->cache = cache_use_of(run, &digest->totals);
    describe_setup(digest, run);
    describe_ending(digest, run);
    if (fold_resumes)
        builder.resumed_lines = find_resumed_lines(run);
    add_processes(&builder, run);
    VEC_EACH (unit, digest->units)
        unit_fold_phases(unit);
    digest_count_processes(digest);
    map_free(&builder.resumed_lines);
    return *digest;
}
