/* Console messages about breaks, recompiles, caches and failures. */
#include "parsers/console/messages.h"
#include "parsers/text/break_message.h"
#include "parsers/text/guards.h"

/* A repeated break comes without its stack, so its details are those of its first time. */
static void complete_repeat(struct process *process, struct graph_break *repeat)
{
    enum {
        SEARCH_LIMIT = 4096
    };
    size_t searched = 0;
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        if (++searched > SEARCH_LIMIT)
            return;
        const struct graph_break *first =
            VEC_FIND(each, compile->breaks,
                     each != repeat && each->reason == repeat->reason &&
                         each->file == repeat->file && each->line == repeat->line);
        if (first) {
            *repeat = *first;
            return;
        }
    }
}

void on_graph_break(struct message *message)
{
    struct compile *compile = message_compile_for_fact(message);
    struct step_state *state = message_state(message, compile);
    /* A break on Tensor.item() is also a warning, which the log of breaks then repeats. */
    if (state && state->warned_of_break && compile->breaks.count)
        compile->breaks.count--;
    if (state)
        state->warned_of_break =
            !message->is_graph_break_log &&
            (message->has_header || str_starts(message->text, "Graph break from"));
    graph_break_add(parser_text(message->parser), compile, message->text);
    if (message->group[1].len)
        complete_repeat(message->process, VEC_LAST(compile->breaks));
    if (message->is_graph_break_log)
        message->process->knows |= KNOWS_BREAKS;
}

void on_compile_reason(struct message *message)
{
    const struct str *group = message->group;
    struct compile *compile = message_compile(message);
    if (str_is(group[2], "return_value") || compile->breaks.count ||
        str_contains(message->text, "graph_break=False"))
        return;
    struct pool *pool = message->pool;
    struct graph_break *found = SCHEMA_ADD(compile->breaks, GRAPH_BREAK_SCHEMA);
    found->reason = pool_text(pool, group[2]);
    found->file = pool_optional(pool, group[3]);
    found->line = number_or(group[4], 0);
    found->function = pool_optional(pool, group[5]);
}

static void read_failed_guards(struct message *message, struct compile *compile)
{
    CLEANUP(buf_free) struct buf guards = {0};
    struct match match;
    static const char pattern[] = "(?|^ *- (.*)|guard failure: (.*)[\"']\\)$)";
    for (struct str rest = message->text, line; str_next_line(&rest, &line);)
        if (parser_find(message->parser, pattern, line, &match))
            buf_printf(&guards, "%.*s\n", STR_ARG(match.group[1]));
    failed_guards_read(parser_text(message->parser), compile, buf_view(&guards));
    message->process->knows |= KNOWS_RECOMPILES;
}

void on_recompile(struct message *message)
{
    bool has_id = message->id.frame != UNKNOWN;
    struct compile *compile = has_id ? message_compile_of(message, message->group + 1) : NULL;
    /* If the id already has failed guards, it is being reused after a reset that was not logged. */
    if (!compile || compile->failed_guards)
        compile = message_begin(message, message->group + 1, 1);
    if (!has_id)
        message->console_state->announced = message->console_state->current;

    read_failed_guards(message, compile);
}

void on_failed_guards(struct message *message)
{
    if (!message->has_header && str_starts(str_trim(message->text), "- "))
        return; /* any program may print a list */
    read_failed_guards(message, message->id.frame != UNKNOWN ? message_compile(message)
                                                             : message_begin(message, NULL, 1));
}

void on_recompile_limit(struct message *message)
{
    struct parser *parser = message->parser;
    struct match place = {0}, reason;
    parser_find(parser, "function: '(.*)' \\((.*):(\\d+)\\)", message->text, &place);
    bool placed = message->id.frame != UNKNOWN || message->console_state->announced != UNKNOWN;
    struct compile *compile = placed ? message_compile_of(message, place.group + 1)
                                     : message_begin(message, place.group + 1, 1);
    message->console_state->announced = UNKNOWN;
    compile->status = COMPILE_FAILED;
    compile->limit = pool_text(parser->pool, message->group[1]);
    if (!compile->failed_guards && parser_find(parser, "reasons?: +(.*)", message->text, &reason))
        failed_guards_read(parser_text(parser), compile, reason.group[1]);
}

static struct cache_lookup *add_lookup(struct message *message, enum cache_result result)
{
    struct compile *compile = message_compile_for_fact(message);
    struct step_state *state = message_state(message, compile);
    /* After the backend has returned, this is the first sign of the backward. */
    if (state)
        state->forward_ended |= state->backend_done;
    struct cache_lookup *lookup = SCHEMA_ADD(compile->lookups, CACHE_LOOKUP_SCHEMA);
    lookup->cache = message->group[1].len ? CACHE_FX_GRAPH : CACHE_AOT_AUTOGRAD;
    lookup->result = result;
    message->process->knows |= KNOWS_CACHE;
    return lookup;
}

void on_cache_lookup(struct message *message)
{
    const struct str *group = message->group;
    add_lookup(message, group[2].len ? CACHE_HIT : CACHE_MISS)->key =
        pool_text(message->pool, group[3]);
}

void on_cache_bypass(struct message *message)
{
    /* AOTAutograd names a function on the lines below. */
    static const char named[] = "(?s)due to: (Unsupported call_function.*?Function name: \\S*)";
    struct match match;
    bool goes_on = parser_find(message->parser, named, message->text, &match);
    add_lookup(message, CACHE_BYPASS)->reason =
        pool_optional(message->pool, goes_on ? match.group[1] : message->group[2]);
}

void on_precompile_bypass(struct message *message)
{
    message_compile_for_fact(message)->precompile_bypass =
        pool_text(message->pool, message->group[1]);
}
