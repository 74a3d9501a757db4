#include "analysis/findings/cache/keys.h"

#include "base/data/wording.h"

enum {
    CHANGES_IN_MESSAGE = 3,
    CHANGES_LISTED = 40,
    LONG_VALUE = 100,
    VALUE_SHOWN = 160
};

/* Takes the next line, or the next field that is not nested in another, off a value. */
static struct str take_part(struct str *rest, bool by_lines, int *depth)
{
    size_t end = 0;
    for (; end < rest->len; end++) {
        char c = rest->ptr[end];
        *depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (by_lines ? c == '\n' : c == ',' && *depth <= 1)
            break;
    }
    struct str part = str_trim(str_head(*rest, end));
    *rest = str_skip(*rest, end + 1);
    return part;
}

/* Narrows two long values to the first line or field in which they differ. */
static void narrow(struct str *old, struct str *new)
{
    bool by_lines = str_contains(*old, "\n") || str_contains(*new, "\n");
    struct str rests[] = {*old, *new};
    int depths[] = {0, 0};
    do {
        *old = take_part(&rests[0], by_lines, &depths[0]);
        *new = take_part(&rests[1], by_lines, &depths[1]);
    } while (str_equal(*old, *new) && (rests[0].len || rests[1].len));
}

static struct str shown(struct str value)
{
    return value.len ? str_head(value, VALUE_SHOWN) : str_of("(nothing)");
}

/* Either may be NULL. */
static const char *describe_change(struct pool *pool, const struct setting *before,
                                   const struct setting *after)
{
    const char *name = after ? after->name : before->name;
    struct str old = str_of(before ? before->value : "(absent)");
    struct str new = str_of(after ? after->value : "(absent)");
    bool is_graph = text_equal(name, "gm");
    if (is_graph || (before && after && MAX(old.len, new.len) > LONG_VALUE))
        narrow(&old, &new);
    /* A hash of files, such as PyTorch's own, is logged as raw bytes. */
    if (str_equal(old, new) || str_contains(old, "\ufffd") || str_contains(new, "\ufffd"))
        return pool_format(pool, "%s: %s", name, is_graph ? "the graph itself" : "contents differ");
    if (is_graph)
        return pool_format(pool, "gm: the graph itself, first at %.*s → %.*s",
                           STR_ARG(shown(str_before(old, ";"))),
                           STR_ARG(shown(str_before(new, ";"))));
    return pool_format(pool, "%s: %.*s → %.*s", name, STR_ARG(shown(old)), STR_ARG(shown(new)));
}

static bool is_shared(struct key a, struct key b, size_t index)
{
    return index < MIN(a.components->count, b.components->count) &&
           a.components->items[index] == b.components->items[index];
}

text_vec key_changes(struct pool *pool, struct key before, struct key after)
{
    text_vec found = {0};
    CLEANUP(map_free) struct map unmatched = {0};
    for (size_t i = 0; i < before.components->count; i++)
        if (!is_shared(before, after, i))
            *map_slot(&unmatched, str_of(key_component(before, i)->name)) = (int64_t)i;
    for (size_t i = 0; i < after.components->count; i++) {
        if (is_shared(before, after, i))
            continue;
        const struct setting *now = key_component(after, i);
        int64_t *index = map_slot(&unmatched, str_of(now->name));
        const struct setting *then = *index >= 0 ? key_component(before, (size_t)*index) : NULL;
        *index = UNKNOWN;
        if (!then || text_or(then->hash, then->value) != text_or(now->hash, now->value))
            VEC_PUSH(found, describe_change(pool, then, now));
    }
    for (size_t i = 0; i < before.components->count && unmatched.count; i++)
        if (!is_shared(before, after, i) &&
            map_get(&unmatched, str_of(key_component(before, i)->name)) == (int64_t)i)
            VEC_PUSH(found, describe_change(pool, key_component(before, i), NULL));
    return found;
}

const char *key_changes_text(struct pool *pool, const text_vec *changes)
{
    size_t count = MIN(changes->count, CHANGES_IN_MESSAGE);
    const char *text = joined_text(pool, changes->items, count, "; ");
    return changes->count > count
               ? pool_format(pool, "%s; and %zu more", text, changes->count - count)
               : text;
}

const struct texts *key_changes_rest(struct pool *pool, const text_vec *changes)
{
    text_vec rest = {0};
    for (size_t i = CHANGES_IN_MESSAGE; i < MIN(changes->count, CHANGES_LISTED); i++)
        VEC_PUSH(rest, changes->items[i]);
    return pool_texts_optional(pool, &rest);
}
