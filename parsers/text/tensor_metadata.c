#include "parsers/text/tensor_metadata.h"

#include "parsers/text/operands.h"

static bool is_default(struct str value)
{
    return str_is(value, "False") || str_is(value, "None") || str_is(value, "0") ||
           str_is(value, "torch.strided") || str_is(value, "torch.contiguous_format");
}

const char *tensor_metadata_text(struct pool *pool, struct str logged)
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
        else if (!is_default(value) && !(is_contiguous && str_is(name, "stride")))
            buf_printf(&others, ", %.*s", STR_ARG(field));
    }
    struct str index = str_before(str_after(device, "index="), ")");
    const char *text = pool_format(pool, "%.*s[%.*s] on %.*s%s%.*s%s", STR_ARG(dtype),
                                   STR_ARG(shape), STR_ARG(str_before(str_after(device, "'"), "'")),
                                   index.len ? ":" : "", STR_ARG(index), buf_text(&others));
    return text;
}
