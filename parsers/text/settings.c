#include "parsers/text/settings.h"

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
    const char *text = pool_format(pool, "%.*s[%.*s] on %.*s%s%.*s%s", STR_ARG(dtype),
                                   STR_ARG(shape), STR_ARG(str_before(str_after(device, "'"), "'")),
                                   index.len ? ":" : "", STR_ARG(index), buf_text(&others));
    return text;
}

struct setting setting_parse(struct pool *pool, struct str text)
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
