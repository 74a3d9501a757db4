/* Collects occurrences of one problem into one finding. A zeroed set of groups is empty. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_GROUPS_H
#define PT2SCOPE_ANALYSIS_FINDINGS_GROUPS_H

#include "base/data/wording.h"
#include "base/map.h"
#include "model/finding.h"

struct group {
    size_t finding; /* index */
    text_vec values;
    size_t values_left_out;
};

struct groups {
    struct map by_key;
    struct set values_seen;
    VEC(struct group) list;
};

/* Interned parts, any of them NULL, that together tell one problem from another. */
struct group_key {
    const char *cause, *function, *file;
    int64_t line;
};

/* The group for `key`. A new one gets a finding with that place, whose `count` is still 0. */
__attribute__((returns_nonnull)) struct group *groups_find(struct groups *groups,
                                                           finding_vec *findings,
                                                           enum finding_kind kind,
                                                           struct group_key key);

/* Keeps the first few distinct interned values of a group, and counts the others. */
void groups_add_value(struct groups *groups, struct group *group, const char *value);

/* "a, b, c and 2 more", or NULL for a group without values. */
const char *group_values(struct pool *pool, const struct group *group);

void groups_free(struct groups *groups);

/* Appends a line, unless it is NULL, to a finding's details. */
void finding_add_detail(struct finding *finding, struct pool *pool, const char *line);

#define finding_format_detail(finding, pool, ...)                                                  \
    finding_add_detail(finding, pool, pool_format(pool, __VA_ARGS__))

#endif
