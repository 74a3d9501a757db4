/*
 * A run, reduced to what a comparison needs. Logs and summaries are reduced to one, and a baseline
 * file is a saved one, so a file and its logs give the same verdict.
 */
#ifndef PT2SCOPE_MODEL_DIGEST_DIGEST_H
#define PT2SCOPE_MODEL_DIGEST_DIGEST_H

#include "model/facts/recording.h"
#include "model/facts/setting.h"
#include "model/totals.h"

#define BASELINE_FORMAT "pt2scope-baseline"
enum {
    BASELINE_VERSION = 2
};

/* Phase names for the cost that is in no phase, and for the small phases of a version 1 file. */
#define UNATTRIBUTED_PHASE "unattributed"
#define UNLISTED_PHASE "unlisted phases"

/* In a baseline file, what the phases of other_s stand under in place of a stage. */
#define OUTSIDE_STAGE_KEY "outside"

enum site_kind {
    SITE_RECOMPILE,
    SITE_BREAK,
    SITE_FAILURE,
    SITE_UNFINISHED,
    SITE_KINDS,
};

/* A recompile, a graph break, a failure or an unfinished compile. */
struct compile_site {
    enum site_kind kind;
    const char *inner_file, *inner_function; /* of a break in a function that was inlined */
    const char *code;
    const char *cause; /* the reason, without the numbers and folders that vary between runs */
    int64_t offset;    /* its line, counted from the function's; in an inlined one, from 0 */
    int64_t count;

    /* Not saved. */
    const struct compile *compile;
    const char *name, *reason, *file; /* `name` is of the function that it is in */
    int64_t line;
    bool follows_other_test; /* it recompiles what another test compiled */
};

enum size_kind {
    SIZE_OPS,
    SIZE_GUARDS,
    SIZE_KERNELS,
    SIZE_KINDS,
};

/* The compiles of one function in one test of one process; or what a process did outside them. */
struct unit {
    const char *file, *function; /* outside compiles, `function` is a benchmark's name or NULL */
    int64_t line;
    bool outside_compiles;
    const char *test;
    int64_t rank, shard; /* shard: which of a rank's processes */

    bool sets_up; /* it was the first of its process to reach one of PyTorch's main stages */
    bool hit_cache;
    bool follows_other_test; /* its first compile recompiles what another test compiled */
    bool is_followed;        /* its test began another unit after this one's last compile */

    /* `compiles` leaves out `resumes`, which are those of the parts after a graph break. */
    int64_t compiles, resumes, backwards, breaks;
    int64_t sizes[SIZE_KINDS]; /* the largest, later recompiles apart */
    micros time;
    int64_t work;
    phase_vec phases; /* they add up to `time` and `work` */
    VEC(struct compile_site) sites;

    /* Not saved. */
    const char *own_name;     /* the user's for the function, if its compiles agree on one */
    const char *resumed_from; /* if resume functions are kept apart, and this is one */
    VEC(const struct compile *) sources;
};

/* Lookups in the caches. Each is UNKNOWN if the logs do not say. */
struct cache_use {
    int64_t hits, misses;
};

struct digest {
    const char *torch, *python;
    enum timing timing; /* where most of its time was read from */
    struct cache_use cache;
    VEC(struct setting) config;
    VEC(struct unit) units; /* by process, each in the order of its first compile */

    /* Not saved. */
    bool is_unordered; /* a version 1 file, which has no order and no counts for its units */
    bool is_suite;     /* it names tests, or has several processes of one rank that compile */
    bool names_tests;
    size_t ranks, shards;
    struct totals totals;
    double seconds;                 /* compile_s plus other_s */
    bool lacks_files;               /* the logs name functions but not their files */
    bool is_benchmark;              /* results of PyTorch's harness, which name no functions */
    bool ended_well;                /* as far as is known */
    bool may_be_cut;                /* nothing shows that its traces were read whole */
    bool lost_clock;                /* the probe ran, but did not count all the work */
    bool was_warm;                  /* though it was recorded with --cold */
    const struct recording *failed; /* one that did not end well, or NULL */
};

/* Lists have no key in these, as their JSON is shorter than a schema's. */
extern const struct schema DIGEST_SCHEMA, UNIT_SCHEMA, SITE_SCHEMA;

/* The first fields of UNIT_SCHEMA, which name the function of a line in a baseline file. */
extern const struct schema UNIT_PLACE_SCHEMA;

extern const char *const SITE_KEYS[], *const SIZE_KEYS[];

static inline bool units_share_process(const struct unit *a, const struct unit *b)
{
    return a->rank == b->rank && a->shard == b->shard;
}

int64_t unit_site_count(const struct unit *unit, enum site_kind kind);

/* Adds up the phases that have one name and stage. Names are interned. */
void unit_fold_phases(struct unit *unit);

/* Sets `ranks`, `shards`, `names_tests` and `is_suite` from the units. */
void digest_count_processes(struct digest *digest);

/* The same, and the totals too, for a digest that has no logs to give them. */
void digest_add_up(struct digest *digest);

/* Drops the units of other ranks. False, with nothing dropped, if none has this one. */
bool digest_keep_rank(struct digest *digest, int64_t rank);

/* UNKNOWN if the logs do not give it. */
int64_t digest_site_count(const struct digest *digest, enum site_kind kind);

#endif
