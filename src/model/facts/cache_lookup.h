/* One lookup in the FX graph cache or the AOTAutograd cache. */
#ifndef PT2SCOPE_MODEL_FACTS_CACHE_LOOKUP_H
#define PT2SCOPE_MODEL_FACTS_CACHE_LOOKUP_H

#include "base/data/schema.h"

enum cache_kind {
    CACHE_FX_GRAPH,
    CACHE_AOT_AUTOGRAD,
};

enum cache_result {
    CACHE_MISS,
    CACHE_HIT,
    CACHE_BYPASS,
};

/* What a cache did for all the graphs of a compile. */
enum cache_outcome {
    OUTCOME_UNKNOWN,
    OUTCOME_MISS,
    OUTCOME_HIT,
    OUTCOME_PARTIAL,
    OUTCOME_BYPASS,
};

/* Which run stored the entry that a hit found. It is worked out only for `record --cold`. */
enum cache_writer {
    WRITER_UNKNOWN,
    WRITER_THIS_RUN,
    WRITER_EARLIER_RUN,
};

/* What made a cache refuse a graph. */
enum bypass_cause {
    BYPASS_OTHER,
    BYPASS_AUTOGRAD_FUNCTION,
    BYPASS_FUNCTION, /* in the graph, which the key cannot see into */
    BYPASS_HIGHER_ORDER_OP,
    BYPASS_CHECKPOINT_CONTEXT,
    BYPASS_CUSTOM_PASS,
    BYPASS_PARTITIONER_HOOK,
    BYPASS_FREEZING,
    BYPASS_CONSTANT_FOLDING,
    BYPASS_TURNED_OFF,
    BYPASS_UNPICKLABLE,
    BYPASS_SCRIPT_OBJECT,
    BYPASS_OLD_TRITON,
    BYPASS_NO_DYNAMO,
    BYPASS_BISECTOR,
};

struct cache_lookup {
    enum cache_kind cache;
    enum cache_result result;
    enum cache_writer written_by;
    const char *key;
    const char *reason;             /* of a bypass, or of a miss on a key that was there */
    const struct texts *components; /* "[hash] name: value" */
    micros saved;                   /* by a hit: what compiling the entry once took */
    const char *not_saved;          /* why the entry of a miss could not be stored */

    /* Parsed from the reason of a bypass. */
    enum bypass_cause cause;
    const char *function; /* "module.name", if the cause is BYPASS_FUNCTION */
};

extern const struct schema CACHE_LOOKUP_SCHEMA;
extern const char *const CACHE_RESULT_KEYS[], *const CACHE_OUTCOME_KEYS[];

#endif
