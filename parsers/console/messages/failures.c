/* Compiles that failed: errors that Dynamo suppressed, and tracebacks of those that it raised. */
#include "parsers/console/messages.h"
#include "parsers/text/traceback.h"

/* `caller` stands in if the exception itself names none of the user's code. */
static void set_failure_place(struct message *message, struct compile *compile, struct frame caller)
{
    struct str own_stack = str_after(message->text, "from user code:");
    struct frame frame = traceback_user_frame(parser_text(message->parser), own_stack);
    if (!frame.file && compile->file)
        return;
    frame = frame.file ? frame : caller;
    if (frame.owner == FRAME_TORCH)
        return;
    compile->failure.file = frame.file;
    compile->failure.line = frame.line;
}

/* Dynamo refuses some frames, such as generators, before it starts a compile. If a backward is
 * compiling at that time, the message has the backward's id. */
static bool is_passed_over(struct message *message)
{
    return message->console_state->has_steps &&
           !str_is(message->group[1], text_or(message_compile(message)->function, "")) &&
           str_contains(message->text, "exc.Unsupported: ");
}

void on_wont_convert(struct message *message)
{
    if (message->is_graph_break_log || is_passed_over(message))
        return;
    struct compile *compile = message_compile_of(message, message->group + 1);
    if (compile->status == COMPILE_FAILED && !compile->limit && message->id.frame == UNKNOWN)
        compile = message_begin(message, message->group + 1, 0);
    compile->status = COMPILE_FAILED;
    compile->failure.is_suppressed = true;
    struct str type, reason;
    if (traceback_exception(parser_text(message->parser), message->text, &type, &reason)) {
        compile->failure.type = pool_text(message->pool, type);
        compile->failure.reason = pool_text(message->pool, reason);
    }
    set_failure_place(message, compile, (struct frame){0});
}

void on_traceback(struct message *message)
{
    message->console_state->traceback = (struct traceback_state){
        .caller = traceback_user_frame(parser_text(message->parser), message->text),
        .is_in_cudagraph = str_contains(message->text, "cudagraph_trees.py"),
        .is_under_generate = parser_find(message->parser, "transformers.generation.utils\\.py",
                                         message->text, NULL)};
}

/* The first line, the exception that it wraps, and Dynamo's explanation and hints. */
static const char *exception_reason(struct message *message)
{
    static const char pattern[] = "\\A(?:.*raised:\\n)?.*(?:\\n +\\S.*){0,40}";
    struct str reason = str_skip(message->text, message->group[0].len);
    struct match match;
    parser_find(message->parser, pattern, reason, &match);
    return pool_text(message->pool, match.group[0]);
}

static bool is_of_dynamo(struct message *message)
{
    static const char signs[] = "from user code:|\\n +Explanation: |TORCHDYNAMO_VERBOSE|TORCH_LOGS";
    const struct str *group = message->group;
    if (group[2].len)
        return parser_find(message->parser, signs, message->text, NULL);
    /* Where only a message's first line has a header, this one may be a logged graph break. */
    bool may_be_logged = message->style != HEADER_NONE && !header_is_repeated(message->style);
    return !may_be_logged || !str_is(group[1], "Unsupported");
}

void on_exception(struct message *message)
{
    static const char chain[] = "(?m)^(?:The above exception was|During handling of the above)";
    if (!is_of_dynamo(message))
        return;
    struct console_state *console = message->console_state;
    const char *type = pool_text(message->pool, message->group[1]);
    const char *reason = exception_reason(message);
    struct compile *compile = message_compile(message);
    const struct step_state *state = message_state(message, compile);
    bool ended_well = state && state->backend_done && state->inductor == UNKNOWN;
    /* Launchers print one exception several times. */
    bool is_another = state && state->raised && !console->exception_goes_on &&
                      (compile->failure.type != type || compile->failure.reason != reason);
    if (!state || (ended_well && !state->raised) || is_another)
        compile = message_begin(message, NULL, 0);
    compile->status = COMPILE_FAILED;
    compile->failure.type = type;
    compile->failure.reason = reason;
    if (!compile->failure.file || str_contains(message->text, "from user code:"))
        set_failure_place(message, compile, console->traceback.caller);
    message_state(message, compile)->raised = true;
    console->exception_goes_on = parser_find(message->parser, chain, message->text, NULL);
    console->traceback = (struct traceback_state){0};
}

/* With error_on_recompile, the message that TORCH_LOGS=recompiles may have logged is raised too. */
void on_recompile_error(struct message *message)
{
    const struct compile *logged = message_compile(message);
    const struct step_state *state = message_state(message, logged);
    if (!state || !logged->failed_guards || state->root != UNKNOWN ||
        !str_is(message->group[1], text_or(logged->function, "")))
        on_recompile(message);
    struct compile *compile = message_compile(message);
    compile->status = COMPILE_FAILED;
    compile->failure.type = pool_text(message->pool, str_of("RecompileError"));
    compile->failure.reason = pool_text(message->pool, str_after(message->group[0], ": "));
}

void on_no_bfloat16(struct message *message)
{
    message->console_state->has_facts = true;
    message->process->outside_compiles.lacks_bfloat16 = pool_text(message->pool, message->group[1]);
}

void on_unfused_flex(struct message *message)
{
    message->console_state->has_facts = true;
    message->process->outside_compiles.runs_flex_unfused = true;
}
