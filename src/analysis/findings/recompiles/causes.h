/* Recompiles, grouped by what caused them. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_RECOMPILES_CAUSES_H
#define PT2SCOPE_ANALYSIS_FINDINGS_RECOMPILES_CAUSES_H

#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"
#include "analysis/findings/fixes.h"

enum {
    MANY_RECOMPILES = 3 /* from here on, a cause is taken to go on until the limit */
};

static inline bool is_zero_or_one(const char *value)
{
    return text_equal(value, "0") || text_equal(value, "1");
}

/* Guards of different kinds that have one cause, and so make one finding. */
enum topic {
    TOPIC_GUARD, /* none of the others: one cause for each kind and source */
    TOPIC_SIZES,
    TOPIC_SIZE_ONE,
    TOPIC_RESIZE, /* sizes computed through floats, which are slow to trace as symbols */
    TOPIC_GENERATE,
    TOPIC_LAYER_CACHE, /* layers that are compiled one by one each read their own part of a cache */
    TOPIC_DECORATOR,   /* a library's decorator is compiled for each function that it wraps */
};

struct recompile {
    struct compile_ref where;
    bool follows;    /* it only repeats, past a graph break, the recompile before it */
    micros replaced; /* the time of the function's compile before it */
    micros first;    /* and of its first */
};

struct cause {
    enum topic topic;
    VEC(struct recompile) recompiles; /* never empty */
    int64_t graph_break;              /* the finding whose result changed, or UNKNOWN */
    int64_t split_by;                 /* the break that made its function a frame, or UNKNOWN */
    bool is_at_limit;                 /* one of its functions hit the recompile limit */
    int64_t most_in_function;         /* recompiles of one function in one process */
    int64_t repeats;                  /* the same, for one source and dimension */
    struct compile_ref most_repeated; /* the recompile that best shows the cause */
};

typedef VEC(struct cause) cause_vec;

/* `findings` must hold the run's graph breaks. */
cause_vec causes_find(const struct run *run, const finding_vec *findings);
void causes_free(cause_vec *causes);

/* What its recompiles made of the size or number: fixed if any did, dynamic only if all did. */
enum source_form cause_form(const struct cause *cause);

enum advice_id cause_advice(const struct cause *cause);

void cause_advise(struct finding *finding, struct finder *finder, const struct cause *cause);

/* The stack at which a recompile's guard was added, or an empty one. */
struct stack guard_frames(const struct compile *compile);

/* Whether the guard is on the argument of a library's layer, which they all call `input`. */
bool is_library_input(const struct compile *compile);

/* The inputs that would have to be dynamic from the first call. The caller frees the vector. */
fix_source_vec cause_sources(const struct cause *cause);

/* The row for a guard's kind, where nothing more is known. */
enum advice_id guard_kind_advice(enum guard_kind kind);

/* A guard's source as the user knows it, and what it found changed, without the values. */
const char *source_label(const struct guard *guard);
const char *what_changed(struct pool *pool, const struct guard *guard);

/* Whether `expected` and `actual` say all that `test` adds to those words. */
bool guard_has_values(const struct guard *guard);

/* `first` is the index of the first cause's finding. */
void find_limits(struct finder *finder, const cause_vec *causes, size_t first);

#endif
