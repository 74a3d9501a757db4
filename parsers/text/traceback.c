#include "parsers/text/traceback.h"

#include <inttypes.h>

struct frame frame_make(struct pool *pool, struct str file, int64_t line, struct str function,
                        struct str code)
{
    return (struct frame){.file = pool_optional(pool, file),
                          .line = line,
                          .function = pool_optional(pool, function),
                          .code = pool_optional(pool, str_trim(code)),
                          .owner = frame_owner(file),
                          .is_wrapper = str_contains(code, "*args, **kw")};
}

const char *frame_text(struct pool *pool, const struct frame *frame)
{
    return pool_format(pool, "%s:%" PRId64 " in %s%s%s", text_or(frame->file, "?"), frame->line,
                       text_or(frame->function, "?"), frame->code ? "\n" : "",
                       text_or(frame->code, ""));
}

struct frame frame_parse(struct text_context context, const char *text)
{
    struct match match;
    if (!regex_find(context.regexes, "^(.*?):(\\d+) in (.*)\\n?(.*)", str_of(text), &match))
        return (struct frame){0};
    return frame_make(context.pool, match.group[1], number_or(match.group[2], 0), match.group[3],
                      match.group[4]);
}

const struct texts *traceback_stack(struct text_context context, struct str text)
{
    text_vec lines = {0};
    for (struct frame frame; traceback_next_frame(context, &text, &frame);)
        VEC_PUSH(lines, frame_text(context.pool, &frame));
    return pool_texts_optional(context.pool, &lines);
}

/* The groups are the file, the line and the function. */
static const char FRAME[] =
    "^(?|\\s*File \"(.*)\", line (\\d+), in (.*)"                /* Python */
    "|(\\S+\\.py):(\\d+): in (\\S+)"                             /* pytest */
    "|File (.+):(\\d+)(?:, in ([\\w.<>]+).*)?"                   /* IPython 8 */
    "|Cell (In ?\\[\\d+\\]), line (\\d+)(?:, in ([\\w.<>]+).*)?" /* its cells */
    "|(\\S+\\.py|<ipython-input-\\S+>)() in (<.*>|[\\w.]+).*)$"; /* IPython 7 */

/* IPython shows numbered lines of code, with an arrow at the one that ran. Others show that one. */
static void read_code(struct text_context context, struct str below, struct frame *frame)
{
    static const char arrow[] = "\\A(?: +(?:\\d+|\\(\\.\\.\\.\\)).*\\n){0,20}-+> *(\\d+) +(.*)";
    struct str code = str_before(below, "\n");
    struct match match;
    if (regex_find(context.regexes, arrow, below, &match)) {
        frame->line = number_or(match.group[1], 0);
        frame->code = pool_optional(context.pool, match.group[2]);
    } else if (str_starts(code, "  ") && !str_starts(str_trim(code), "File \"")) {
        frame->code = pool_optional(context.pool, str_trim(code));
    }
}

bool traceback_next_frame(struct text_context context, struct str *rest, struct frame *frame)
{
    struct match match;
    for (struct str line; str_next_line(rest, &line);) {
        if (!regex_find(context.regexes, FRAME, line, &match))
            continue;
        *frame = (struct frame){.file = pool_text(context.pool, match.group[1]),
                                .line = number_or(match.group[2], 0),
                                .function = pool_optional(context.pool, match.group[3]),
                                .owner = frame_owner(match.group[1])};
        read_code(context, *rest, frame);
        return true;
    }
    return false;
}

struct frame traceback_user_frame(struct text_context context, struct str text)
{
    struct frame best = {.owner = FRAME_TORCH};
    for (struct frame frame; traceback_next_frame(context, &text, &frame);)
        if (frame.owner <= best.owner)
            best = frame;
    return best;
}

bool traceback_exception(struct text_context context, struct str text, struct str *type,
                         struct str *message)
{
    static const char pattern[] =
        "^(?:torch\\.[\\w.]+\\.(\\w+)|(?:\\w+\\.)*(\\w+(?:Error|Exception))): ";
    bool found = false, found_torch = false;
    struct match match;
    for (struct str rest = text, line; str_next_line(&rest, &line);) {
        if (!regex_find(context.regexes, pattern, line, &match))
            continue;
        /* PyTorch's own exceptions quote the one that they wrap on their next line. */
        if (found_torch && !match.group[1].len)
            continue;
        found = true;
        found_torch = match.group[1].len > 0;
        *type = match.group[found_torch ? 1 : 2];
        struct str ahead = rest, last = line;
        if (str_ends(line, "raised:"))
            str_next_line(&ahead, &last);
        *message = (struct str){match.after.ptr, (size_t)(last.ptr + last.len - match.after.ptr)};
    }
    return found;
}
