#include "parsers/text/causes/source_code.h"

#include <ctype.h>

/* Stands for the value in the patterns below. */
#define VALUE "\x01"

enum value_use code_use(struct text_context context, struct str code, struct str name)
{
    static const struct {
        enum value_use use;
        const char *pattern;
    } uses[] = {
        {USE_CONSTANT,
         "(?:\\b(?:range|str|chunk)|dropout\\w*)\\(.*" VALUE "|\\bf[\"'].*\\{[^}]*" VALUE},
        {USE_INDEX, "\\w\\[[^\\]:,]*" VALUE "[^\\]:,]*\\]"},
        {USE_BRANCH, "^(?:if|elif|while|assert)\\b|\\bif\\b.*\\belse\\b"},
        {USE_MATH, "\\b(?:math|np|numpy)\\.\\w+\\(.*" VALUE},
        {USE_ARITHMETIC, "[-+*/%]=? ?\\(?[\\w.]*" VALUE "|" VALUE "\\)? ?[-+*/%]"},
    };
    code = str_head(code, MAX_MATCHED);
    struct buf marked = {0};
    struct match word;
    while (regex_find(context.regexes, "\\.item\\(\\)|\\w+", code, &word)) {
        size_t start = (size_t)(word.group[0].ptr - code.ptr);
        bool is_value = name.len ? str_equal(word.group[0], name) : str_starts(word.group[0], ".");
        buf_add(&marked, str_head(code, start));
        buf_add(&marked, is_value ? str_of(VALUE) : word.group[0]);
        code = str_skip(code, start + word.group[0].len);
    }
    buf_add(&marked, code);
    enum value_use use = USE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(uses) && use == USE_UNKNOWN; i++)
        if (regex_find(context.regexes, uses[i].pattern, buf_view(&marked), NULL))
            use = uses[i].use;
    buf_free(&marked);
    return use;
}

/* `self._modules['head']._parameters['weight']` is `self.head.weight`. */
static const char *written_name(struct text_context context, struct str variable, struct str rest)
{
    static const char registry[] = "\\.(?:_(?:modules|parameters|buffers)|__dict__\\['_(?:modules|"
                                   "parameters|buffers)'\\])\\['(\\w+)'\\]";
    struct buf name = {0};
    buf_add(&name, variable);
    for (struct match match; regex_find(context.regexes, registry, rest, &match);) {
        size_t start = (size_t)(match.group[0].ptr - rest.ptr);
        buf_printf(&name, is_digit(match.group[1].ptr[0]) ? "%.*s[%.*s]" : "%.*s.%.*s",
                   STR_ARG(str_head(rest, start)), STR_ARG(match.group[1]));
        rest = str_skip(rest, start + match.group[0].len);
    }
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

static enum source_role role_of(struct text_context context, struct str source)
{
    static const char *const patterns[] = {
        [ROLE_GENERATE_CACHE] = ("(?:past_key_values?|cache)\\.(?:layers|key_cache|value_cache|"
                                 "\\w+_attention_cache|is_updated)\\b"),
        [ROLE_KV_CACHE] = "(?i)past_(?:key|kv)|(?:key|value|\\b[kv]|kv)_cache|cache_[kv]\\b",
        [ROLE_LAYER_INDEX] = "(?i)(?:layer|block)_?(?:idx|id|index|num|number)$",
        [ROLE_LEARNING_RATE] = "param_groups\\[\\d+\\]\\['lr'\\]$",
        [ROLE_OPTIMIZER_SETTING] = "param_groups\\[",
        [ROLE_OPTIMIZER_STATE] = "^self\\.state\\b",
        [ROLE_TRAINING_FLAG] = "\\.training$",
    };
    for (enum source_role role = ROLE_OTHER + 1; role < COUNT_OF(patterns); role++)
        if (regex_find(context.regexes, patterns[role], source, NULL))
            return role;
    return ROLE_OTHER;
}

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
    guard->role = role_of(context, str_of(guard->name));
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
