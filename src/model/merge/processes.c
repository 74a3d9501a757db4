/* Joins what two sources say of one process, compile by compile. */
#include "model/merge/steps.h"

/* How far apart the starts of one compile may be: in two copies of a log, or in two kinds. */
enum {
    COPY_SLACK = 20000,
    CONSOLE_SLACK = MICROS_PER_SECOND
};

enum chain {
    BY_ID,
    BY_FUNCTION,
};

/* The compiles of the more exact source, listed in order by id and by function. */
struct matcher {
    struct process *into;
    bool same_source;
    struct chains chains[BY_FUNCTION + 1];
    bool *taken; /* for each compile */
};

static struct matcher matcher_create(struct process *into, const struct process *from)
{
    struct matcher matcher = {.into = into,
                              .same_source = process_best_source(into) == process_best_source(from),
                              .taken = mem_zeroed(into->compiles.count, sizeof(bool))};
    for (size_t i = into->compiles.count; i--;) {
        chains_prepend(&matcher.chains[BY_ID], MAP_KEY(into->compiles.items[i].id), i);
        chains_prepend(&matcher.chains[BY_FUNCTION], MAP_KEY(into->compiles.items[i].function), i);
    }
    return matcher;
}

/* Returns the unmatched compile of the chain that started nearest to `other`, or the first if times
 * are unknown. */
static struct compile *match_in_chain(struct matcher *matcher, enum chain chain,
                                      const struct compile *other)
{
    int64_t best = -1;
    micros best_gap = INT64_MAX;
    const char *name = chain == BY_ID ? other->id : other->function;
    struct chains *chains = &matcher->chains[chain];
    int64_t *head = map_slot(&chains->firsts, MAP_KEY(name));
    while (*head >= 0 && matcher->taken[*head])
        *head = chains_next(chains, *head);
    for (int64_t i = *head; i >= 0 && best_gap; i = chains_next(chains, i)) {
        const struct compile *known = &matcher->into->compiles.items[i];
        bool timed = known->start != UNKNOWN && other->start != UNKNOWN;
        micros lag = timed ? other->start - known->start : 0;
        micros slack = matcher->same_source ? COPY_SLACK : CONSOLE_SLACK;
        /* Spans that were logged without an id never belong to a compile that has one. */
        bool ids_agree = known->timing != TIMING_SPANS || !known->synthetic || other->synthetic;
        bool fits = ids_agree && (lag >= -slack || !known->merge.start_is_logged) &&
                    (lag <= slack || !other->merge.start_is_logged) &&
                    (!known->function || !other->function || known->function == other->function);
        if (fits && !matcher->taken[i] && llabs(lag) < best_gap) {
            best = i;
            best_gap = llabs(lag);
        }
        if (lag < -CONSOLE_SLACK)
            break;
    }
    if (best < 0)
        return NULL;
    matcher->taken[best] = true;
    return &matcher->into->compiles.items[best];
}

/* A graph's folder gives only AOTAutograd's number. If no log links that number to a compile, count
 * the compiles that reached the backend. */
static struct compile *match_graph(struct process *into, int64_t number)
{
    bool only_graphs = into->sources == 1u << SOURCE_DEBUG_GRAPH;
    int64_t reached = 0;
    struct compile *by_order = NULL;
    VEC_EACH (compile, into->compiles) {
        if (compile_has_graph(compile, number))
            return compile;
        if (compile->merge.reached_backend && reached++ == number &&
            !compile->merge.graph_numbers.count)
            by_order = compile;
    }
    return by_order || only_graphs || !into->compiles.count ? by_order : &into->outside_compiles;
}

static struct compile *match(struct matcher *matcher, const struct process *from,
                             const struct compile *other)
{
    if (from->sources == 1u << SOURCE_DEBUG_GRAPH && other->merge.graph_numbers.count)
        return match_graph(matcher->into, other->merge.graph_numbers.items[0].number);
    bool by_function = other->synthetic && other->function && !matcher->same_source;
    struct compile *found = match_in_chain(matcher, by_function ? BY_FUNCTION : BY_ID, other);
    return found || !by_function ? found : match_in_chain(matcher, BY_ID, other);
}

/* Before the trace had an artifact for each break, either source can miss some. */
static void merge_breaks(struct compile *into, struct compile *from)
{
    for (size_t i = 0; i < from->breaks.count; i++) {
        if (i < into->breaks.count)
            schema_fill(&GRAPH_BREAK_SCHEMA, &into->breaks.items[i], &from->breaks.items[i]);
        else if (!into->merge.breaks_are_exact)
            VEC_PUSH(into->breaks, from->breaks.items[i]);
    }
    from->breaks.count = 0;
}

/* A debug directory has a file for each graph, and any source may lack the backward. */
static void merge_graphs(struct compile *into, struct compile *from)
{
    bool has[2] = {false};
    VEC_EACH (graph, into->graphs)
        has[graph->is_backward] = true;
    VEC_EACH (graph, from->graphs) {
        if (has[graph->is_backward])
            schema_free(&GRAPH_SCHEMA, graph);
        else
            VEC_PUSH(into->graphs, *graph);
    }
    from->graphs.count = 0;
    if (has[true] && !has[false])
        VEC_SORT_BY(into->graphs, is_backward, ASCENDING);
}

/* Both are pieces of one compile. True if `a` starts earlier, or failing that has more spans. */
static bool comes_first(const struct compile *a, const struct compile *b)
{
    if (a->merge.start_is_logged != b->merge.start_is_logged)
        return a->merge.start_is_logged;
    if (!a->merge.start_is_logged && a->id && a->spans.count && b->spans.count &&
        a->start != b->start)
        return a->start < b->start;
    return a->spans.count > b->spans.count;
}

static void merge_compile(struct compile *into, struct compile *from, bool same_source)
{
    if (same_source && comes_first(from, into)) {
        struct compile first = *from;
        *from = *into;
        *into = first;
    }
    if (same_source && into->id && !from->merge.start_is_logged)
        timeline_continue(into, from);
    else if (!same_source)
        timeline_complete_from_steps(into, from);
    enum compile_status status = into->status;
    bool synthetic = into->synthetic;
    if (into->timing == TIMING_NONE) {
        memcpy(into->stages, from->stages, sizeof into->stages);
        into->start = from->spans.count ? from->start : into->start;
    } else {
        from->spans.count = from->phases.count = 0;
        from->discarded_time = UNKNOWN;
    }
    /* Only sources that log outcomes can say that a compile went well. */
    bool outcome_known = same_source || into->timing >= TIMING_METRICS;
    if (outcome_known && status != COMPILE_FAILED)
        from->failure.type = from->failure.reason = NULL;
    if (outcome_known && status != COMPILE_UNFINISHED)
        from->died_in = NULL;
    merge_breaks(into, from);
    VEC_EACH (graph, from->merge.graph_numbers)
        compile_link_graph(into, graph->number);
    merge_graphs(into, from);
    compile_merge_matmuls(into, from);
    schema_fill(&COMPILE_SCHEMA, into, from);
    into->status = outcome_known ? status : into->status;
    into->synthetic = synthetic;
    schema_free(&COMPILE_SCHEMA, from);
}

/* Two files of one process hold different spans outside compiles, unless they are copies. */
static void merge_outside(struct process *into, struct process *from, bool same_source)
{
    struct compile *outside_compiles = &into->outside_compiles, *other = &from->outside_compiles;
    if (same_source && outside_compiles->timing == TIMING_SPANS && other->timing == TIMING_SPANS &&
        llabs(outside_compiles->start - other->start) > COPY_SLACK) {
        micros other_time = add_known(outside_compiles->other_time, other->other_time);
        VEC_APPEND(outside_compiles->spans, other->spans);
        VEC_APPEND(outside_compiles->phases, other->phases);
        compile_finalize(outside_compiles);
        outside_compiles->other_time = other_time;
    }
    if (!same_source && process_has_source(into, SOURCE_TRACE)) {
        /* What a console could not place, the trace has in its compiles. */
        other->breaks.count = other->lookups.count = 0;
    }
    merge_compile(outside_compiles, other, same_source);
}

static int by_start(const void *a, const void *b)
{
    const struct compile *x = a, *y = b;
    if (x->start == UNKNOWN && y->start == UNKNOWN && x->merge.graph_numbers.count &&
        y->merge.graph_numbers.count)
        return COMPARE(x->merge.graph_numbers.items[0].number,
                       y->merge.graph_numbers.items[0].number);
    return x->start == UNKNOWN || y->start == UNKNOWN ? 0 : COMPARE(x->start, y->start);
}

/* Totals from the table at exit stand in only until the compiles themselves have times. */
static void drop_reported_totals(struct process *process)
{
    struct compile *outside = &process->outside_compiles;
    if (outside->timing != TIMING_REPORTED ||
        !VEC_ANY(compile, process->compiles, compile->time != UNKNOWN))
        return;
    outside->timing = TIMING_NONE;
    outside->time = UNKNOWN;
    outside->phases.count = 0;
    memset(outside->stages, 0, sizeof outside->stages);
}

/* Whether this may not be a real compile. A debug log has no ids, so its compiles are guessed. A
 * console gives an id to an export too. */
static bool is_doubtful(const struct process *process, const struct compile *compile)
{
    return process_best_source(process) == SOURCE_DEBUG_LOG || compile_is_only_an_id(compile);
}

/* Whether a printed time or failure, which has no id, repeats one that `into` has logged. */
static bool repeats_log(const struct process *into, const struct compile *printed)
{
    bool is_bare = printed->synthetic && !printed->spans.count && !printed->function;
    if (is_bare && printed->status == COMPILE_FAILED)
        VEC_EACH (compile, into->compiles)
            if (compile->status == COMPILE_FAILED && compile->failure.type &&
                printed->failure.type &&
                (str_ends(str_of(compile->failure.type), printed->failure.type) ||
                 str_ends(str_of(printed->failure.type), compile->failure.type)))
                return true;
    return printed->timing == TIMING_REPORTED && process_has_source(into, SOURCE_TRACE);
}

void process_merge(struct process *into, struct process *from)
{
    micros distance = clock_distance(into, from);
    process_shift(distance < 0 ? into : from, llabs(distance));
    struct matcher matcher = matcher_create(into, from);
    merge_outside(into, from, matcher.same_source);
    VEC_EACH (other, from->compiles) {
        struct compile *same = match(&matcher, from, other);
        if (same == &into->outside_compiles)
            other->id = NULL;
        if (same)
            merge_compile(same, other, matcher.same_source);
        else if (!matcher.same_source && into->knows & KNOWS_COMPILES &&
                 (is_doubtful(from, other) || repeats_log(into, other)))
            schema_free(&COMPILE_SCHEMA, other);
        else
            VEC_PUSH(into->compiles, *other);
    }
    from->compiles.count = 0;
    chains_free(&matcher.chains[BY_ID]);
    chains_free(&matcher.chains[BY_FUNCTION]);
    free(matcher.taken);

    drop_reported_totals(into);
    process_rebase(into);
    VEC_SORT(into->compiles, by_start);

    into->sources |= from->sources;
    into->knows |= from->knows;
    process_take_console_facts(into, from);
    schema_fill(&PROCESS_SCHEMA, into, from);
    process_free(from);
}
