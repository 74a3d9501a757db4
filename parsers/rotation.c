#include "parsers/rotation.h"

static size_t log_of(piece_vec *pieces, size_t index)
{
    struct log_piece *items = pieces->items;
    while (items[index].log != index)
        index = items[index].log = items[items[index].log].log;
    return index;
}

/* Pieces that have a process in common are of one log, unless they are in different archives. */
static void group_by_process(piece_vec *pieces)
{
    CLEANUP(map_free) struct map first_with = {0};
    for (size_t i = 0; i < pieces->count; i++) {
        const struct log_piece *piece = &pieces->items[i];
        pieces->items[i].log = i;
        VEC_EACH (process, piece->run->processes) {
            int64_t key[] = {
                process->sources,         process->rank,           process->pid, process->thread,
                piece->extent.is_wrapped, (intptr_t)piece->archive};
            int64_t *first = map_slot(&first_with, MAP_KEY(key));
            if (*first < 0)
                *first = (int64_t)i;
            pieces->items[log_of(pieces, i)].log = log_of(pieces, (size_t)*first);
        }
    }
    for (size_t i = 0; i < pieces->count; i++)
        pieces->items[i].log = log_of(pieces, i);
}

/* Whether a piece begins or ends inside a record or a compile. */
static bool is_cut(const struct run *run)
{
    VEC_EACH (process, run->processes)
        if (process->outside_compiles.time > 0 || process->outside_compiles.matmuls.count ||
            VEC_ANY(compile, process->compiles,
                    !compile->merge.start_is_logged || compile->status == COMPILE_UNFINISHED))
            return true;
    return run->damage.count > 0;
}

/* Files that overlap in time and share no line are of two processes that have the same pid. */
static bool continues(const struct log_piece *earlier, const struct log_piece *later)
{
    enum {
        MAX_LAG = MICROS_PER_SECOND / 10 /* of one process behind another in the same file */
    };
    bool shares_line = false;
    VEC_EACH (process, earlier->run->processes)
        VEC_EACH (other, later->run->processes)
            for (size_t i = 0; i < MIN(other->lines.count, 3) && process->pid == other->pid; i++)
                shares_line |= process_has_line(process, other->lines.items[i]);
    struct log_extent a = earlier->extent, b = later->extent;
    return b.last >= a.last && (b.first != a.first || b.last != a.last) &&
           (shares_line || b.first >= a.last - MAX_LAG);
}

void rotation_find(piece_vec *pieces)
{
    group_by_process(pieces);
    VEC_SORT_BY(*pieces, extent.last, ASCENDING);
    VEC_SORT_BY(*pieces, extent.first, ASCENDING);
    VEC_SORT_BY(*pieces, log, ASCENDING);
    struct log_piece *items = pieces->items;
    size_t kept = 0;
    for (size_t next = 0; next < pieces->count;) {
        size_t first = kept;
        bool is_split = false;
        items[kept++] = items[next++];
        for (; next < pieces->count && items[next].log == items[first].log; next++) {
            if (!continues(&items[kept - 1], &items[next]))
                continue;
            is_split |= items[next].extent.first < items[kept - 1].extent.last ||
                        items[next].extent.lacks_start || is_cut(items[kept - 1].run) ||
                        is_cut(items[next].run);
            items[kept++] = items[next];
        }
        kept = is_split ? kept : first;
    }
    pieces->count = kept;
}

size_t rotation_log_end(const piece_vec *pieces, size_t first)
{
    size_t end = first;
    while (end < pieces->count && pieces->items[end].log == pieces->items[first].log)
        end++;
    return end;
}
