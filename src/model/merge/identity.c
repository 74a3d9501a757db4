/* Tells which processes, from different files, are one. */
#include "model/merge/steps.h"

bool process_is_benchmark(const struct process *process)
{
    return process_has_source(process, SOURCE_SIGNPOST) ||
           process_has_source(process, SOURCE_BENCHMARK_CSV);
}

static micros last_instant(const struct process *process)
{
    micros last = 0;
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        micros end = spans_end(&compile->spans);
        last = MAX(last, MAX(compile->start, end));
    }
    return last;
}

enum sameness {
    DIFFERENT,
    POSSIBLE, /* nothing conflicts, which is enough if there is no other candidate */
    SAME,
    SAME_START, /* better than SAME, as containers give many processes one pid */
};

static enum sameness compare(const struct process *known, const struct process *other)
{
    if (conflict(known->rank, other->rank) || conflict(known->pid, other->pid) ||
        process_is_benchmark(known) != process_is_benchmark(other) ||
        known->benchmark != other->benchmark)
        return DIFFERENT;
    if (known->debug_folder && other->debug_folder && known->debug_folder != other->debug_folder)
        return DIFFERENT;
    bool new_source = !(known->sources & other->sources);
    if (process_is_benchmark(known))
        return new_source || (known->outside_compiles.time > 0 &&
                              known->outside_compiles.time == other->outside_compiles.time)
                   ? SAME
                   : DIFFERENT;
    if (known->executors.count && known->executors.count == other->executors.count &&
        known->executors.items[0].address &&
        known->executors.items[0].address == other->executors.items[0].address)
        return SAME;

    micros distance = clock_distance(known, other);
    bool same_clock = known->clock != UNKNOWN && known->clock == other->clock;
    bool same_pid = known->pid != UNKNOWN && known->pid == other->pid;
    bool same_thread = known->thread != UNKNOWN && known->thread == other->thread;
    if (same_pid || same_thread || (same_clock && !conflict(known->thread, other->thread)))
        return llabs(distance) < MICROS_PER_SECOND / 10 ? SAME_START : SAME;
    if (conflict(known->thread, other->thread))
        return DIFFERENT;
    if (!new_source)
        return other->sources == 1u << SOURCE_DEBUG_GRAPH && other->pid == UNKNOWN ? POSSIBLE
                                                                                   : DIFFERENT;
    bool overlap = distance <= last_instant(known) + MICROS_PER_SECOND &&
                   -distance <= last_instant(other) + MICROS_PER_SECOND;
    return overlap ? POSSIBLE : DIFFERENT;
}

/* Two processes can be the same only if their rank, pid and thread each agree or are unknown. So
 * the index lists a process under every subset of those three. A bit of `open` omits one. */
enum {
    PARTS = 3,
    ANY = -2
};

struct identity {
    int64_t parts[PARTS];
    const char *benchmark;
};

static struct identity identity_of(const struct process *process, unsigned open)
{
    struct identity identity = {{process->rank, process->pid, process->thread}, process->benchmark};
    for (size_t part = 0; part < PARTS; part++)
        if (open >> part & 1)
            identity.parts[part] = ANY;
    return identity;
}

void process_index_add(struct process_index *index, const struct process *known, size_t number)
{
    for (unsigned open = 0; open < 1u << PARTS; open++) {
        struct identity identity = identity_of(&known[number], open);
        number_vec *numbers = KEYED_ENTRY(index->lists, MAP_KEY(identity), {0});
        if (set_add(&index->listed, MAP_KEYS(numbers - index->lists.items, number)))
            VEC_PUSH(*numbers, number);
    }
}

struct best_match {
    const struct process *known, *other;
    int64_t best;
    enum sameness sameness;
    size_t possible;
};

/* Also drops the processes whose rank, pid or thread has become known since they were listed. */
static void search_list(struct best_match *match, number_vec *numbers, struct identity identity,
                        unsigned open)
{
    size_t kept = 0;
    VEC_EACH (number, *numbers) {
        struct identity now = identity_of(&match->known[*number], open);
        if (memcmp(now.parts, identity.parts, sizeof now.parts) != 0)
            continue;
        numbers->items[kept++] = *number;
        enum sameness sameness = compare(&match->known[*number], match->other);
        match->possible += sameness == POSSIBLE;
        if (sameness > match->sameness ||
            (sameness == match->sameness && (int64_t)*number < match->best)) {
            match->best = (int64_t)*number;
            match->sameness = sameness;
        }
    }
    numbers->count = kept;
}

int64_t process_index_find(struct process_index *index, const struct process *known,
                           const struct process *other)
{
    struct best_match match = {known, other, .best = UNKNOWN};
    struct identity own = identity_of(other, 0);
    unsigned open = 0;
    for (size_t part = 0; part < PARTS; part++)
        open |= (unsigned)(own.parts[part] == UNKNOWN) << part;
    for (unsigned unsaid = 0; unsaid < 1u << PARTS; unsaid++) {
        struct identity identity = identity_of(other, open);
        for (size_t part = 0; part < PARTS; part++)
            if (unsaid >> part & 1)
                identity.parts[part] = UNKNOWN;
        number_vec *numbers = unsaid & open ? NULL : KEYED_FIND(index->lists, MAP_KEY(identity));
        if (numbers)
            search_list(&match, numbers, identity, open);
    }
    return match.sameness == POSSIBLE && match.possible > 1 ? UNKNOWN : match.best;
}

void process_index_free(struct process_index *index)
{
    VEC_EACH (numbers, index->lists)
        VEC_FREE(*numbers);
    KEYED_FREE(index->lists);
    set_free(&index->listed);
}
