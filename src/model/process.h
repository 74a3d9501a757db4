/* One rank and pid of a run. */
#ifndef PT2SCOPE_MODEL_PROCESS_H
#define PT2SCOPE_MODEL_PROCESS_H

#include "model/compile.h"
#include "model/facts/cost/calls.h"
#include "model/facts/start/crash.h"
#include "model/facts/start/printed_time.h"
#include "model/facts/torchscript_executor.h"

/* The kinds of log that can describe a process, most exact first. */
enum source {
    SOURCE_TRACE,
    SOURCE_CONSOLE,
    SOURCE_DEBUG_LOG,
    SOURCE_DEBUG_GRAPH,
    SOURCE_TORCHSCRIPT,
    SOURCE_SIGNPOST,
    SOURCE_BENCHMARK_CSV,
    SOURCE_PROBE, /* of a process that ran with compiling off */
    SOURCE_COUNT,
};

/* Which counts the logs can give: none of a kind means zero only where its bit is set. */
enum knowledge {
    KNOWS_COMPILES = 1 << 0,
    KNOWS_RECOMPILES = 1 << 1,
    KNOWS_BREAKS = 1 << 2,
    KNOWS_FAILURES = 1 << 3,
    KNOWS_CACHE = 1 << 4,
};

/* One of PyTorch's timers, as PyTorch added it up. */
struct timer {
    const char *name;
    micros total;
    int64_t count;
};

/* A line of a log: its time in milliseconds from 1 January, and below that a hash of its text. */
typedef int64_t line_mark;
typedef VEC(line_mark) line_marks;

enum {
    LINE_HASH_BITS = 27
};

static inline int64_t line_mark_ms(line_mark mark)
{
    return mark >> LINE_HASH_BITS;
}

struct process {
    int64_t rank, pid;
    int64_t thread;           /* before 2.5 logs name a thread, not a pid */
    const char *debug_folder; /* "run_TIME-pid_N", which tells apart processes of one pid */
    const char *file;         /* the log that it was read from, until the merge */
    line_marks lines;         /* its latest lines there, in ascending order; until the merge too */
    const char *torch;
    int64_t torch_at_least; /* 216 for 2.16; without `torch`, what the messages prove, or 0 */
    bool may_use_threads;   /* to compile: its stacks show another thread, or it logs no stacks */
    const char *python;     /* its version, which only the probe of `pt2scope record` logs */
    const char *device;     /* the GPU's name */
    enum estimate_unit estimate_unit;
    unsigned sources; /* a bit for each enum source */
    unsigned knows;
    micros clock; /* the log's wall clock at time 0: from 1 January, in its own zone */

    /* Only the probe gives these. */
    struct steady_steps steps;
    calls_vec calls;
    stall_vec stalls;

    VEC(struct compile) compiles;
    /* What belongs to no compile: other root spans, records without an id, reported totals. */
    struct compile outside_compiles;

    const struct texts *config;          /* "inductor.max_fusion_size=64", of the first compile */
    const char *dynamic_sources;         /* that setting, where it is not empty */
    const struct texts *execution_order; /* compile ids */
    VEC(struct timer) timers;
    VEC(struct executor) executors;

    /* What only a console tells, and of no one compile. */
    enum server server;
    VEC(struct printed_time) printed_times;
    cudagraph_warning_vec cudagraph_warnings; /* other than skips */
    VEC(struct crash) crashes;

    const char *benchmark, *benchmark_error;
    int64_t reported_compiles, reported_breaks;
};

extern const struct schema PROCESS_SCHEMA;
extern const char *const SOURCE_KEYS[];

static inline bool process_has_source(const struct process *process, enum source source)
{
    return process->sources >> source & 1;
}

static inline enum source process_best_source(const struct process *process)
{
    return (enum source)__builtin_ctz(process->sources);
}

/* Loops with `compile` at each of a process's compiles, and last at `outside_compiles`. */
#define EACH_COMPILE_AND_OUTSIDE(compile, process)                                                 \
    for (__typeof__ (&(process)->outside_compiles)(compile) =                                      \
             process_compile_after(process, NULL);                                                 \
         compile; (compile) = process_compile_after(process, compile))

/* After NULL comes the first, and after `outside_compiles` NULL. */
struct compile *process_compile_after(const struct process *process, const struct compile *compile);

__attribute__((returns_nonnull)) struct compile *process_add_compile(struct process *process);

/* 216 where `torch` starts with "2.16", or UNKNOWN. */
int64_t process_torch_version(const struct process *process);

/* Whether it logged spans, but not through the probe. */
bool process_lacks_probe(const struct process *process);

bool process_has_line(const struct process *process, line_mark line);

/* Whether its times may leave out a backward. In a console only Inductor's lines time one, and only
 * PyTorch's table of timers can show that there was none. */
bool process_may_lack_backward(const struct process *process);

/* The total of one of PyTorch's timers, or UNKNOWN. */
micros process_timer(const struct process *process, const char *name);

/* The time in the console's autotuning tables, or 0 if spans have it. */
micros process_printed_tuning(const struct process *process);

/* Moves every time in the process later by `offset`. */
void process_shift(struct process *process, micros offset);

/* Moves time 0 to the first span. */
void process_rebase(struct process *process);

/* Rebases, and finalizes every compile. */
void process_finalize(struct process *process);

void process_free(struct process *process);

#endif
