#ifndef PT2SCOPE_MODEL_TOTALS_H
#define PT2SCOPE_MODEL_TOTALS_H

#include "model/process.h"

/* Each is UNKNOWN when no process's logs can give it. */
struct totals {
    micros time, other_time;
    micros wait;               /* both of those, and autotuning that only a console's tables give */
    int64_t work, import_work; /* UNKNOWN unless every compile has them */
    int64_t compiles, recompiles, graph_breaks, failures, unfinished;
    int64_t cache_hits, cache_misses, cache_bypasses; /* FX graph cache */
    int64_t aot_cache_hits, aot_cache_misses, aot_cache_bypasses;
    struct steady_steps steps;       /* of the slowest process */
    micros stages[STAGE_COUNT];      /* add up to `time` */
    micros wait_stages[STAGE_COUNT]; /* add up to `wait` */
};

extern const struct schema TOTALS_SCHEMA;

struct totals process_totals(const struct process *process);

/* Of `count` processes together. */
struct totals processes_totals(const struct process *processes, size_t count);

/* Whether to give shares of the wait and not of compile time: if they differ by 5% or more. */
static inline bool totals_go_by_wait(const struct totals *totals)
{
    return totals->wait > 0 && totals->wait - MAX(totals->time, 0) >= totals->wait / 20;
}

/* The enum knowledge bits that saved totals show. */
unsigned totals_knowledge(const struct totals *totals);

#endif
