/* A trace that was cut between two compiles looks whole, so `record` notes the length of each. */
#include "model/merge/steps.h"

/* The same for a copy that was compressed or split. */
static struct str trace_name(const char *file)
{
    return str_before(str_basename(str_of(file)), ".log");
}

void run_check_trace_lengths(struct run *run)
{
    CLEANUP(keyed_free) KEYED_VEC(struct log_length) longest = {0};
    VEC_SORT_BY(run->files_read, lines, DESCENDING);
    VEC_EACH (read, run->files_read)
        KEYED_ENTRY(longest, trace_name(read->file), *read);
    VEC_EACH (recording, run->recordings) {
        recording->has_whole_traces |= recording->traces.count > 0;
        VEC_EACH (trace, recording->traces) {
            const struct log_length *read = KEYED_FIND(longest, trace_name(trace->file));
            if (read && read->lines < trace->lines)
                run_add_damage(run, (struct damage){DAMAGE_TRUNCATED, 1, read->file, read->lines});
            recording->has_whole_traces &= read && read->lines >= trace->lines;
        }
        VEC_FREE(recording->traces);
    }
    VEC_FREE(run->files_read);
}
