#include "parsers/text/causes/source_code.h"

#include <ctype.h>

/* Stands for the value in the patterns below. */
#define VALUE "\x01"

enum value_use code_use(struct text_context context, struct str code, struct str name)
{
    static const struct regex_kind uses[] = {
        {"(?:\\b(?:range|str|chunk)|dropout\\w*)\\(.*" VALUE "|\\bf[\"'].*\\{[^}]*" VALUE,
         USE_CONSTANT},
        {"\\w\\[[^\\]:,]*" VALUE "[^\\]:,]*\\]", USE_INDEX},
        {"^(?:if|elif|while|assert)\\b|\\bif\\b.*\\belse\\b", USE_BRANCH},
        {"\\b(?:math|np|numpy)\\.\\w+\\(.*" VALUE, USE_MATH},
        {"[-+*/%]=? ?\\(?[\\w.]*" VALUE "|" VALUE "\\)? ?[-+*/%]", USE_ARITHMETIC},
        {0},
    };
    code = str_head(code, MAX_MATCHED);
    CLEANUP(buf_free) struct buf marked = {0};
    for (struct match word; regex_next(context.regexes, "\\.item\\(\\)|\\w+", &code, &word);) {
        bool is_value = name.len ? str_equal(word.group[0], name) : str_starts(word.group[0], ".");
        buf_add(&marked, word.before);
        buf_add(&marked, is_value ? str_of(VALUE) : word.group[0]);
    }
    buf_add(&marked, code);
    return regex_classify(context.regexes, uses, buf_view(&marked));
}

/* `self._modules['head']._parameters['weight']` is `self.head.weight`. */
static const char *written_name(struct text_context context, struct str variable, struct str rest)
{
    static const char registry[] = "\\.(?:_(?:modules|parameters|buffers)|__dict__\\['_(?:modules|"
                                   "parameters|buffers)'\\])\\['(\\w+)'\\]";
    struct buf name = {0};
    buf_add(&name, variable);
    for (struct match match; regex_next(context.regexes, registry, &rest, &match);)
        buf_printf(&name, is_digit(match.group[1].ptr[0]) ? "%.*s[%.*s]" : "%.*s.%.*s",
                   STR_ARG(match.before), STR_ARG(match.group[1]));
    buf_add(&name, rest);
    return pool_take(context.pool, &name);
}

struct str source_key(struct buf *scratch, struct str source)
{
    char *key = buf_room(scratch, source.len);
    size_t length = 0;
    for (size_t i = 0; i < source.len; i++) {
        if (isalnum((unsigned char)source.ptr[i]))
            key[length++] = (char)(source.ptr[i] | 0x20);
        else if (length && key[length - 1] != '_')
            key[length++] = '_';
    }
    return (struct str){key, length - (length && key[length - 1] == '_')};
}

static const struct regex_kind ROLES[] = {
    {"(?:past_key_values?|cache)\\.(?:layers|key_cache|value_cache|\\w+_attention_cache|is_updated)"
     "\\b",
     ROLE_GENERATE_CACHE},
    {"(?i)past_(?:key|kv)|(?:key|value|\\b[kv]|kv)_cache|cache_[kv]\\b", ROLE_KV_CACHE},
    {"(?i)(?:layer|block)_?(?:idx|id|index|num|number)$", ROLE_LAYER_INDEX},
    {"param_groups\\[\\d+\\]\\['lr'\\]$", ROLE_LEARNING_RATE},
    {"param_groups\\[", ROLE_OPTIMIZER_SETTING},
    {"^self\\.state\\b", ROLE_OPTIMIZER_STATE},
    {"\\.training$", ROLE_TRAINING_FLAG},
    {0},
};

void guard_read_source(struct text_context context, struct guard *guard)
{
    /* Newer versions log L['x'] as x. */
    static const char parts[] = "^(?|([LG])\\['(\\w+)'\\]|()([A-Za-z_]\\w*)(?=$|[.\\[]))(.*)";
    struct match match;
    struct str source = str_of(guard->source);
    guard->name = guard->source;
    if (!regex_find(context.regexes, parts, source, &match))
        return;
    struct str variable = match.group[2], rest = match.group[3];
    bool is_global = str_is(match.group[1], "G");
    guard->path = pool_format(context.pool, "%s['%.*s']%.*s", is_global ? "G" : "L",
                              STR_ARG(variable), STR_ARG(rest));
    guard->is_static = is_global || str_contains(str_of(guard->hint), "allow_unspec_int");
    guard->is_forwarded = rest.len && (str_is(variable, "args") || str_is(variable, "kwargs"));
    if (str_is(variable, "kwargs") && str_eat(&rest, "['"))
        str_cut(rest, "']", &variable, &rest);
    /* Dynamo calls a value that was being computed at a graph break ___stack0. */
    guard->name = str_starts(variable, "___stack") ? NULL : written_name(context, variable, rest);
    guard->role = regex_classify(context.regexes, ROLES, str_of(guard->name));
    bool has_word = regex_find(context.regexes, "(\\w+)\\W*$", str_of(guard->name), &match);
    guard->is_behind_property =
        has_word && guard->where.code && str_contains(str_of(guard->name), "._") &&
        !str_contains(str_of(guard->where.code), pool_text(context.pool, match.group[1]));
    guard->use =
        code_use(context, str_of(guard->where.code), has_word ? match.group[1] : str_of(""));
}

const char *source_name(struct text_context context, struct str source)
{
    struct guard guard = {.source = pool_text(context.pool, source)};
    guard_read_source(context, &guard);
    return guard.name;
}
