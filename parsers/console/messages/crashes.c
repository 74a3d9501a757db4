/* Exceptions that compiled code raises while it runs. */
#include "parsers/console/messages.h"
#include "parsers/text/traceback.h"

/* The first row that matches the exception's first line decides. */
static const struct regex_kind KINDS[] = {
    {"accessing gradient tensor output of CUDAGraphs", CRASH_GRADIENT_OVERWRITTEN},
    {"accessing tensor output of CUDAGraphs", CRASH_OUTPUT_OVERWRITTEN},
    {"in the cudagraph pool but not accounted|static input data pointer", CRASH_WHILE_RECORDING},
    {"compiled with non-empty donated buffers", CRASH_DONATED_BUFFER},
    {"aot_autograd does not currently support double backward", CRASH_DOUBLE_BACKWARD},
    {"^AssertionError: expected size \\d+==\\d+, stride", CRASH_WRONG_STRIDE},
    {0},
};

/* A program may capture CUDA graphs by itself, so such an error counts only inside Inductor's. */
static bool failed_to_record(struct message *message, struct str error)
{
    return parser_find(message->parser, "stream is capturing|during (?:CUDA graph )?capture", error,
                       NULL) &&
           message->console_state->traceback.is_in_cudagraph;
}

void on_crash(struct message *message)
{
    struct console_state *console = message->console_state;
    struct str error = str_before(message->text, "\n");
    enum crash_kind kind = failed_to_record(message, error)
                               ? CRASH_WHILE_RECORDING
                               : regex_classify(message->parser->regexes, KINDS, error);
    /* A launcher prints the exception again, and one exception leads to others. */
    if (!kind ||
        (message->process->crashes.count && VEC_LAST(message->process->crashes)->kind == kind))
        return;
    struct crash crash = {kind, pool_text(message->pool, str_before(error, ". ")),
                          .is_under_generate = console->traceback.is_under_generate};
    if (console->traceback.caller.owner != FRAME_TORCH)
        crash.where = console->traceback.caller;
    struct str stack = str_before(str_after(message->text, "Stack trace: "), ". To prevent");
    crash.origin = traceback_user_frame(parser_text(message->parser), stack);
    VEC_PUSH(message->process->crashes, crash);
    console->has_facts = true;
}
