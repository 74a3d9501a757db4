/* The warnings about CUDA graphs that PyTorch prints by default. */
#include "parsers/console/messages.h"
#include "parsers/text/causes/refusals.h"

void on_cudagraph_skip(struct message *message)
{
    struct compile *compile = message_compile_for_fact(message);
    VEC_PUSH(compile->cudagraph_skips, cudagraph_warning_parse(parser_text(message->parser),
                                                               CUDAGRAPH_SKIPPED, message->text));
}

static void add_warning(struct message *message, enum cudagraph_effect effect, struct str text)
{
    message->console_state->has_facts = true;
    VEC_PUSH(message->process->cudagraph_warnings,
             cudagraph_warning_parse(parser_text(message->parser), effect, text));
}

void on_cudagraph_partition(struct message *message)
{
    add_warning(message, CUDAGRAPH_PARTITIONED, message->text);
}

void on_cudagraph_sizes(struct message *message)
{
    add_warning(message, CUDAGRAPH_RECORDED_PER_SIZE, message->group[1]);
}

void on_pending_backward(struct message *message)
{
    add_warning(message, CUDAGRAPH_NOT_REPLAYED, message->group[1]);
}
