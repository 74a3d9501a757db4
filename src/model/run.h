/*
 * All the logs of one execution of a job. Each file is parsed into a run of its own, those are
 * merged (model/merge), and from then on the result is only read. Every string is interned in
 * a pool that outlives the run.
 */
#ifndef PT2SCOPE_MODEL_RUN_H
#define PT2SCOPE_MODEL_RUN_H

#include "base/map.h"
#include "model/damage.h"
#include "model/digest/digest.h"
#include "model/facts/cost/triton_stage.h"
#include "model/facts/recording.h"
#include "model/facts/setting.h"
#include "model/finding.h"
#include "model/matmul/replay_machine.h"
#include "model/process.h"
#include "model/runtime/profile.h"

#define SUMMARY_FORMAT "pt2scope-summary"
#define MATMULS_FORMAT "pt2scope-matmuls"
enum {
    SUMMARY_VERSION = 1
};

struct table_row {
    const struct texts *cells;
};

/* A metric table or benchmark results, kept as text. */
struct table {
    const char *name;
    const struct texts *columns;
    VEC(struct table_row) rows;
};

struct unknown_kind {
    const char *kind;
    int64_t count;
};

struct warning {
    const char *message;
};

struct profile_events;

struct run {
    struct pool *pool;
    const char *recorded_at; /* its start: ISO 8601 in UTC, so that it sorts as text; or NULL */
    const char *label;       /* from --label, or NULL */
    VEC(struct recording) recordings; /* one for each folder of `pt2scope record` */
    VEC(struct digest) baseline;      /* one, in place of all else, for a baseline file */
    VEC(struct probe_log) probe_logs; /* the merge gives their facts to the processes */
    log_length_vec files_read;        /* until the merge checks the recordings against them */
    VEC(struct process) processes;
    VEC(struct table) tables;
    measurement_vec measurements; /* not by process: a profile is often of another execution */
    VEC(struct profile) profiles; /* the same; in order of rank */
    VEC(struct profile_events) profile_events; /* until model/measure makes profiles of them */
    VEC(struct replay_machine) machines;       /* of saved replay results */
    triton_stage_vec triton_stages;            /* not by process: workers compile the kernels */
    struct saved_findings saved_findings;      /* dropped when another file adds processes */
    bool has_summary; /* a saved summary was read, which may hold nothing else */
    VEC(struct damage) damage;
    VEC(struct unknown_kind) unknown_kinds;
    VEC(struct warning) warnings;
    struct map settings; /* see run_setting() */
};

extern const struct schema RUN_SCHEMA;

__attribute__((returns_nonnull)) struct process *run_add_process(struct run *run,
                                                                 enum source source);
void run_add_damage(struct run *run, struct damage damage);
void run_count_unknown_kind(struct run *run, const char *kind, int64_t count);

/* Makes `recorded_at` no later than this Unix time, if that is a plausible date. */
void run_note_time(struct run *run, micros since_1970);

/* `message` is interned. One that is already there is not added again. */
void run_warn(struct run *run, const char *message);

/* What an item of a process's `config`, or of a cache lookup's `components`, says. Millions of
 * items repeat a few hundred settings, so the lists hold only their text. */
const struct setting *run_setting(const struct run *run, const char *item);

static inline struct totals run_totals(const struct run *run)
{
    return processes_totals(run->processes.items, run->processes.count);
}

/* Loops with the compile_ref `where` at each compile of each process. */
#define RUN_EACH_COMPILE(where, run)                                                               \
    for (struct compile_ref(where) = {0}; run_next_compile(run, &(where), false);)

/* The same, with each process's `outside_compiles` after its compiles. */
#define RUN_EACH_COMPILE_AND_OUTSIDE(where, run)                                                   \
    for (struct compile_ref(where) = {0}; run_next_compile(run, &(where), true);)

bool run_next_compile(const struct run *run, struct compile_ref *where, bool with_outside);

/* Whether there is nothing to report on. */
bool run_is_empty(const struct run *run);

/* Whether it was recorded with --cold, and yet hit a cache entry that it had not written. A program
 * that chooses its own cache folder does that. Keys make it exact, so load with NEED_CAUSES. */
bool run_was_warm_under_cold(const struct run *run);

/* Whether it was recorded with --eager. */
bool run_is_eager(const struct run *run);

/* Drops the processes of other ranks. False, with nothing dropped, if none has this one. */
bool run_keep_rank(struct run *run, int64_t rank);

/* Microseconds from one process's time 0 to another's, or 0 if either has no clock. */
micros clock_distance(const struct process *from, const struct process *to);

/* The process whose time 0 comes first, to put all on one axis. NULL if there is none. */
const struct process *run_earliest(const struct run *run);

/* Leaves the pool alone. */
void run_free(struct run *run);

#endif
