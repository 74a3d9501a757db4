#include "analysis/findings/fixes.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    WITH_DIMENSIONS = 216, /* the first version known to take "source:dimension" */
    WITH_THREAD_SETTINGS = 212,
    ALIKE_TO_FOLD = 3, /* so many sources that differ only in an index become one pattern */
};

#define DEFAULT_OF "\"].default = "

/* Imports come first, and a value is made the default only once it is complete. */
enum line_order {
    IMPORT_LINE,
    SETTING_LINE,
    DEFAULT_LINE,
};

static enum line_order order_of(struct str line)
{
    return str_starts(line, "import ")      ? IMPORT_LINE
           : str_contains(line, DEFAULT_OF) ? DEFAULT_LINE
                                            : SETTING_LINE;
}

const char *fixes_join(struct pool *pool, const text_vec *fixes)
{
    struct buf block = {0};
    CLEANUP(set_free) struct set seen = {0};
    for (enum line_order order = IMPORT_LINE; order <= DEFAULT_LINE; order++)
        VEC_EACH (fix, *fixes)
            for (struct str rest = str_of(*fix), line; str_next_line(&rest, &line);)
                if (order_of(line) == order && set_add(&seen, line))
                    buf_printf(&block, "%.*s\n", STR_ARG(line));
    return pool_take_optional(pool, &block);
}

const char *fix_for_all_threads(struct pool *pool, const struct process *process, const char *fix)
{
    int64_t version = process_torch_version(process);
    if (!process->may_use_threads || (version != UNKNOWN && version < WITH_THREAD_SETTINGS))
        return fix;
    CLEANUP(vec_free) text_vec parts = {0};
    VEC_PUSH(parts, fix);
    for (struct str rest = str_of(fix), line, module, name; str_next_line(&rest, &line);) {
        if (!str_starts(line, "torch.") || !str_cut(line, "config.", &module, &name))
            continue;
        name = str_before(str_before(name, ".add("), " ");
        /* By then the first is only an alias of the second. */
        if (version != UNKNOWN && str_is(name, "ignore_logger_methods"))
            name = str_of("ignore_logging_functions");
        VEC_PUSH(parts,
                 pool_format(
                     pool, "%.*sconfig._config[\"%.*s" DEFAULT_OF "%.*sconfig.%.*s  # all threads",
                     STR_ARG(module), STR_ARG(name), STR_ARG(module), STR_ARG(name)));
    }
    return fixes_join(pool, &parts);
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
    CLEANUP(set_free) struct set seen = {0};
    CLEANUP(map_free) struct map alike = {0};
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
        const char *prefix = entry == source->path ? "" : "r";
        if (source->dimension != UNKNOWN && process->torch_at_least >= WITH_DIMENSIONS)
            entry = pool_format(pool, "%s:%" PRId64, entry, source->dimension);
        const char *line = pool_format(pool, "torch.compiler.config.dynamic_sources += %s\",%s\"\n",
                                       prefix, entry);
        if (!str_contains(str_of(pool_format(pool, ",%s,", text_or(process->dynamic_sources, ""))),
                          pool_format(pool, ",%s,", entry)) &&
            set_add(&seen, str_of(line)))
            buf_puts(&code, line);
    }
    return pool_take_optional(pool, &code);
}
