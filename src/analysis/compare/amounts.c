#include "analysis/compare/amounts.h"

/* The first unit to use a feature pays for its warm-up: at most this many times its own work. */
static const double MOST_WARM_UP = 2;

/* One-time work varies with the unit that does it. So each phase may differ by a share of the
 * unit's own work and a share of the setup that it takes over. The whole run has a margin too. */
static const double OWN_SLACK = 0.1, SETUP_SLACK = 0.5, RUN_SLACK = 0.02;

/* Growth is real, not one-time work, if the graph grew by the first factor, or every sizeable phase
 * by the second. A phase is sizeable from this share of its unit. */
static const double REAL_GRAPH_GROWTH = 1.25, REAL_GROWTH = 1.1, SIZEABLE_PHASE = 0.02;

bool work_depends_on_timing(const char *phase, enum stage stage)
{
    return stage == STAGE_AUTOTUNE ||
           (stage == STAGE_KERNEL_COMPILE && !text_equal(phase, "compile_file"));
}

static double cost_of(const struct compared_runs *runs, const struct phase *phase,
                      struct cost_selection selection)
{
    if (selection.kind == COST_WORK)
        return selection.for_verdict && work_depends_on_timing(phase->name, phase->stage)
                   ? 0
                   : (double)MAX(phase->self_work, 0);
    bool is_left_out =
        phase->stage == STAGE_WAITING ? selection.for_verdict : !phase->stage && !runs->same_timing;
    return is_left_out ? 0 : to_seconds(phase->self);
}

double unit_cost(const struct compared_runs *runs, const struct unit *unit,
                 struct cost_selection selection)
{
    return VEC_SUM(double, phase, unit->phases, cost_of(runs, phase, selection));
}

/* A name for the phase that means the same in every run's logs. */
static const char *name_of(const struct compared_runs *runs, const struct phase *phase,
                           struct cost_selection selection)
{
    struct str name = str_of(phase->name);
    if (!runs->same_timing && !str_is(name, UNATTRIBUTED_PHASE) && !str_is(name, UNLISTED_PHASE))
        name = str_of(phase->stage == STAGE_DYNAMO || phase->stage == STAGE_GUARDS ? "dynamo"
                                                                                   : "backend");
    /* Which of these phases has a kernel's time depends on whether a worker compiled it. */
    else if (selection.for_verdict && str_starts(name, "async_compile."))
        name = str_of("async_compile");
    else
        return phase->name;
    return pool_text(runs->pool, name);
}

struct amount_builder {
    const struct compared_runs *runs;
    const struct pairing *pairing;
    struct cost_selection selection;
    amount_vec amounts;
    struct map latest_amounts; /* by phase */

    /* Of the baseline's earlier units in the process: by phase, the most work; and their setup. */
    struct map earlier_work;
    double earlier_setup;

    double freed;           /* one-time work that other units no longer do */
    VEC(size_t) must_share; /* the amounts whose one-time work must come out of `freed` */
};

/* A view of the latest unit's amounts. */
static amount_vec amounts_from(const struct amount_builder *builder, size_t first)
{
    size_t count = builder->amounts.count - first;
    return (amount_vec){count ? &builder->amounts.items[first] : NULL, count, 0};
}

static struct amount *find_amount(struct amount_builder *builder, size_t first, const char *phase)
{
    int64_t latest = map_get(&builder->latest_amounts, MAP_KEY(phase));
    return latest >= (int64_t)first ? &builder->amounts.items[latest] : NULL;
}

/* Adds to the amounts from `first` on. A phase that a version 1 file does not list has no value of
 * its own there, so all such phases are compared as one. */
static void add_costs(struct amount_builder *builder, size_t first, const struct pair *pair,
                      const struct unit *unit, enum side side)
{
    const char *unlisted = pool_text(builder->runs->pool, str_of(UNLISTED_PHASE));
    VEC_EACH (phase, unit->phases) {
        double cost = cost_of(builder->runs, phase, builder->selection);
        const char *name = name_of(builder->runs, phase, builder->selection);
        if (cost <= 0 && (builder->selection.for_verdict || builder->selection.kind == COST_WORK))
            continue;
        struct amount *amount = find_amount(builder, first, name);
        bool is_unlisted = !amount && side == AFTER && find_amount(builder, first, unlisted);
        if (is_unlisted)
            amount = find_amount(builder, first, unlisted);
        if (!amount) {
            *map_slot(&builder->latest_amounts, MAP_KEY(name)) = (int64_t)builder->amounts.count;
            VEC_PUSH(builder->amounts, (struct amount){pair, .phase = name});
            amount = VEC_LAST(builder->amounts);
        }
        if (is_unlisted && cost > amount->largest_cost) {
            amount->largest_phase = name;
            amount->largest_cost = cost;
        }
        double earlier = (double)MAX(map_get(&builder->earlier_work, MAP_KEY(name)), 0);
        amount->earlier = is_unlisted ? amount->earlier + earlier : MAX(amount->earlier, earlier);
        amount->costs[side] += cost;
    }
}

static void note_earlier(struct amount_builder *builder, const struct unit *unit)
{
    VEC_EACH (phase, unit->phases) {
        int64_t *most = map_slot(&builder->earlier_work, MAP_KEY(phase->name));
        *most = MAX(*most, phase->self_work);
    }
    builder->earlier_setup += unit->sets_up ? (double)MAX(unit->work, 0) : 0;
}

/* The factor by which the unit has grown, whatever ran before it. */
static double real_growth(amount_vec amounts, const struct pair *pair, bool starts_alike)
{
    const struct unit *before = pair->unit, *after = pair->other->unit;
    double least = 0;
    VEC_EACH (amount, amounts) {
        double factor = amount->costs[AFTER] / amount->costs[BEFORE];
        if (starts_alike && amount->costs[BEFORE] > SIZEABLE_PHASE * (double)before->work)
            least = least > 0 ? MIN(least, factor) : factor;
    }
    /* A compile has a fixed cost too, so work grows about half as fast as the graph. */
    double graph = before->sizes[SIZE_OPS] > 0
                       ? (double)after->sizes[SIZE_OPS] / (double)before->sizes[SIZE_OPS]
                       : 1;
    return MAX(least > REAL_GROWTH ? least : 1, graph > REAL_GRAPH_GROWTH ? (1 + graph) / 2 : 1);
}

/* If the units before this one are gone, it may now do their one-time work. In each phase, that is
 * at most the work of the costliest of them. */
static void find_one_time_growth(struct amount_builder *builder, amount_vec amounts,
                                 const struct pair *pair)
{
    const struct unit *before = pair->unit, *after = pair->other ? pair->other->unit : NULL;
    bool now_sets_up = after && after->sets_up;
    bool now_misses = after && before->hit_cache && !after->hit_cache;
    double growth = after ? real_growth(amounts, pair, !now_sets_up && !now_misses) : 1;
    double own = after ? unit_cost(builder->runs, before, builder->selection) : 0;
    double setup = now_sets_up ? builder->earlier_setup : 0, sum = 0, rise = 0;
    double slack = SETUP_SLACK * MIN(setup, MOST_WARM_UP * own);
    if (builder->pairing->is_rearranged)
        slack += OWN_SLACK * own;
    VEC_EACH (amount, amounts) {
        double excess = MAX(amount->costs[AFTER] - amount->costs[BEFORE], 0);
        /* A miss pays for the entry, and perhaps for a warm-up too. */
        amount->one_time = MIN(excess, (now_misses ? 2 : 1) * amount->earlier + slack);
        sum += amount->one_time;
        rise += excess;
    }
    double limit = MAX(rise - (growth - 1) * own, 0);
    if (after && !now_misses)
        limit = MIN(limit, MOST_WARM_UP * own + setup);
    VEC_EACH (amount, amounts) {
        amount->one_time *= sum > limit ? limit / sum : 1;
        if (amount->one_time > 0 && pair->earlier != EARLIER_SPLIT && !now_misses)
            VEC_PUSH(builder->must_share, (size_t)(amount - builder->amounts.items));
    }
}

/* What a unit saves by following other units must not pay for growth. */
static void find_one_time_savings(struct amount_builder *builder, amount_vec own)
{
    VEC_EACH (amount, own) {
        double saved = MAX(amount->costs[BEFORE] - amount->costs[AFTER], 0);
        amount->one_time -= saved;
        builder->freed += saved;
    }
}

/* Whether imports or the start of the compile workers moved into or out of this unit. That time is
 * too noisy to estimate, so the unit's whole difference counts as one-time. Outside a suite it only
 * moves between units, which the rule for time allows for. */
static bool has_other_start(const struct amount_builder *builder, const struct pair *pair,
                            bool lost_setup)
{
    const struct unit *before = pair->unit, *after = pair->other->unit;
    if (builder->pairing->digests[BEFORE]->is_suite)
        return pair_has_moved(pair) &&
               (before->sets_up != after->sets_up || before->hit_cache != after->hit_cache);
    return lost_setup && after->sets_up && builder->runs->has_work;
}

static void add_pair(struct amount_builder *builder, const struct pair *pair, bool lost_setup)
{
    size_t first = builder->amounts.count;
    add_costs(builder, first, pair, pair->unit, BEFORE);
    if (pair->other)
        add_costs(builder, first, pair, pair->other->unit, AFTER);
    if (!builder->selection.left_out || !pair->other || pair->result != PAIRED)
        return;
    amount_vec own = amounts_from(builder, first);
    /* The test that filled its cache entry may have compiled something else this time. */
    bool lost_entry = pair->unit->hit_cache && !pair->other->unit->hit_cache &&
                      (pair_has_moved(pair) || builder->pairing->is_rearranged);
    if (builder->selection.kind == COST_WORK && (pair->earlier || lost_entry))
        find_one_time_growth(builder, own, pair);
    if (builder->selection.kind == COST_WORK && pair->other->earlier)
        find_one_time_savings(builder, own);
    if (builder->selection.kind == COST_TIME && has_other_start(builder, pair, lost_setup))
        VEC_EACH (amount, own)
            amount->one_time = amount->costs[AFTER] - amount->costs[BEFORE];
}

static void add_process(struct amount_builder *builder, pair_vec process)
{
    const struct set *left_out = builder->selection.left_out;
    bool is_unordered = builder->pairing->digests[BEFORE]->is_unordered, lost_setup = false;
    map_free(&builder->earlier_work);
    builder->earlier_setup = 0;
    VEC_EACH (pair, process)
        if (is_unordered)
            note_earlier(builder, pair->unit);
    VEC_EACH (pair, process) {
        const struct unit *unit = pair->unit;
        if (!left_out || !set_has(left_out, MAP_KEY(unit))) {
            add_pair(builder, pair, lost_setup);
        } else if (unit->test || unit->sets_up || is_unordered) {
            builder->freed += unit_cost(builder->runs, unit, builder->selection);
            lost_setup = true;
        }
        if (!is_unordered)
            note_earlier(builder, unit);
    }
}

amount_vec amounts_of(const struct compared_runs *runs, const struct compared_run *run,
                      struct cost_selection selection)
{
    const struct pairing *pairing = run->pairing;
    const int64_t *rank = selection.ranks ? &selection.ranks[run->index] : NULL;
    struct amount_builder builder = {runs, pairing, .selection = selection};
    for (pair_vec rest = pairing->sides[BEFORE]; rest.count;) {
        pair_vec process = take_process(&rest);
        if (!rank || process.items->unit->rank == *rank)
            add_process(&builder, process);
    }
    VEC_EACH (pair, pairing->sides[AFTER]) {
        if (pair->other || (selection.left_out && pair->result != NEW_FUNCTION) ||
            (rank && pair->unit->rank != *rank))
            continue;
        size_t first = builder.amounts.count;
        add_costs(&builder, first, pair, pair->unit, AFTER);
        if (selection.left_out && selection.kind == COST_WORK && pair->unit->sets_up)
            find_one_time_growth(&builder, amounts_from(&builder, first), pair);
    }
    /* Within one process, one-time work only moves: no more can arrive than left. */
    if (pairing->is_rearranged && pairing->digests[BEFORE]->is_suite)
        builder.freed += RUN_SLACK * (double)pairing->digests[BEFORE]->totals.work;
    double wanted = VEC_SUM(double, i, builder.must_share, builder.amounts.items[*i].one_time);
    VEC_EACH (index, builder.must_share)
        builder.amounts.items[*index].one_time *= MIN(builder.freed / wanted, 1);
    map_free(&builder.earlier_work);
    map_free(&builder.latest_amounts);
    VEC_FREE(builder.must_share);
    return builder.amounts;
}
