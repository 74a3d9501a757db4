#include "reports/views/runtime/runtime_view.h"

/* Without the namespaces, templates and parameters of C++, which can fill several lines. */
static struct str short_name(const struct timed_kernel *kernel)
{
    struct str name = str_of(kernel->name), inner;
    if (!str_eat(&name, "void "))
        return str_starts(name, "Mem") || str_starts(name, "(") ? name : str_before(name, "(");
    if (str_starts(name, "cutlass") && str_cut(name, "<", NULL, &inner))
        name = str_before(inner, ">");
    while (str_cut(str_before(name, "<"), "::", &inner, NULL))
        name = str_skip(name, inner.len + 2);
    return str_before(str_before(str_before(name, "<"), ">"), "(");
}

const char *short_kernel_title(struct pool *pool, const struct timed_kernel *kernel, size_t longest)
{
    struct str op = str_of(kernel->op), name = short_name(kernel);
    str_eat(&op, "aten::");
    const char *title = !kernel->op ? pool_text(pool, name)
                                    : pool_format(pool, "%s%s%s", op.ptr, kernel->shapes ? " " : "",
                                                  text_or(kernel->shapes, ""));
    if (kernel->op && !text_equal(kernel->op, kernel->name))
        title = pool_format(pool, "%s: %.*s", title, STR_ARG(name));
    return strlen(title) > longest ? pool_format(pool, "%.*s...", (int)longest - 3, title) : title;
}
