#include "analysis/findings/groups.h"

enum {
    VALUES_KEPT = 8
};

struct group *groups_find(struct groups *groups, finding_vec *findings, enum finding_kind kind,
                          struct group_key key)
{
    intptr_t parts[] = {kind, (intptr_t)key.cause, (intptr_t)key.function, (intptr_t)key.file,
                        key.line};
    size_t index = map_index(&groups->by_key, MAP_KEY(parts));
    if (index >= groups->list.count) {
        VEC_ADD(groups->list)->finding = findings->count;
        struct finding *finding = finding_add(findings, kind);
        finding->function = key.function;
        finding->file = key.file;
        finding->line = key.line;
    }
    return &groups->list.items[index];
}

void groups_add_value(struct groups *groups, struct group *group, const char *value)
{
    uintptr_t key[2] = {group->finding, (uintptr_t)value};
    if (!value || !set_add(&groups->values_seen, MAP_KEY(key)))
        return;
    if (group->values.count < VALUES_KEPT)
        VEC_PUSH(group->values, value);
    else
        group->values_left_out++;
}

const char *group_values(struct pool *pool, const struct group *group)
{
    struct buf joined = {0};
    VEC_EACH (value, group->values)
        buf_printf(&joined, "%s%s", joined.len ? ", " : "", *value);
    if (group->values_left_out)
        buf_printf(&joined, " and %zu more", group->values_left_out);
    return pool_take_optional(pool, &joined);
}

void groups_free(struct groups *groups)
{
    VEC_EACH (group, groups->list)
        VEC_FREE(group->values);
    VEC_FREE(groups->list);
    map_free(&groups->by_key);
    set_free(&groups->values_seen);
}

void finding_add_detail(struct finding *finding, struct pool *pool, const char *line)
{
    if (!line)
        return;
    text_vec lines = {0};
    for (size_t i = 0; i < texts_count(finding->details); i++)
        VEC_PUSH(lines, finding->details->items[i]);
    VEC_PUSH(lines, pool_text(pool, str_of(line)));
    finding->details = pool_texts(pool, &lines);
}
