#include "parsers/text/settings.h"

#include "parsers/text/secrets.h"
#include "parsers/text/syntax.h"

/* "float32[64, 32] on cuda:0", then each field that is not at its default. Other text is kept. */
static const char *tensor_metadata_text(struct pool *pool, struct str logged)
{
    struct str rest = logged, fields, dtype = {0}, shape = {0}, device = {0};
    if (!str_eat(&rest, "TensorMetadata") || !take_bracketed(&rest, &fields))
        return pool_text(pool, logged);
    /* The strides of a contiguous tensor follow from its shape. */
    bool is_contiguous = str_contains(fields, "torch.contiguous_format");
    CLEANUP(buf_free) struct buf others = {0};
    for (struct str field, name, value; list_next(&fields, &field);) {
        str_cut(field, "=", &name, &value);
        if (str_is(name, "dtype"))
            dtype = str_after(value, "torch.");
        else if (str_is(name, "shape"))
            shape = str_eat(&value, "torch.Size") ? unbracketed(unbracketed(value))
                                                  : unbracketed(value);
        else if (str_is(name, "device"))
            device = value;
        else if (!STR_ANY(value, str_is, "False", "None", "0", "torch.strided",
                          "torch.contiguous_format") &&
                 !(is_contiguous && str_is(name, "stride")))
            buf_printf(&others, ", %.*s", STR_ARG(field));
    }
    struct str index = str_before(str_after(device, "index="), ")");
    return pool_format(pool, "%.*s[%.*s] on %.*s%s%.*s%s", STR_ARG(dtype), STR_ARG(shape),
                       STR_ARG(str_before(str_after(device, "'"), "'")), index.len ? ":" : "",
                       STR_ARG(index), buf_text(&others));
}

static struct setting setting_parse(struct pool *pool, struct str text)
{
    struct str hash = {0}, group = {0}, name, value;
    if (str_eat(&text, "[")) {
        str_cut(text, "] ", &hash, &text);
        str_cut(text, ": ", &name, &value);
    } else {
        str_cut(text, "=", &name, &value);
        group = str_before(name, ".");
    }
    return (struct setting){.name = pool_text(pool, name),
                            .value = tensor_metadata_text(pool, value),
                            .group = pool_optional(pool, group),
                            .hash = pool_optional(pool, hash),
                            .is_incidental = str_starts(value, "\"/") ||
                                             str_contains(value, ":\\\\") ||
                                             str_contains(value, " at 0x"),
                            .is_bookkeeping = str_ends(name, "._save_config_ignore") ||
                                              str_ends(name, "._cache_config_ignore_prefix")};
}

struct setting_reader {
    struct text_context context;
    struct run *run;
    KEYED_VEC(const void *) masked; /* by setting, and by list of them */
    const struct texts *previous, *previous_masked;
};

/* Returns it masked. */
static const char *read_setting(struct setting_reader *reader, const char *logged)
{
    const void **known = KEYED_ENTRY(reader->masked, MAP_KEY(logged), NULL);
    if (!*known) {
        const char *text = *known = secrets_mask_setting(reader->context, logged);
        struct setting *setting = pool_alloc(reader->context.pool, sizeof *setting);
        *setting = setting_parse(reader->context.pool, str_of(text));
        *map_slot(&reader->run->settings, MAP_KEY(text)) = (intptr_t)setting;
    }
    return *known;
}

/* A cache key ends with the config, which is mostly that of the key before it and needs no lookup.
 */
static const struct texts *read_list(struct setting_reader *reader, const struct texts *settings)
{
    if (!settings)
        return NULL;
    const void **known = KEYED_FIND(reader->masked, MAP_KEY(settings));
    if (known)
        return *known;
    CLEANUP(vec_free) text_vec masked = {0};
    bool differs = false;
    for (size_t i = 0, before = texts_count(reader->previous); i < settings->count; i++) {
        size_t from_end = settings->count - i;
        const char *own = settings->items[i];
        bool is_repeated = from_end <= before && reader->previous->items[before - from_end] == own;
        const char *shown = is_repeated ? reader->previous_masked->items[before - from_end]
                                        : read_setting(reader, own);
        differs |= shown != own;
        VEC_PUSH(masked, shown);
    }
    reader->previous = settings;
    reader->previous_masked = differs ? pool_texts(reader->context.pool, &masked) : settings;
    return *KEYED_ENTRY(reader->masked, MAP_KEY(settings), reader->previous_masked);
}

void settings_parse(struct text_context context, struct run *run)
{
    struct setting_reader reader = {context, .run = run};
    VEC_EACH (process, run->processes) {
        process->config = read_list(&reader, process->config);
        EACH_COMPILE_AND_OUTSIDE (compile, process) {
            VEC_EACH (lookup, compile->lookups)
                lookup->components = read_list(&reader, lookup->components);
            compile->vllm_factors = read_list(&reader, compile->vllm_factors);
        }
    }
    KEYED_FREE(reader.masked);
}
