#include "model/link/replay.h"

/* Events without a call, and the calls between those of the events on each side of them. */
struct stretch {
    struct profile_events *events;
    struct call_table *table;
    struct observed *first, *end;
    row_id before, after; /* -1 and the number of calls, at the ends of the graph */
};

static bool is_unplaced(const struct observed *each)
{
    return each->event != UNKNOWN && each->site == UNKNOWN &&
           !str_starts(str_of(each->label->name), "triton_");
}

static void place(const struct stretch *stretch, struct observed *each, row_id call)
{
    each->call = call;
    each->site = site_of_call(stretch->events, stretch->table, call, JOIN_NEIGHBOURS);
}

static size_t count_calls(const struct stretch *stretch, enum family family)
{
    size_t count = 0;
    for (row_id call = stretch->before + 1; call < stretch->after; call++)
        count += stretch->table->calls.items[call].family == family;
    return count;
}

/* A library's call launches one kernel of its family. Where there are more, they can be placed only
 * if there is one such call, and nothing else that could have launched them. */
static void place_family(const struct stretch *stretch, enum family family)
{
    size_t calls = count_calls(stretch, family), kernels = 0;
    for (const struct observed *each = stretch->first; each < stretch->end; each++)
        kernels += is_unplaced(each) && each->label->family == family;
    /* Convolutions, and operators that we do not know, may run a matmul. */
    bool is_alone = family != FAMILY_MATMUL ||
                    !(count_calls(stretch, FAMILY_CONVOLUTION) + count_calls(stretch, FAMILY_NONE));
    if (kernels != calls && !(calls == 1 && is_alone))
        return;
    row_id call = stretch->before;
    for (struct observed *each = stretch->first; each < stretch->end; each++) {
        if (!is_unplaced(each) || each->label->family != family)
            continue;
        call = calls == 1 ? stretch->before : call;
        while (stretch->table->calls.items[++call].family != family)
            continue;
        place(stretch, each, call);
    }
}

static void place_families(const struct stretch *stretch)
{
    for (enum family family = FAMILY_MATMUL; family <= FAMILY_COLLECTIVE; family++)
        place_family(stretch, family);
}

static bool is_library_call(const struct call_table *table, row_id call)
{
    return call >= 0 && (size_t)call < table->calls.count &&
           !kernel_is_generated(table->calls.items[call].site.kernel);
}

/* The remaining events may also belong to the library call on either side. A memset clears the
 * workspace of the kernel after it, and a split sum finishes the matmul before it. */
static void place_rest(const struct stretch *stretch)
{
    const struct call_table *table = stretch->table;
    row_id first = stretch->before + !is_library_call(table, stretch->before);
    row_id end = stretch->after + is_library_call(table, stretch->after);
    bool has_calls_between = stretch->after > stretch->before + 1;
    for (struct observed *each = stretch->first; each < stretch->end && first < end; each++) {
        if (!is_unplaced(each))
            continue;
        bool ends_matmul = each->label->family == FAMILY_SPLIT_SUM && each == stretch->first &&
                           first == stretch->before;
        if (end - first == 1 || ends_matmul)
            place(stretch, each, first);
        else if (each->label->role == ROLE_MEMSET && each + 1 == stretch->end && !has_calls_between)
            place(stretch, each, end - 1);
        else
            each->site = site_of_range(stretch->events, stretch->table, first, end);
    }
}

static void each_stretch(struct stretch stretch, struct observed *end,
                         void (*visit)(const struct stretch *stretch))
{
    for (stretch.before = -1; stretch.first < end; stretch.first = stretch.end + 1) {
        for (stretch.end = stretch.first; stretch.end < end && stretch.end->call == UNKNOWN;)
            stretch.end++;
        stretch.after = stretch.end < end ? stretch.end->call : (row_id)stretch.table->calls.count;
        if (stretch.end > stretch.first && stretch.before <= stretch.after)
            visit(&stretch);
        if (stretch.end == end)
            break;
        stretch.before = stretch.after;
    }
}

void replay_link(struct profile_events *events, struct call_table *table, observed_vec *run)
{
    /* Order says nothing if the trace lacks some kernels, or if streams ran them side by side. */
    size_t generated = 0;
    row_id last = -1;
    VEC_EACH (each, *run) {
        if (each->call == UNKNOWN)
            continue;
        if (each->call <= last)
            return;
        last = each->call;
        generated += !is_library_call(table, last);
    }
    if (!run->count || generated != table->generated_calls)
        return;
    struct stretch all = {.events = events, .table = table, .first = run->items};
    each_stretch(all, run->items + run->count, place_families);
    each_stretch(all, run->items + run->count, place_rest);
}
