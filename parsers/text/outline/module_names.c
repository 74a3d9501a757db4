#include "parsers/text/causes/source_code.h"
#include "parsers/text/outline/outline.h"

static void add_name(struct module_names *names, struct str path, const char *name)
{
    CLEANUP(buf_free) struct buf key = {0};
    *map_slot(&names->by_path, source_key(&key, path)) = (intptr_t)name;
}

/* The items of a plain list are siblings below the list's name. PyTorch's own wrapper holds the
 * compiled module as `fn`. */
static void add_root(struct module_names *names, struct text_context context, struct str root,
                     struct str path)
{
    struct match list;
    if (regex_find(context.regexes, "^(?!L\\['args'\\]\\[\\d+\\]$)(.*)\\[\\d+\\]$", root, &list))
        root = path = list.group[1];
    bool is_wrapped = str_is(root, "L['fn']") || str_is(root, "L['fn'].__self__");
    const char *name = source_name(context, is_wrapped ? str_of("self") : root);
    /* A module that was about to be called at a graph break is ___stack0: see names_assign(). */
    struct str temporary = str_before(str_after(root, "L['"), "'");
    add_name(names, path, text_or(name, pool_text(context.pool, temporary)));
}

void module_names_add(struct module_names *names, struct text_context context, struct str source)
{
    static const char step[] =
        "(\\.__dict__\\[')?\\.?_(?:(modules)|parameters|buffers)(?:'\\])?\\['([^']*)'\\]";
    if (source.len > MAX_MATCHED || !set_add(&names->sources_read, source))
        return;
    struct str rest = source, name = {0};
    for (struct match match; regex_next(context.regexes, step, &rest, &match);) {
        size_t start = (size_t)(match.group[0].ptr - source.ptr);
        /* An input's name has "_dict" at the end of a module that was read through __dict__. */
        struct str path = str_head(source, start + match.group[1].len);
        if (name.ptr)
            add_name(names, path, pool_text(context.pool, name));
        else
            add_root(names, context, str_head(source, start), path);
        name = match.group[3];
    }
}

void module_names_free(struct module_names *names)
{
    map_free(&names->by_path);
    set_free(&names->sources_read);
}
