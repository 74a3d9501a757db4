#include "parsers/log/process_table.h"

#include <inttypes.h>

/* Linux has no larger pid, and a pthread id is an address far above it. */
static bool is_thread_id(int64_t pid)
{
    return pid > 1 << 22;
}

/* How well a line fits a known process: 0 if it cannot belong to it, and higher for each part that
 * they share. */
static int fit_of(struct line_origin known, struct line_origin line)
{
    bool same_pid = known.pid == line.pid, same_writer = known.writer == line.writer;
    bool same_rank = known.rank == line.rank;
    if (!same_rank && known.rank != UNKNOWN && line.rank != UNKNOWN)
        return 0;
    if (is_thread_id(known.pid) && is_thread_id(line.pid) && !same_pid)
        return same_rank && (same_writer || line.rank != UNKNOWN) ? 1 : 0;
    if (!same_pid || (line.pid == UNKNOWN && !same_writer && !(same_rank && line.rank >= 0)))
        return 0;
    return 2 + same_writer + 2 * (same_rank && line.rank != UNKNOWN);
}

/* In a key of the index, these stand for any value and for any thread id. */
enum {
    ANY = -2,
    ANY_THREAD = -3,
    KEYS = 12
};

/* One key for an origin. The bits of `choice` say which parts are wildcards. */
static struct line_origin key_of(struct line_origin origin, size_t choice)
{
    const int64_t pids[] = {origin.pid, is_thread_id(origin.pid) ? ANY_THREAD : origin.pid, ANY};
    return (struct line_origin){pids[choice / 4], choice & 1 ? ANY : origin.rank,
                                choice & 2 ? (uint64_t)ANY : origin.writer};
}

static void index_entry(struct process_table *table, size_t slot)
{
    for (size_t choice = 0; choice < KEYS; choice++) {
        struct line_origin key = key_of(table->entries.items[slot].origin, choice);
        int64_t *latest = map_slot(&table->index, MAP_KEY(key));
        *latest = MAX(*latest, (int64_t)slot);
    }
}

/* The latest of the entries that fit a line best, or UNKNOWN. */
static int64_t best_entry(const struct process_table *table, struct line_origin origin)
{
    struct line_origin rankless = {origin.pid, UNKNOWN, origin.writer};
    int64_t best = UNKNOWN;
    int best_fit = 0;
    for (size_t choice = 0; choice < (size_t)2 * KEYS; choice++) {
        struct line_origin key = key_of(choice < KEYS ? origin : rankless, choice % KEYS);
        int64_t slot = map_get(&table->index, MAP_KEY(key));
        int fit = slot < 0 ? 0 : fit_of(table->entries.items[slot].origin, origin);
        if (fit > best_fit || (fit && fit == best_fit && slot > best)) {
            best = slot;
            best_fit = fit;
        }
    }
    return best;
}

/* A file's name gives its rank, until its lines show that it holds several. */
static void learn_rank(struct process_table *table, size_t slot, int64_t rank)
{
    if (rank == UNKNOWN || table->entries.items[slot].origin.rank == rank)
        return;
    table->entries.items[slot].origin.rank = rank;
    index_entry(table, slot);
    struct process *process = process_table_process(table, slot);
    if (!table->has_ranks)
        table->first_rank = rank;
    table->has_ranks = true;
    if (!table->has_several_ranks && rank != table->first_rank) {
        table->has_several_ranks = true;
        VEC_EACH (entry, table->entries)
            table->parser->run->processes.items[entry->process].rank = entry->origin.rank;
    }
    if (process->rank == UNKNOWN)
        process->rank = rank;
}

static size_t add_entry(struct process_table *table, struct line_origin origin)
{
    struct process *process = run_add_process(table->parser->run, table->source);
    *(is_thread_id(origin.pid) ? &process->thread : &process->pid) = origin.pid;
    process->file = table->parser->file;
    process->rank = table->has_several_ranks ? UNKNOWN : parser_file_rank(table->parser);
    origin.rank = UNKNOWN;
    VEC_PUSH(table->entries,
             (struct process_entry){.origin = origin,
                                    .latest_id = NO_COMPILE_ID,
                                    .process = table->parser->run->processes.count - 1});
    index_entry(table, table->entries.count - 1);
    map_free(&table->slots);
    return table->entries.count - 1;
}

size_t process_table_find(struct process_table *table, struct line_origin origin)
{
    int64_t slot = map_get(&table->slots, MAP_KEY(origin));
    if (slot >= 0)
        return (size_t)slot;
    slot = best_entry(table, origin);
    if (slot < 0)
        slot = (int64_t)add_entry(table, origin);
    learn_rank(table, (size_t)slot, origin.rank);
    *map_slot(&table->slots, MAP_KEY(origin)) = slot;
    return (size_t)slot;
}

size_t process_table_take_line(struct process_table *table, struct line_origin origin,
                               const struct header *header, struct compile_id id, bool *is_copy)
{
    size_t slot = process_table_find(table, origin);
    struct process_entry *entry = &table->entries.items[slot];
    micros time = wall_clock_read(&entry->clock, header);
    enum line_novelty novelty = seen_lines_add(&entry->seen, time, header->text);
    *is_copy = novelty == LINE_COPY;
    /* An earlier part of the log has begun, unless one compile goes on: then the clock was set. */
    bool goes_on = id.frame != UNKNOWN && id.frame == entry->latest_id.frame &&
                   id.frame_compile == entry->latest_id.frame_compile;
    entry->latest_id = id.frame == UNKNOWN ? entry->latest_id : id;
    if (time == UNKNOWN)
        return slot;
    struct log_extent *extent = &table->parser->extent;
    extent->first = extent->first == UNKNOWN ? time : MIN(extent->first, time);
    extent->last = MAX(extent->last, time);
    if (novelty == LINE_EARLIER && !goes_on) {
        origin.rank = entry->origin.rank;
        slot = add_entry(table, origin);
        learn_rank(table, slot, origin.rank);
        seen_lines_add(&table->entries.items[slot].seen, time, header->text);
    }
    return slot;
}

bool process_table_identify(struct process_table *table, size_t slot, struct line_origin origin)
{
    struct line_origin *known = &table->entries.items[slot].origin;
    if ((known->rank != UNKNOWN && known->rank != origin.rank) ||
        map_get(&table->slots, MAP_KEY(origin)) >= 0)
        return false;
    struct process *process = process_table_process(table, slot);
    *(is_thread_id(origin.pid) ? &process->thread : &process->pid) = known->pid = origin.pid;
    index_entry(table, slot);
    return true;
}

int64_t process_table_guess(const struct process_table *table, struct line_origin origin)
{
    struct line_origin key = origin.rank != UNKNOWN
                                 ? (struct line_origin){ANY, origin.rank, (uint64_t)ANY}
                                 : (struct line_origin){ANY, ANY, origin.writer};
    return origin.rank != UNKNOWN || origin.writer ? map_get(&table->index, MAP_KEY(key)) : UNKNOWN;
}

struct process *process_table_process(const struct process_table *table, size_t slot)
{
    return &table->parser->run->processes.items[table->entries.items[slot].process];
}

micros process_table_time(struct process_table *table, size_t slot, const struct header *header)
{
    struct process *process = process_table_process(table, slot);
    micros time = wall_clock_read(&table->entries.items[slot].clock, header);
    if (time == UNKNOWN)
        return UNKNOWN;
    time += table->entries.items[slot].seen.set_back;
    if (process->clock == UNKNOWN)
        process->clock = time;
    return MAX(time - process->clock, 0);
}

void process_table_keep_lines(struct process_table *table)
{
    VEC_EACH (entry, table->entries)
        table->parser->run->processes.items[entry->process].lines = seen_lines_finish(&entry->seen);
}

void process_table_finish(struct process_table *table)
{
    int64_t named =
        table->has_ranks && !table->has_several_ranks ? parser_file_rank(table->parser) : UNKNOWN;
    if (named != UNKNOWN && named != table->first_rank)
        parser_warn(table->parser,
                    "%s is read as rank %" PRId64
                    ", after its name, but its records say rank %" PRId64,
                    table->parser->file, named, table->first_rank);
    VEC_FREE(table->entries);
    map_free(&table->index);
    map_free(&table->slots);
}
