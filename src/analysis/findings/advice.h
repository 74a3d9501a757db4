/*
 * The one table of advice, from a cause to its explanation and remedy. Finders pick a row. The rows
 * are in advice/, by topic: ADVICE(NAME, "key", fields...) makes the row ADVICE_NAME.
 */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_ADVICE_H
#define PT2SCOPE_ANALYSIS_FINDINGS_ADVICE_H

#include "model/finding.h"

/* Fixes are offered from PyTorch 2.8 on: before that, their settings are missing or can fail. */
enum {
    WITH_FIXES = 208
};

enum advice_id {
#define ADVICE(name, ...) ADVICE_##name,
#include "analysis/findings/advice/all.inc"
#undef ADVICE
};

/* What a remedy asks the user to change. They cannot, where that code is a library's. */
enum edit {
    EDIT_NONE,
    EDIT_CALL, /* what the compiled function is given */
    EDIT_LINE, /* the line that uses the value */
};

/* Texts may have slots, such as {source}. All but `key` and `remedy` are optional. */
struct advice {
    const char *key;   /* names the row in JSON */
    const char *title; /* of the cause, where the log has no words for it */
    const char *explanation, *remedy, *url;
    const char *example;    /* the remedy as Python, which names the user's objects */
    const char *fix;        /* Python statements */
    const char *fix_remedy; /* replaces `remedy` where the fix is offered */
    int64_t fix_since;      /* a version after WITH_FIXES that the fix needs */
    unsigned cause;     /* the kind of break, bypass or the like that it is the usual advice for */
    enum course course; /* where the kind of cause decides it */
    enum edit edit;
    bool needs_nothing;
    bool is_routine, never_leads; /* as in struct finding */
    bool is_fine_if_few;          /* the remedy is worth following only for many recompiles */
};

struct slot {
    const char *name, *value;
};

/* SLOTS({"source", name}, {"dimension", "0"}) */
#define SLOTS(...) ((const struct slot[]){__VA_ARGS__, {0}})

const struct advice *advice_row(enum advice_id id);

/* The row for a cause. The rows for one enum of causes stand together, from `first` on, which is
 * the row for its value 0. */
enum advice_id advice_for_cause(enum advice_id first, unsigned cause);
enum advice_id break_kind_advice(enum break_kind kind);

static inline bool finding_has_advice(const struct finding *finding, enum advice_id id)
{
    return finding->advice == advice_row(id)->key;
}

/* Gives a finding a row's advice, and adds the explanation to its details. `slots` may be NULL. */
void finding_advise(struct finding *finding, struct pool *pool, enum advice_id id,
                    const struct slot *slots);

/* Whether the row has a fix that the process's PyTorch can use. */
bool advice_has_fix(enum advice_id id, const struct process *process);

/* Adds the row's fix, if it has such a one. */
void finding_offer_fix(struct finding *finding, struct pool *pool, enum advice_id id,
                       const struct process *process, const struct slot *slots);

/* Makes a finding follow from the first one before it that has the same row and example. */
void finding_follow_same(const finding_vec *findings, struct finding *finding);

/* Says that the remedy can wait until there are more recompiles. */
void finding_advise_nothing(struct finding *finding, struct pool *pool);

/* Appends a line, unless it is NULL, to a finding's details. */
void finding_add_detail(struct finding *finding, struct pool *pool, const char *line);

#define finding_format_detail(finding, pool, ...)                                                  \
    finding_add_detail(finding, pool, pool_format(pool, __VA_ARGS__))

/* Adds PyTorch's own advice to the details. Add no other detail after it. */
void finding_add_hint(struct finding *finding, struct pool *pool, const char *hint);

#endif
