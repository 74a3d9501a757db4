/* Leaves out a process whose lines are all in another log: a copy, or a part of one. */
#include "model/merge/steps.h"

/* An excerpt's first and last line may be cut. Of two equal copies, the earlier stays. */
static bool is_excerpt(const struct process *part, const struct process *whole)
{
    size_t count = part->lines.count, missing = 0;
    if (part->sources != whole->sources || conflict(part->rank, whole->rank) ||
        conflict(part->pid, whole->pid) || count > whole->lines.count ||
        (count == whole->lines.count && part <= whole) ||
        (part->rank != UNKNOWN && whole->rank == UNKNOWN))
        return false;
    int64_t first = line_mark_ms(part->lines.items[0]), last = line_mark_ms(*VEC_LAST(part->lines));
    VEC_EACH (line, part->lines) {
        int64_t time = line_mark_ms(*line);
        if (!process_has_line(whole, *line) &&
            ((time != first && time != last) || ++missing > MIN(count / 3, 2)))
            return false;
    }
    return first >= line_mark_ms(whole->lines.items[0]) &&
           last <= line_mark_ms(*VEC_LAST(whole->lines));
}

void run_drop_excerpts(struct run *run)
{
    struct process *processes = run->processes.items;
    CLEANUP(chains_free) struct chains by_middle_line = {0};
    CLEANUP(map_free) struct map with_pid = {0};
    VEC_EACH (process, run->processes) {
        if (!process->lines.count)
            continue;
        line_mark middle = process->lines.items[process->lines.count / 2];
        chains_prepend(&by_middle_line, MAP_KEY(middle), (size_t)(process - processes));
        map_increment(&with_pid, MAP_KEY(process->pid));
    }
    VEC_EACH (whole, run->processes) {
        int64_t none = UNKNOWN;
        if (map_get(&with_pid, MAP_KEY(whole->pid)) < 2 &&
            (whole->pid == UNKNOWN ? with_pid.count < 2 : map_get(&with_pid, MAP_KEY(none)) < 0))
            continue;
        VEC_EACH (line, whole->lines)
            CHAIN_EACH (i, by_middle_line, MAP_KEY(*line))
                if (whole->sources && is_excerpt(&processes[i], whole))
                    processes[i].sources = 0;
    }
    VEC_EACH (process, run->processes)
        VEC_FREE(process->lines);
}
