/* The inner steps of run_merge(). Only this folder includes it. */
#ifndef PT2SCOPE_MODEL_MERGE_STEPS_H
#define PT2SCOPE_MODEL_MERGE_STEPS_H

#include "model/run.h"

/* Whether two ranks, pids or threads are both known, and differ. */
static inline bool conflict(int64_t a, int64_t b)
{
    return a != UNKNOWN && b != UNKNOWN && a != b;
}

/* Whether its lines had no headers, as in a paste or in what a program printed. */
static inline bool process_is_anonymous(const struct process *process)
{
    return process->pid == UNKNOWN && process->thread == UNKNOWN && process->clock == UNKNOWN;
}

typedef VEC(size_t) number_vec;

/* Finds, among the `known` processes, the one that another is the same as. */
struct process_index {
    KEYED_VEC(number_vec) lists; /* of places in `known` */
    struct set listed;
};

/* Call it again when the rank, pid or thread of the process becomes known. */
void process_index_add(struct process_index *index, const struct process *known, size_t number);
int64_t process_index_find(struct process_index *index, const struct process *known,
                           const struct process *other); /* or UNKNOWN */
void process_index_free(struct process_index *index);

bool process_is_benchmark(const struct process *process);

/* Joins what two sources say of one process. `into` is the more exact, and `from` is freed. */
void process_merge(struct process *into, struct process *from);

/* In matmuls.c: a step of process_merge(), and the last of run_merge(). */
void compile_merge_matmuls(struct compile *into, struct compile *from);
void run_finalize_matmuls(struct run *run);

/* The first steps of run_merge(), while the processes of each file are side by side. Each sets the
 * `sources` of a process to 0 to leave it out. */
void run_drop_excerpts(struct run *run);
void run_drop_repeated_pastes(struct run *run);

/* Counts as damage each trace that is shorter than its recording says. */
void run_check_trace_lengths(struct run *run);

/* Sets `written_by` for the hits of a run that was recorded with --cold. */
void run_mark_cache_writers(struct run *run);

/* Adds what `rest`, which is the same compile in a later file of the same log, has beyond it. */
void timeline_continue(struct compile *compile, struct compile *rest);

/* Takes from a console's Step lines what a trace lacks: the end of a compile, or its backward. */
void timeline_complete_from_steps(struct compile *compile, struct compile *steps);

/* Moves the printed times, CUDA graph warnings and crashes that `into` lacks. */
void process_take_console_facts(struct process *into, struct process *from);

#endif
