#include "input/prefix.h"

#include "base/map.h"

#define ESCAPE "\\e(?:\\[[0-9;?]*[A-Za-z]|\\(B)"
#define ISO_TIME "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)?"

/* Group 1 is a rank, groups 2 and 3 name a writer in another way, and the rest is noise. None can
 * match a tab, which is where a payload line's own text begins, except in `gh run view --log`. */
static const char PREFIX[] =
    "(?x) ^(?:"
    "   \\[rank(\\d+)\\]:"
    " | ( \\[[A-Za-z_][\\w-]*?\\d+\\]:"                               /* torchrun --tee */
    "   | \\[\\d+,\\d+\\]<std(?:out|err)>:"                           /* mpirun --tag-output */
    "   | \\([^\\t]{0,200}?\\bpid=\\d+[^()\\t]{0,80}\\)(?=[ \\e])"    /* Ray, vLLM */
    "   | \\[pod/[^\\]\\t]+\\]"                                       /* kubectl logs --prefix */
    "   | [A-Za-z][\\w.-]*[-_]\\d+\\ +\\|(?=\\ )"                     /* docker compose */
    "   | \\[\\d+\\](?:<std(?:out|err)>:|(?=\\ ))"                    /* Horovod, mpiexec -l */
    "   | [A-Za-z][A-Za-z\\d.-]*\\d:(?=\\ )"                          /* pdsh */
    "   | \\d{1,6}:(?=\\ ) )"                                         /* srun --label */
    " | (?:[A-Z][a-z]{2}\\ [\\ \\d]\\d\\ [\\d:.]{8,15}|" ISO_TIME ")" /* syslog, journalctl */
    "   \\ ([a-zA-Z][\\w.-]*\\ [\\w.@/-]+(?:\\[\\d+\\])?:)(?=\\ |$)"
    " | \\xef\\xbb\\xbf" /* concatenated files */
    " | " ESCAPE " | [^\\t]+\\t[^\\t]+\\t(?:\\xef\\xbb\\xbf)?" ISO_TIME "(?=\\ )"
    " | " ISO_TIME "(?:\\ std(?:out|err)\\ F|\\ \\d\\d[OE])?(?=\\ )"
    " | \\[" ISO_TIME "\\]"
    " | \\ +"
    ")";

static const char PROGRESS_BAR[] = "^(?:(?!:\\d\\d:\\d\\d|:torch|\\.cpp:)[^\\t]){0,100}?"
                                   "(?:\\d%\\|[^|\\t]*\\|[^\\[\\t]{0,40}|\\dit )\\[[^\\]\\t]*\\]";

/* A progress bar redraws itself after a CR, and the next line is printed over it. */
static bool skip_overwritten(struct str *text)
{
    struct str before_tab = str_before(*text, "\t");
    const char *last = before_tab.len ? memrchr(before_tab.ptr, '\r', before_tab.len) : NULL;
    if (last)
        *text = str_skip(*text, (size_t)(last - text->ptr) + 1);
    return last != NULL;
}

static bool find_prefix(struct regexes *regexes, const char *custom, struct str text,
                        struct match *match)
{
    if (!custom || !regex_find(regexes, custom, text, match) || !match->group[0].len)
        return regex_find(regexes, PREFIX, text, match);
    *match = (struct match){.group = {[0] = match->group[0], [2] = match->group[0]}};
    return true;
}

static uint64_t writer_hash(struct str token)
{
    /* A user's prefix may hold a time of day, which names no writer. */
    uint64_t hash = 1;
    for (size_t i = 0; i < token.len; i++) {
        struct str rest = str_skip(token, i);
        if (rest.len >= 8 && is_digit(rest.ptr[0]) && rest.ptr[2] == ':' && rest.ptr[5] == ':')
            while (i < token.len && (is_digit(token.ptr[i]) || strchr(":.,", token.ptr[i])))
                i++;
        if (i < token.len)
            hash = hash * 0x100000001b3u ^ (unsigned char)token.ptr[i];
    }
    return str_hash(MAP_KEY(hash));
}

struct prefixed_line prefix_strip(struct regexes *regexes, const char *custom, struct str line)
{
    struct prefixed_line result = {.text = line, .rank = -1};
    bool coloured = false;
    for (struct str rest = line;;) {
        struct match match;
        if (!find_prefix(regexes, custom, rest, &match)) {
            if (str_starts(rest, "\t"))
                result.text = rest;
            else if (skip_overwritten(&rest))
                continue;
            else if (regex_find(regexes, PROGRESS_BAR, rest, &match)) {
                result.text = rest = match.after;
                continue;
            }
            break;
        }
        struct str token = match.group[0];
        rest = str_skip(rest, token.len);
        /* Spaces are a prefix only before another one or a tab: messages keep their indent. */
        if (str_trim(token).len)
            result.text = str_skip(rest, str_starts(rest, " "));
        if (str_starts(token, "\033") && str_ends(token, "m"))
            coloured =
                !STR_ANY(token, str_is, "\033[0m", "\033[m", "\033[0;0m", "\033[39m", "\033[00m");
        if (match.group[1].len)
            str_to_int(match.group[1], &result.rank);
        for (size_t group = 2; group <= 3; group++)
            if (match.group[group].len)
                result.writer += writer_hash(match.group[group]);
    }
    if (!str_starts(result.text, "\t"))
        skip_overwritten(&result.text);
    struct match closing;
    if (coloured && regex_find(regexes, "(?:" ESCAPE "){1,4}$", result.text, &closing))
        result.text = closing.before;
    return result;
}

char *prefix_pattern(const char *const *patterns, size_t count, struct error *error)
{
    CLEANUP(buf_free) struct buf joined = {0};
    bool valid = true;
    for (size_t i = 0; i < count && valid; i++) {
        valid = regex_is_valid(patterns[i], error);
        buf_printf(&joined, "%s^(?:%s)", i ? "|" : "", patterns[i]);
    }
    return valid && regex_is_valid(buf_text(&joined), error) ? buf_detach(&joined) : NULL;
}

void ansi_strip(struct buf *out, struct str text)
{
    for (struct str plain; text.len;) {
        str_cut(text, "\033[", &plain, &text);
        buf_add(out, plain);
        while (text.len && text.ptr[0] >= '0' && text.ptr[0] <= '?')
            text = str_skip(text, 1);
        text = str_skip(text, 1);
    }
}
