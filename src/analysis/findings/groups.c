#include "analysis/findings/groups.h"

#include <ctype.h>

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

static bool is_variable_word(struct str word, bool in_path)
{
    enum {
        HASH_LENGTH = 32
    };
    bool has_digit = false;
    for (size_t i = 0; i < word.len; i++)
        has_digit |= is_digit(word.ptr[i]);
    return is_digit(word.ptr[0]) || (in_path && str_starts(word, "tmp") && word.len > 3) ||
           (has_digit && word.len >= HASH_LENGTH);
}

const char *fold_variable_parts(struct pool *pool, struct str text)
{
    struct buf folded = {0};
    while (text.len) {
        size_t length = 0;
        while (length < text.len &&
               (isalnum((unsigned char)text.ptr[length]) || text.ptr[length] == '_'))
            length++;
        struct str word = str_head(text, MAX(length, 1));
        bool in_path = str_ends(buf_view(&folded), "/") || str_ends(buf_view(&folded), "\\");
        buf_add(&folded, length && is_variable_word(word, in_path) ? str_of("…") : word);
        text = str_skip(text, word.len);
    }
    return pool_take(pool, &folded);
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
