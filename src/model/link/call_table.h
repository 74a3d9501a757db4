/* The calls of one graph in the logs, or of all, to look up by name and by provenance handle. */
#ifndef PT2SCOPE_MODEL_LINK_CALL_TABLE_H
#define PT2SCOPE_MODEL_LINK_CALL_TABLE_H

#include "model/process.h"
#include "model/runtime/events.h"

struct logged_graph {
    const struct process *process;
    const struct compile *compile;
    const struct graph *graph;
};

struct table_call {
    struct call_site site;
    row_id callee;
    enum family family;
};

/* What the calls of one name have in common. */
struct callee {
    VEC(row_id) calls;
    bool is_generated;
    size_t seen, used; /* counters for one run of the graph */
};

struct call_table {
    VEC(struct table_call) calls; /* in the order that they run */
    KEYED_VEC(struct callee) callees;
    struct map by_handle, sites;
    size_t generated_calls;
    bool has_control_flow;
    struct frame function; /* that was compiled */
};

/* An outermost operator or generated kernel, or one event of a CUDA graph's replay. */
struct observed {
    const struct label *label;
    row_id op;    /* or the replay's own */
    row_id event; /* in a replay, else UNKNOWN */
    row_id call;  /* in the table, once that is known */
    row_id site;
};

/* In the order that they ran. */
typedef VEC(struct observed) observed_vec;

void call_table_add(struct call_table *table, const struct logged_graph *logged);

/* By the name of an operator, or of a generated kernel. NULL if the table has none. */
struct callee *call_table_find(const struct call_table *table, const char *name, bool is_operator);

/* Each gives a row of the events' sites. The first is for one call. The others have what several
 * calls share: those from `first` up to `end`, or those of one name. */
row_id site_of_call(struct profile_events *events, struct call_table *table, row_id call,
                    enum join join);
row_id site_of_range(struct profile_events *events, struct call_table *table, row_id first,
                     row_id end);
row_id site_of_callee(struct profile_events *events, struct call_table *table,
                      const struct callee *callee);

/* For work that is in no call, but in the graph as a whole. */
row_id site_of_function(struct profile_events *events, struct call_table *table);

void call_table_free(struct call_table *table);

#endif
