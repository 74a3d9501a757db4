#include "analysis/findings/fixes.h"

#include "base/map.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    WITH_DIMENSIONS = 216, /* the first version known to take "source:dimension" */
    ALIKE_TO_FOLD = 3,     /* so many sources that differ only in an index become one pattern */
};

fix_vec findings_fixes(const finding_vec *findings)
{
    fix_vec fixes = {0};
    struct set seen = {0};
    VEC_EACH (finding, *findings)
        if (finding->fix && set_add(&seen, str_of(finding->fix)))
            VEC_PUSH(fixes, finding);
    set_free(&seen);
    return fixes;
}

const char *fixes_join(struct pool *pool, const text_vec *fixes)
{
    struct buf block = {0};
    struct set seen = {0};
    for (int imports = 1; imports >= 0; imports--)
        VEC_EACH (fix, *fixes)
            for (struct str rest = str_of(*fix), line; str_next_line(&rest, &line);)
                if (str_starts(line, "import ") == imports && set_add(&seen, line))
                    buf_printf(&block, "%.*s\n", STR_ARG(line));
    set_free(&seen);
    return pool_take_optional(pool, &block);
}

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* PyTorch splits the setting at commas, drops spaces, and tries each entry both as a name and as a
 * regular expression. A name that survives all that can be given as it is. */
static bool is_plain_name(struct str path)
{
    bool in_brackets = false;
    for (size_t i = 0; i < path.len; i++) {
        char c = path.ptr[i];
        if (c == (in_brackets ? ']' : '[') && i && path.ptr[i - 1] != '[')
            in_brackets = !in_brackets;
        else if (!is_word(c) && c != '.' && c != '\'')
            return false;
    }
    return !in_brackets && (str_starts(path, "L['") || str_starts(path, "G['"));
}

/* The result holds no quote or line end that could close the Python string around it. */
static const char *as_pattern(struct pool *pool, struct str path, bool any_index)
{
    struct buf pattern = {0};
    while (path.len) {
        unsigned char c = (unsigned char)path.ptr[0];
        struct str so_far = buf_view(&pattern);
        int64_t index;
        if (any_index && (str_ends(so_far, "[") || str_ends(so_far, "['")) &&
            str_eat_digits(&path, &index)) {
            buf_puts(&pattern, "\\d+");
            continue;
        }
        if (is_word((char)c) || c == '\'' || c > 0x7f)
            buf_putc(&pattern, (char)c);
        else
            buf_printf(&pattern, strchr("[].", c) ? "\\%c" : "\\x%02x", c);
        path = str_skip(path, 1);
    }
    return pool_take(pool, &pattern);
}

const char *dynamic_sources_fix(struct pool *pool, const struct process *process,
                                const fix_source_vec *sources)
{
    struct set seen = {0};
    struct map alike = {0};
    VEC_EACH (source, *sources)
        if (set_add(&seen, str_of(source->path)))
            map_increment(&alike, str_of(as_pattern(pool, str_of(source->path), true)));
    struct buf code = {0};
    VEC_EACH (source, *sources) {
        struct str path = str_of(source->path);
        const char *entry = source->path;
        bool is_folded = map_get(&alike, str_of(as_pattern(pool, path, true))) >= ALIKE_TO_FOLD;
        if (source->with_parameters)
            entry = pool_format(pool, "%s\\].*\\._parameters\\[",
                                as_pattern(pool, str_before(path, "]"), false));
        else if (is_folded || !is_plain_name(path))
            entry = pool_format(pool, "%s$", as_pattern(pool, path, is_folded));
        const char *line =
            pool_format(pool, "torch.compiler.config.dynamic_sources += %s\",%s%s\"\n",
                        entry == source->path ? "" : "r", entry,
                        source->dimension != UNKNOWN && process->torch_at_least >= WITH_DIMENSIONS
                            ? pool_format(pool, ":%" PRId64, source->dimension)
                            : "");
        if (set_add(&seen, str_of(line)))
            buf_puts(&code, line);
    }
    set_free(&seen);
    map_free(&alike);
    return pool_take_optional(pool, &code);
}
