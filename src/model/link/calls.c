#include "model/link/calls.h"

#include "model/link/replay.h"

static struct callee *callee_of(const struct call_table *table, const struct observed *each)
{
    const struct label *label = each->label;
    bool is_operator = label->role == ROLE_OPERATOR;
    struct callee *callee =
        call_table_find(table, is_operator ? label->name : label->subject, is_operator);
    return callee && callee->is_generated != is_operator ? callee : NULL;
}

static bool is_generated(const struct observed *each)
{
    return each->label->role == ROLE_GENERATED || str_starts(str_of(each->label->name), "triton_");
}

static const char *logged_hash(const struct call_table *table, row_id call)
{
    return table->calls.items[call].site.kernel->source_hash;
}

static bool has_other_source(const struct observed *each, const char *hash)
{
    return hash && each->label->source_hash && !text_equal(hash, each->label->source_hash);
}

static void count_callees(struct call_table *table, const observed_vec *run)
{
    VEC_EACH (callee, table->callees)
        callee->seen = callee->used = 0;
    VEC_EACH (each, *run) {
        struct callee *callee = callee_of(table, each);
        if (callee)
            callee->seen++;
    }
}

bool calls_fit(struct call_table *table, const observed_vec *run)
{
    count_callees(table, run);
    size_t generated = 0, operators = 0, other_operators = 0;
    VEC_EACH (each, *run) {
        struct callee *callee = callee_of(table, each);
        bool is_whole = callee && callee->seen == callee->calls.count;
        if (is_whole && callee->is_generated &&
            !has_other_source(each, logged_hash(table, callee->calls.items[callee->used++])))
            generated++;
        else if (is_generated(each))
            return false;
        else if (is_whole)
            operators++;
        else
            other_operators += callee != NULL;
    }
    /* On a CPU, a trace need not have the generated kernels. */
    return generated ? generated == table->generated_calls
                     : operators && !other_operators &&
                           operators == table->calls.count - table->generated_calls;
}

static void link_by_name(struct profile_events *events, struct call_table *table,
                         struct observed *each, struct callee *callee)
{
    int64_t handle = each->event == UNKNOWN ? events->ops.items[each->op].handle : UNKNOWN;
    int64_t marked = map_get(&table->by_handle, MAP_KEY(handle));
    bool is_marked =
        marked >= 0 && &table->callees.items[table->calls.items[marked].callee] == callee;
    bool is_in_order = callee->seen == callee->calls.count && !table->has_control_flow;
    size_t nth = callee->used++;
    row_id call = is_marked ? (row_id)marked : callee->calls.items[is_in_order ? nth : 0];
    const char *hash = logged_hash(table, call);
    if (has_other_source(each, hash))
        return;
    if (is_marked || is_in_order) {
        each->call = call;
        each->site = site_of_call(events, table, call,
                                  is_marked                          ? JOIN_MARKER
                                  : hash && each->label->source_hash ? JOIN_HASH
                                                                     : JOIN_ORDER);
    } else if (callee->is_generated || callee->seen < callee->calls.count ||
               table->has_control_flow) {
        /* An operator that ran more often than the code calls it was also called by a wrapper. */
        each->site = site_of_callee(events, table, callee);
    }
}

/* The events of a replay that belong to one call get one operator. */
static void store_sites(struct profile_events *events, const observed_vec *run)
{
    const struct observed *last = NULL;
    VEC_EACH (each, *run) {
        if (each->event == UNKNOWN) {
            events->ops.items[each->op].site = each->site;
            continue;
        }
        if (each->site == UNKNOWN)
            continue;
        if (!last || each->call == UNKNOWN || each->call != last->call) {
            struct op_call op = events->ops.items[each->op];
            op.label = UNKNOWN, op.outer = (row_id)events->ops.count, op.site = each->site;
            VEC_PUSH(events->ops, op);
        }
        events->work.items[each->event].op = (row_id)events->ops.count - 1;
        last = each;
    }
}

/* A CUDA graph reads fixed addresses, so PyTorch copies its inputs there before each replay. */
static void link_input_copies(struct profile_events *events, struct call_table *table,
                              observed_vec *run)
{
    size_t kept = 0;
    VEC_EACH (each, *run) {
        const struct observed *next = each + 1;
        if (text_equal(each->label->name, "aten::_foreach_copy_") &&
            next < run->items + run->count && next->event != UNKNOWN)
            events->ops.items[each->op].site = site_of_function(events, table);
        else
            run->items[kept++] = *each;
    }
    run->count = kept;
}

void calls_link(struct profile_events *events, struct call_table *table, observed_vec *run)
{
    link_input_copies(events, table, run);
    count_callees(table, run);
    VEC_EACH (each, *run) {
        struct callee *callee = callee_of(table, each);
        if (callee)
            link_by_name(events, table, each, callee);
    }
    if (!table->has_control_flow)
        replay_link(events, table, run);
    store_sites(events, run);
}

void calls_link_by_name(struct profile_events *events, struct call_table *table, observed_vec *run)
{
    VEC_EACH (each, *run) {
        const struct callee *callee = callee_of(table, each);
        if (!callee || !callee->is_generated)
            continue;
        row_id site = site_of_callee(events, table, callee);
        const struct kernel *kernel = events->sites.items[site].kernel;
        if (!has_other_source(each, kernel ? kernel->source_hash : ""))
            each->site = site;
    }
    store_sites(events, run);
}
