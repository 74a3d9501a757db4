#include "parsers/text/break_message.h"

#include "parsers/text/traceback.h"

enum {
    CONTEXT_KEPT = 400
};

void graph_break_set_stack(struct pool *pool, struct graph_break *found, frame_vec *frames)
{
    text_vec stack = {0};
    bool have_own = false;
    VEC_EACH (frame, *frames) {
        VEC_PUSH(stack, frame_text(pool, frame));
        found->in_torch = frame->owner == FRAME_TORCH;
        if (have_own && found->in_torch)
            continue;
        have_own = !found->in_torch;
        found->file = frame->file;
        found->line = frame->line;
        found->function = frame->function;
        found->code = frame->code;
    }
    found->stack = pool_texts_optional(pool, &stack);
    VEC_FREE(*frames);
}

static void read_user_frame(struct text_context context, struct graph_break *found,
                            struct str message)
{
    static const char stack_start[] = "(?:User code traceback|user code at|following user code):\\n"
                                      "|processing the following code";
    struct match match;
    if (!regex_find(context.regexes, stack_start, message, &match))
        return;
    struct str rest =
        str_before(str_skip(message, match.before.len), "Traceback (most recent call last)");
    frame_vec frames = {0};
    for (struct frame frame; traceback_next_frame(context, &rest, &frame);)
        VEC_PUSH(frames, frame);
    graph_break_set_stack(context.pool, found, &frames);
}

/* From 2.7 a reason is a title, then indented "Explanation:" and "Hint:" lines. */
static void read_explained(struct text_context context, struct graph_break *found,
                           struct str message)
{
    text_vec hints = {0};
    struct str title = {0};
    for (struct str line; str_next_line(&message, &line);) {
        struct str text = str_trim(line);
        if (str_eat(&text, "Explanation: ")) {
            if (found->explanation)
                break;
            str_eat(&title, "Graph Break Reason: ");
            str_eat(&title, "torch._dynamo.exc.Unsupported: ");
            found->reason = pool_optional(context.pool, title);
            found->explanation = pool_text(context.pool, text);
        } else if (str_eat(&text, "Hint: ")) {
            VEC_PUSH(hints, pool_text(context.pool, text));
        } else if (str_eat(&text, "Developer debug context: ")) {
            found->context = pool_text(context.pool, str_head(text, CONTEXT_KEPT));
        } else if (str_eat(&text, "For more details about this graph break, please visit: ")) {
            found->url = pool_text(context.pool, text);
        } else if (text.len) {
            title = text;
        }
    }
    found->hints = pool_texts_optional(context.pool, &hints);
}

void graph_break_set_reason(struct text_context context, struct graph_break *found, struct str text)
{
    read_explained(context, found, text);
    str_eat(&text, "Unsupported: ");
    if (!found->reason)
        found->reason = pool_optional(context.pool, str_before(text, "\n"));
}

static const char *plain_reason(struct text_context context, struct str message)
{
    static const char pattern[] = "(?m)^(?|(?:Graph Break )?Reason: (?:Unsupported: )?(.+)"
                                  "|Graph break from `(Tensor\\.item\\(\\))`"
                                  "|Graph break: (?!skip: from)(.+) from user code at)";
    struct match match;
    struct str type, text;
    if (regex_find(context.regexes, pattern, message, &match))
        return pool_text(context.pool, match.group[1]);
    if (traceback_exception(context, message, &type, &text))
        return pool_optional(context.pool, str_before(text, "\n"));
    return NULL;
}

void graph_break_add(struct text_context context, struct compile *compile, struct str message)
{
    /* This follows a break that was logged already, to say that the whole frame is skipped. */
    if (compile->breaks.count &&
        str_starts(message, "Graph break: torch.compile cannot properly")) {
        VEC_LAST(compile->breaks)->skips_function = true;
        return;
    }
    struct graph_break *found = SCHEMA_ADD(compile->breaks, GRAPH_BREAK_SCHEMA);
    struct match match;
    if (regex_find(context.regexes, "^Graph break.* in user code at (.+):(\\d+)", message,
                   &match)) {
        found->file = pool_text(context.pool, match.group[1]);
        found->line = number_or(match.group[2], 0);
    }
    found->skips_function = str_contains(message, "Skipping the function and falling back");
    read_user_frame(context, found, message);
    read_explained(context, found, message);
    if (!found->reason)
        found->reason = plain_reason(context, message);
}

enum break_kind break_kind_of(struct text_context context, struct str message)
{
    struct graph_break found = {0};
    read_explained(context, &found, message);
    graph_break_classify(context, &found);
    return found.kind;
}
