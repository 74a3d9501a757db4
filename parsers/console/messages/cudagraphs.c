/* The warnings about CUDA graphs that PyTorch prints by default. */
#include "parsers/console/messages.h"
#include "parsers/text/causes/refusals.h"

void on_cudagraph_skip(struct message *message)
{
    struct compile *compile = message_compile_for_fact(message);
    VEC_PUSH(compile->cudagraph_skips, cudagraph_warning_parse(parser_text(message->parser),
                                                               CUDAGRAPH_SKIPPED, message->text));
}

/* Group 1 is the reason, where that is only a part of the message. */
void on_cudagraph_warning(struct message *message)
{
    struct str text = message->group[1].len ? message->group[1] : message->text;
    message->console_state->has_facts = true;
    VEC_PUSH(message->process->cudagraph_warnings,
             cudagraph_warning_parse(parser_text(message->parser), message->rule->effect, text));
}
